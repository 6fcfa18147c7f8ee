import type { Hit } from "../../../search/search.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Partition } from "../../../storage/log/stream-state.ts";
import { HISTORY } from "../../../storage/projections/projection.ts";
import type { FindTree } from "../code/working-tree.ts";
import { COMMIT, TOMBSTONE } from "../commits/entries.ts";
import { describeCommit } from "../commits/matches.ts";
import { parseRemarks, REMARK } from "../context/conversation.ts";
import type { Directory } from "../identity/directory.ts";
import type { ProjectMatch } from "../results.ts";
import { isUserStream, USER_ID } from "../user.ts";
import { listMissing, type Note, parseNotes, SUMMARY, selectNotePartitions } from "./notes.ts";
import { showStatus } from "./show.ts";
import { findReplacingBranch } from "./successors.ts";

/**
 * A finished task is still true, so it is found. A dropped note is history. `kinds` are those of entries, and do not
 * narrow the history, which holds all of them.
 */
export function searchablePartitions(partitions: Partition[], includeHistory: boolean, kinds?: string[]): Partition[] {
  const isWanted = (name: string): boolean => !kinds || kinds.includes(name);
  // A commit that git has lost is not history: an index made afresh would not have it.
  if (partitions.some(({ name }) => name === COMMIT || name === TOMBSTONE))
    return partitions.filter(({ name }) => name === COMMIT && isWanted(name));
  const others = partitions.filter(
    ({ name }) => ((name === SUMMARY || name === REMARK) && isWanted(name)) || (includeHistory && name === HISTORY),
  );
  const notes = selectNotePartitions(
    partitions,
    (partition) => (includeHistory || partition.state !== "dropped") && isWanted(partition.kind),
  );
  return [...notes, ...others];
}

/** Where the notes are that others have taken the place of. An imported record that is superseded is dropped. */
export function formerPartitions(partitions: Partition[]): Partition[] {
  if (selectNotePartitions(partitions, () => true).length === 0) return [];
  const dropped = selectNotePartitions(partitions, ({ state }) => state === "dropped");
  return [...partitions.filter(({ name }) => name === HISTORY), ...dropped];
}

/** Describes the hits of one project. */
export async function describeProjectHits(
  directory: Directory,
  stream: Stream,
  hits: Hit[],
  findTree: FindTree | undefined,
): Promise<Map<Hit, ProjectMatch>> {
  const successors = await stream.successors(hits.map(({ entry }) => entry));
  const project = directory.findOwner(stream);
  const findBranch = (note: Note | undefined): Promise<string | undefined> | undefined => {
    const tree = note && project && successors.has(note.entry.id) && findTree?.(project);
    return tree ? findReplacingBranch(stream, tree, note) : undefined;
  };
  const describe = async ({ entry, predecessor }: Hit): Promise<ProjectMatch> => {
    const [note] = parseNotes([entry]);
    const successor = successors.get(entry.id);
    const branch = await findBranch(note);
    const isReplaced = !branch && (successor !== undefined || note?.successor !== undefined);
    return {
      id: shortId(entry.id),
      text: note?.note ?? parseRemarks([entry])[0]?.content ?? "",
      project_id: isUserStream(stream) ? USER_ID : project?.id,
      kind: entry.kind,
      status: note && showStatus(note),
      topic: note?.topic,
      shared: entry.isOverlaid,
      private: stream.visibility === "private" || undefined,
      stale: note && listMissing(note),
      ...(note && project && findTree?.(project)?.checkNote(note)),
      history: isReplaced || note?.status === "dropped" || undefined,
      replaced: isReplaced || undefined,
      replaced_by: successor && shortId(successor),
      replaced_on: branch,
      replaces: predecessor && shortId(predecessor.id),
    };
  };
  const matches = hits.map(async (hit): Promise<[Hit, ProjectMatch]> => {
    const commit = await describeCommit(stream, hit.entry);
    return [hit, commit ? { ...commit, project_id: project?.id } : await describe(hit)];
  });
  return new Map(await Promise.all(matches));
}
