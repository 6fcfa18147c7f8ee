import { takeTokens } from "../../../lib/text/tokens.ts";
import { readQuery } from "../../../search/query.ts";
import { type Hit, Search } from "../../../search/search.ts";
import { byClock } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Holder } from "../../../storage/state/claims.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { dropOverriddenHits } from "../context/gather.ts";
import { isLive, isOpenTask, PRIORITIES, parseNotes, selectNotePartitions, toState } from "../notes/notes.ts";
import { formerPartitions } from "../notes/searchable.ts";
import { briefNote, showComments } from "../notes/show.ts";
import { followReplaced } from "../notes/successors.ts";
import { openHubs, type Reading, type Writing } from "../projects.ts";
import type { ShownNote } from "../results.ts";
import { type Blocker, openTaskStreams } from "./links.ts";
import { findTreeOf, listQueue, type QueuedTask } from "./queue.ts";
import type { NextTask, WaitingTask } from "./results.ts";
import { nameOtherProject, showTask, showTaskLine } from "./show.ts";

const TOKENS = { task: 1500, comments: 600, decision: 120, subject: 150 };
const MAX_DECISIONS = 5;
/** A decision that scores less than this part of the best one only shares a word. */
const RELEVANT_SHARE = 0.35;
const MAX_WAITING = 10;
const MAX_BLOCKERS = 5;

/** A hub's queue includes its children's. */
export const openQueue = (reading: Reading): Promise<Stream[]> =>
  openTaskStreams(reading, [reading.project, ...reading.directory.listDescendants(reading.project)]);

async function showDecision(reading: Reading, { stream, entry }: Hit): Promise<ShownNote[]> {
  const tree = findTreeOf(reading, stream);
  const from = nameOtherProject(reading, stream);
  const notes = parseNotes([entry]);
  const displaced = await Promise.all(notes.map((note) => tree?.displacedBy(stream, note) ?? []));
  const holding = [...notes.filter((note) => tree?.holds(note) !== false), ...displaced.flat()];
  return holding.map((note) => briefNote(note, { kind: undefined, from, ...tree?.checkNote(note) })(TOKENS.decision));
}

/** The current decisions of a task's project and its hubs that share its words or its files. */
async function findDecisions(reading: Reading, { stream, note }: QueuedTask): Promise<ShownNote[]> {
  const project = reading.directory.findOwner(stream) ?? reading.project;
  const owner = { ...reading, project };
  const streams = [...(await openTaskStreams(owner, [project])), ...(await openHubs(owner))];
  const corpus = streams.map((each) => ({
    stream: each,
    partitions: selectNotePartitions(each.partitions(), ({ kind, state }) => kind === "decision" && isLive(state)),
    former: formerPartitions(each.partitions()),
  }));
  const subject = [takeTokens(note.note, TOKENS.subject), note.topic, ...(note.keywords ?? [])].join("\n");
  const found = await Search.open(reading.reader, corpus, readQuery(subject, { files: note.files }));
  const [current, former] = [
    await found.best(2 * MAX_DECISIONS),
    await found.best(MAX_DECISIONS, ({ role }) => role === "former"),
  ];
  // The task may still speak of what a later decision has replaced.
  const led = await Promise.all(
    former.hits.map((hit) => (hit.entry.kind === "decision" ? followReplaced(owner, hit) : undefined)),
  );
  const hits = [...current.hits, ...led.flatMap((hit) => hit ?? [])].sort((a, b) => b.score - a.score);
  const relevant = hits.filter(({ score }) => score >= RELEVANT_SHARE * (hits[0]?.score ?? 0));
  const shown = await Promise.all((await dropOverriddenHits(owner, relevant)).map((hit) => showDecision(reading, hit)));
  const standing = shown.flat().filter(({ status }) => isLive(toState(status)));
  return [...new Map(standing.map((decision) => [decision.id, decision])).values()].slice(0, MAX_DECISIONS);
}

function showBlocker(reading: Reading, blocker: Blocker): NonNullable<WaitingTask["blocked_by"]>[number] {
  if (!blocker.stream)
    return { id: blocker.id, note: "It is in a project that cannot be read here.", status: "unknown" };
  const { stream, note } = blocker;
  const branch = isOpenTask(note) ? undefined : findTreeOf(reading, stream)?.findUnmergedBranch(note);
  return { ...showTaskLine(reading, blocker), branch };
}

function explainWaiting(reading: Reading, waiting: QueuedTask[]): Pick<NextTask, "reason" | "waiting" | "omitted"> {
  if (waiting.length === 0) return { reason: "There is no open task." };
  const claimed = waiting.filter(({ isReady }) => isReady).length;
  const show = (task: QueuedTask): WaitingTask => ({
    ...showTaskLine(reading, task),
    claimed_by: task.claim?.name,
    blocked_by: omitEmpty(task.blockers.slice(0, MAX_BLOCKERS).map((blocker) => showBlocker(reading, blocker))),
  });
  return {
    reason: `No task is free: ${claimed} claimed, ${waiting.length - claimed} blocked.`,
    waiting: waiting.slice(0, MAX_WAITING).map(show),
    omitted: Math.max(0, waiting.length - MAX_WAITING) || undefined,
  };
}

async function answer(
  reading: Reading,
  take: (task: QueuedTask) => QueuedTask | Promise<QueuedTask>,
): Promise<NextTask> {
  const project_id = reading.project.id;
  const streams = await openQueue(reading);
  let waiting: QueuedTask[] = [];
  for (const priority of PRIORITIES) {
    const tasks = await listQueue(reading, streams, (each) => each.priority === priority);
    const free = tasks.find(({ isReady, claim }) => isReady && !claim);
    if (free) {
      const task = {
        ...showTask(reading, await take(free), TOKENS.task),
        comments: showComments(free.note, TOKENS.comments),
      };
      return { project_id, task, decisions: await findDecisions(reading, free) };
    }
    waiting = waiting.concat(tasks);
  }
  return { project_id, task: null, decisions: [], ...explainWaiting(reading, waiting) };
}

/** The most urgent task that is ready and that nobody has claimed, oldest first. */
export const findNextTask = (reading: Reading): Promise<NextTask> => answer(reading, (task) => task);

/** The write must have the store to itself. */
export function claimNextTask(writing: Writing, holder: Holder): Promise<NextTask> {
  return answer(writing, async (task) => {
    const { entry } = task.note;
    // By its first version, which every worktree has.
    const [first = entry] = (await task.stream.lineage([entry], "earlier"))
      .filter(({ key }) => key === entry.key)
      .sort(byClock);
    const claim = { ...holder, stream: task.stream.id, task: first.id };
    writing.writer.claims.take(claim);
    return { ...task, claim };
  });
}
