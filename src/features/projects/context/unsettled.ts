import { rememberSizes } from "../../../context/sections.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Note } from "../notes/notes.ts";
import { findUnsettled } from "../notes/reversals.ts";
import { openHubs, type Reading } from "../projects.ts";
import type { ShownNote } from "../results.ts";
import type { Gathered } from "./gather.ts";

/** Any size will do, and packing asks for this one. */
const SOME_TOKENS = 60;

export type Marker = (gathered: Gathered<ShownNote>) => Gathered<ShownNote>;

/** Answers a function that marks both notes of each likely reversal that nobody has settled. */
export async function createMarker(reading: Reading): Promise<Marker> {
  const stream = await reading.reader.open(reading.project.streamId);
  const isVoid = (note: Note): boolean => reading.findTree?.(reading.project)?.isVoid(note) === true;
  const pairs = stream ? await findUnsettled(stream, await openHubs(reading), isVoid) : [];
  if (pairs.length === 0) return (gathered) => gathered;
  return (gathered) => ({
    ...gathered,
    items: gathered.items.map((item) => {
      const { id } = item(SOME_TOKENS);
      const may_replace = omitEmpty(pairs.flatMap(([newer, older]) => (newer === id ? older : [])));
      const may_be_replaced_by = omitEmpty(pairs.flatMap(([newer, older]) => (older === id ? newer : [])));
      if (!may_replace && !may_be_replaced_by) return item;
      return rememberSizes((textTokens) => ({ ...item(textTokens), may_replace, may_be_replaced_by }));
    }),
  });
}
