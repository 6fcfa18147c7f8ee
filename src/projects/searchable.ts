import { shortId } from "../journal/entry.ts";
import { HISTORY } from "../journal/filing.ts";
import type { Shelf } from "../journal/shelving.ts";
import type { Hit } from "../recall/search.ts";
import type { Directory } from "./directory.ts";
import { noteShelves, notesOf, SUMMARY } from "./notes.ts";
import { statusOf } from "./show.ts";

/** A finished task is still true, so it is found. A dropped note is history. */
export function searchableShelves(shelves: Shelf[], includeHistory: boolean): Shelf[] {
  const others = shelves.filter(({ name }) => name === SUMMARY || (includeHistory && name === HISTORY));
  return [...noteShelves(shelves, ({ state }) => includeHistory || state !== "dropped"), ...others];
}

export async function describeNoteHit(
  directory: Directory,
  { stream, entry }: Hit,
): Promise<{ text: string; fields: Record<string, unknown> }> {
  const [note] = notesOf([entry]);
  const successor = (await stream.successors([entry])).get(entry.id);
  const isReplaced = successor !== undefined || note?.successor !== undefined;
  const fields = {
    project_id: directory.ofStream(stream.id)?.id,
    kind: entry.kind,
    status: note && statusOf(note),
    topic: note?.topic,
    ...((isReplaced || note?.status === "dropped") && { history: true }),
    ...(isReplaced && { replaced: true, replaced_by: successor && shortId(successor) }),
  };
  return { text: note?.note ?? "", fields };
}
