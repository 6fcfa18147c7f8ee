import { readQuery } from "../../../search/query.ts";
import { search } from "../../../search/search.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { isOpenTask, openTaskPartitions, parseNotes } from "../notes/notes.ts";
import type { Saved } from "../notes/save.ts";
import type { Reading, Writing } from "../projects.ts";
import type { SavedNote, TaskLine } from "../results.ts";
import { type Held, openTaskStreams, refuseCycle } from "./links.ts";
import { listQueue, readClaims } from "./queue.ts";
import { showTaskLine } from "./show.ts";

const MAX_FREED = 20;
const MAX_NEAREST = 3;

/** Ends the claim on a task that has just been closed, and answers the tasks that are now ready because of it. */
export async function finishClosing(
  writing: Reading & Pick<Writing, "writer">,
  { stream, note }: Held,
): Promise<TaskLine[] | undefined> {
  const claim = (await readClaims(writing, stream)).get(note.entry.key);
  if (claim) writing.writer.claims.release(claim);
  const streams = await openTaskStreams(writing, writing.directory.listKin(writing.project));
  const waiting = await listQueue(writing, streams, ({ hasBlockers }) => hasBlockers);
  const freed = waiting.filter(({ isReady, named }) => isReady && named.includes(shortId(note.entry.id)));
  return omitEmpty(freed.slice(0, MAX_FREED).map((task) => showTaskLine(writing, task)));
}

/** The open tasks that someone may have meant by a text: those that share its words, or else the latest. */
async function findNearestTasks(reading: Reading, stream: Stream, text: string): Promise<TaskLine[]> {
  const partitions = openTaskPartitions(stream.partitions());
  const { hits } = await search(reading.reader, [{ stream, partitions }], readQuery(text), MAX_NEAREST);
  const entries =
    hits.length > 0 ? hits.map(({ entry }) => entry) : await stream.latest(partitions, { limit: MAX_NEAREST });
  return parseNotes(entries).map((note) => showTaskLine(reading, { stream, note }));
}

/** Checks a task that `append_project_note` has just saved, and answers what closing it has done. */
export async function finishTask(
  writing: Writing,
  stream: Stream,
  { entry, isDuplicate }: Saved,
  hasNewLinks: boolean,
): Promise<Pick<SavedNote, "freed" | "matched" | "nearest">> {
  const [note] = parseNotes([entry]);
  if (!note) return {};
  if (note.blockedBy && note.entry.replaces.length > 0) await refuseCycle(writing, { stream, note }, !hasNewLinks);
  if (isOpenTask(note)) return {};
  if (note.entry.replaces.length === 0)
    return { matched: false, nearest: await findNearestTasks(writing, stream, note.note) };
  return isDuplicate ? {} : { freed: await finishClosing(writing, { stream, note }) };
}
