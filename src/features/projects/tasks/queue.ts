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

/** One that is closed only on another branch still blocks: its work is not here yet. */
async function isBlocking(reading: Reading, { stream, note }: Blocker): Promise<boolean> {
  if (!stream || isOpenTask(note)) return true;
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

/** Of versions in conflict, the latest stands for the task, unless any of them closes it. */
async function chooseAmongRivals(stream: Stream, rivals: Note[]): Promise<Note[]> {
  const heads = parseNotes(await stream.current(...new Set(rivals.map(({ entry }) => entry.key))));
  return rivals.filter(({ entry }) => {
    const versions = heads.filter((head) => head.entry.key === entry.key);
    return versions[0]?.entry.id === entry.id && versions.every(isOpenTask);
  });
}

const listLatest = (stream: Stream, holds: (partition: NotePartition) => boolean, limit?: number): Promise<Note[]> =>
  listCurrent(stream, (each) => each.kind === "task" && holds(each), limit);

/** Those that were closed on a branch which was then deleted unmerged. */
async function listReopened(reading: Reading, stream: Stream): Promise<Note[]> {
  const tree = findTreeOf(reading, stream);
  const closed = tree ? await listLatest(stream, ({ isBranched }) => isBranched, LATEST_CLOSED_ON_BRANCHES) : [];
  const reopened = await Promise.all(
    closed.map((note) => (tree?.isAbandoned(note) && tree.displacedBy(stream, note)) || []),
  );
  return reopened.flat();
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
    const reopened = (await listReopened(reading, stream)).filter((note) =>
      isWanted({ priority: getPriority(note), hasBlockers: note.blockedBy !== undefined }),
    );
    const notes = [...(await list(false)), ...(await chooseAmongRivals(stream, await list(true))), ...reopened];
    for (const task of (await describeTasks(reading, stream, notes)).values()) queue.push(task);
  }
  return queue.sort((a, b) => byUrgency(a, b) || oldestFirst(a.note, b.note));
}

export const byUrgency = (a: QueuedTask, b: QueuedTask): number =>
  getPriority(a.note) - getPriority(b.note) || Number(b.isReady) - Number(a.isReady);
