import * as v from "valibot";
import { readBody } from "../../../storage/log/body.ts";
import { type Draft, derivedId, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Projectors } from "../../../storage/projections/projection.ts";
import { foldText, HAS_RIVALS, isLive, type Note, type NoteBody, parseNotes, toState } from "./notes.ts";

/*
 * A decision records the ones that it may reverse. A settlement records what someone said of such a pair. Both know a
 * note by the hash of its text, so they outlast pinning it, and end when either text is corrected.
 */

const SETTLEMENT = "settlement";
export const OUTCOMES = ["replaces", "both_hold"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A context looks at so many of the latest decisions that have rivals. */
const LATEST_CHALLENGERS = 30;
const MAX_OVERRIDES = 200;
const OVERRIDES = "overrides";

/** `overridden` is the text of a hub's note, which no longer holds in this project. */
const Settlement = v.object({ outcome: v.picklist(OUTCOMES), overridden: v.optional(v.string()) });

type RivalRef = NonNullable<NoteBody["rivals"]>[number];

export const hashText = ({ note }: Pick<Note, "note">): string => derivedId(foldText(note));
export const referTo = (note: Note): RivalRef => ({ key: note.entry.key, text: hashText(note) });
const pairKey = (one: string, other: string): string => derivedId(SETTLEMENT, ...[one, other].sort());

export function draftSettlement(note: Note, other: Note, outcome: Outcome): Draft {
  const overridden = outcome === "replaces" ? hashText(other) : undefined;
  return { kind: SETTLEMENT, key: pairKey(hashText(note), hashText(other)), body: { outcome, overridden } };
}

/** Leaves out the pairs of texts that someone has settled. */
export async function dropSettled<Pair>(
  stream: Stream,
  pairs: Pair[],
  listTexts: (pair: Pair) => [string, string],
): Promise<Pair[]> {
  const keys = pairs.map((pair) => pairKey(...listTexts(pair)));
  const settled = new Set((await stream.current(...keys)).map(({ key }) => key));
  return pairs.filter((_, index) => !settled.has(keys[index] ?? ""));
}

/** The hashes of the inherited texts that a project has replaced for itself. */
export async function readOverrides(stream: Stream): Promise<Set<string>> {
  const partitions = stream.partitions().filter(({ name }) => name === OVERRIDES);
  const entries = partitions.length > 0 ? await stream.latest(partitions, { limit: MAX_OVERRIDES }) : [];
  return new Set(entries.flatMap(({ body }) => readBody(Settlement, body)?.overridden ?? []));
}

/** The short ids of each pair in which the first may reverse the second, while both are current and neither is settled. */
export async function findUnsettled(
  stream: Stream,
  hubs: Stream[],
  isVoid: (note: Note) => boolean,
): Promise<[string, string][]> {
  const isOpen = (note: Note): boolean => isLive(toState(note.status)) && !isVoid(note);
  const challengers = parseNotes(await stream.latestBySecondaryKey(HAS_RIVALS, LATEST_CHALLENGERS)).filter(isOpen);
  if (challengers.length === 0) return [];
  const keys = challengers.flatMap(({ rivals = [] }) => rivals.map(({ key }) => key));
  const [replaced, ...heads] = await Promise.all([
    stream.successors(challengers.map(({ entry }) => entry)),
    ...[stream, ...hubs].map((each) => each.current(...keys)),
  ]);
  const current = parseNotes(heads.flat()).filter(isOpen);
  const findRivals = ({ rivals = [] }: Note): Note[] =>
    current.filter((note) => rivals.some(({ key, text }) => key === note.entry.key && text === hashText(note)));
  const pairs = challengers
    .filter(({ entry }) => !replaced.has(entry.id))
    .flatMap((newer) => findRivals(newer).map((older) => ({ newer, older })));
  const unsettled = await dropSettled(stream, pairs, ({ newer, older }) => [hashText(newer), hashText(older)]);
  return unsettled.map(({ newer, older }) => [shortId(newer.entry.id), shortId(older.entry.id)]);
}

export const settlementProjectors: Projectors = {
  [SETTLEMENT]: ({ body }) => {
    const settlement = readBody(Settlement, body);
    return settlement && { partition: settlement.overridden ? OVERRIDES : SETTLEMENT };
  },
};
