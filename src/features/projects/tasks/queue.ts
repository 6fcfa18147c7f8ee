import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Claim } from "../../../storage/state/claims.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import { findCurrentVersions, listCurrent } from "../notes/current.ts";
import { isLive, isOpenTask, type Note, type NotePartition, parseNotes, toState } from "../notes/notes.ts";
import type { Reading } from "../projects.ts";
import type { ShownNote } from "../results.ts";
import { getPriority, oldestFirst } from "./fields.ts";
import { type Blocker, findBlockers, type Held } from "./links.ts";

const LATEST_CLOSED_ON_BRANCHES = 100;

/** An open or blocked task, as it stands in the queue. */
export interface QueuedTask extends Held {
  /** The ids of all that it names in `blocked_by`. */
  named: string[];
  /** Those of them that are not closed here. */
  blockers: Blocker[];
  isReady: boolean;
  claim: Claim | undefined;
}

export function findTreeOf({ directory, findTree }: Reading, stream: Stream): WorkingTree | undefined {
  const project = directory.findOwner(stream);
  return project && findTree?.(project);
}

/** Of versions in conflict, any closes the task. A repository's file that merely has the task's topic is no version of it. */
async function isClosedByRival(stream: Stream, { entry }: Note): Promise<boolean> {
  const closings = parseNotes(await stream.current(entry.key))
    .filter((head) => !isOpenTask(head))
    .map((head) => head.entry);
  if (closings.length === 0 || closings.some(({ isOverlaid }) => !isOverlaid)) return closings.length > 0;
  const ancestors = new Set((await stream.lineage([entry], "earlier")).map(({ id }) => id));
  return (await stream.lineage(closings, "earlier")).some(({ id }) => ancestors.has(id));
}

/** One that is closed only on another branch still blocks: its work is not here yet. */
async function isBlocking(reading: Reading, { stream, note }: Blocker): Promise<boolean> {
  if (!stream) return true;
  if (isOpenTask(note)) return !(await isClosedByRival(stream, note));
  return ((await findTreeOf(reading, stream)?.displacedBy(stream, note)) ?? []).some(isOpenTask);
}

/** The claims in a stream, by the key of each one's task. */
export async function readClaims({ reader }: Reading, stream: Stream): Promise<Map<string, Claim>> {
  const claims = await reader.claims.list(stream.id);
  const tasks = await findCurrentVersions(
    stream,
    claims.map(({ task }) => task),
  );
  return new Map(claims.map((claim) => [tasks.get(claim.task)?.entry.key ?? claim.task, claim]));
}

/** How each open task among these notes stands. */
export async function describeTasks(
  reading: Reading,
  stream: Stream | undefined,
  notes: Note[],
): Promise<Map<Note, QueuedTask>> {
  const tasks = stream ? notes.filter(isOpenTask).map((note) => ({ stream, note })) : [];
  const described = new Map<Note, QueuedTask>();
  if (!stream || tasks.length === 0) return described;
  const [claims, linked] = await Promise.all([readClaims(reading, stream), findBlockers(reading, tasks)]);
  for (const { note } of tasks) {
    const named = linked.get(note)?.filter(({ id }) => id !== shortId(note.entry.id)) ?? [];
    const blockers: Blocker[] = [];
    for (const blocker of named) if (await isBlocking(reading, blocker)) blockers.push(blocker);
    const isReady = toState(note.status) === "open" && blockers.length === 0;
    const claim = claims.get(note.entry.key);
    described.set(note, { stream, note, named: named.map(({ id }) => id), blockers, isReady, claim });
  }
  return described;
}

export function showQueueFields(task: QueuedTask | undefined): Pick<ShownNote, "blocked_by" | "claimed_by"> {
  return task ? { blocked_by: omitEmpty(task.blockers.map(({ id }) => id)), claimed_by: task.claim?.name } : {};
}

/** Of open versions in conflict, the latest stands for the task. */
async function chooseAmongRivals(stream: Stream, rivals: Note[]): Promise<Note[]> {
  const heads = parseNotes(await stream.current(...new Set(rivals.map(({ entry }) => entry.key)))).filter(isOpenTask);
  const chosen: Note[] = [];
  for (const rival of rivals) {
    const isLatest = heads.find(({ entry }) => entry.key === rival.entry.key)?.entry.id === rival.entry.id;
    if (isLatest && !(await isClosedByRival(stream, rival))) chosen.push(rival);
  }
  return chosen;
}

const listLatest = (stream: Stream, holds: (partition: NotePartition) => boolean, limit?: number): Promise<Note[]> =>
  listCurrent(stream, (each) => each.kind === "task" && holds(each), limit);

/** Of the versions that have closed a task since it was `open`, the latest whose branch is still there. */
export async function findLiveClosing(
  stream: Stream,
  tree: WorkingTree,
  head: Note,
  open: Note,
): Promise<Note | undefined> {
  const since = parseNotes(await stream.lineage([head.entry], "earlier")).filter(
    ({ entry }) => entry.clock > open.entry.clock,
  );
  return [head, ...since].find((version) => !tree.holds(version) && !tree.isAbandoned(version));
}

/** The tasks that are open here, but closed on a branch. With none named, all such branches were deleted unmerged. */
export async function listClosedElsewhere(
  reading: Reading,
  stream: Stream,
): Promise<{ note: Note; branch: string | undefined }[]> {
  const tree = findTreeOf(reading, stream);
  if (!tree) return [];
  const found = [];
  for (const closed of await listLatest(stream, ({ isBranched }) => isBranched, LATEST_CLOSED_ON_BRANCHES)) {
    for (const note of (await tree.displacedBy(stream, closed)).filter(isOpenTask)) {
      const live = await findLiveClosing(stream, tree, closed, note);
      found.push({ note, branch: live && tree.findUnmergedBranch(live) });
    }
  }
  return found;
}

export type QueueFilter = (task: Pick<NotePartition, "priority" | "hasBlockers">) => boolean;

/** The open and blocked tasks of some streams: by priority, then the ready ones, then the oldest. */
export async function listQueue(
  reading: Reading,
  streams: Stream[],
  isWanted: QueueFilter = () => true,
): Promise<QueuedTask[]> {
  const queue: QueuedTask[] = [];
  for (const stream of streams) {
    const list = (isConflict: boolean): Promise<Note[]> =>
      listLatest(stream, (each) => isLive(each.state) && each.isConflict === isConflict && isWanted(each));
    const reopened = (await listClosedElsewhere(reading, stream)).flatMap(({ note, branch }) =>
      !branch && isWanted({ priority: getPriority(note), hasBlockers: note.blockedBy !== undefined }) ? note : [],
    );
    const notes = [...(await list(false)), ...(await chooseAmongRivals(stream, await list(true))), ...reopened];
    for (const task of (await describeTasks(reading, stream, notes)).values()) queue.push(task);
  }
  return queue.sort((a, b) => byUrgency(a, b) || oldestFirst(a.note, b.note));
}

export const byUrgency = (a: QueuedTask, b: QueuedTask): number =>
  getPriority(a.note) - getPriority(b.note) || Number(b.isReady) - Number(a.isReady);
