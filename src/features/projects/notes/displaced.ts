import { compareText, shortId } from "../../../storage/log/entry.ts";
import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import type { Page } from "../../../storage/projections/latest.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import type { ShownNote } from "../results.ts";
import { isLive, type Note, type NotePartition, parseNotes, selectNotePartitions } from "./notes.ts";

/** A note in a list, and the place in it from which the next page can go on. */
export interface ListedNote {
  note: Note;
  sortKey: string;
  fields: Partial<ShownNote>;
}

export const latestFirst = (a: ListedNote, b: ListedNote): number => compareText(b.sortKey, a.sortKey);

/** The notes that hold here, although one on an unmerged branch has replaced them. Each takes the place of that one. */
export async function listDisplaced(
  { stream, partitions }: StreamPartitions,
  tree: WorkingTree,
  page: Page,
): Promise<ListedNote[]> {
  const displaced = new Map<string, ListedNote>();
  // Apart, so that neither crowds the other out of the page.
  for (const holds of [({ state }: NotePartition) => isLive(state), ({ isBranched }: NotePartition) => isBranched]) {
    for (const entry of await stream.latest(selectNotePartitions(partitions, holds), page)) {
      const [successor] = entry.replaces.length > 0 ? parseNotes([entry]) : [];
      if (!successor?.branch) continue;
      for (const note of await tree.displacedBy(stream, successor)) {
        const fields = { replaced_by: shortId(entry.id), replaced_on: tree.findUnmergedBranch(successor) };
        displaced.set(note.entry.id, { note, sortKey: entry.sortKey, fields });
      }
    }
  }
  return [...displaced.values()];
}
