import type { Truncatable } from "../../../context/sections.ts";
import { firstLine, shorten } from "../../../lib/text/tokens.ts";
import type { Hit } from "../../../search/search.ts";
import { compareText, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import type { Project } from "../identity/profile.ts";
import {
  isLive,
  isLoadedBy,
  type Note,
  type NotePartition,
  openTaskPartitions,
  parseNotes,
  SUMMARY_KEY,
  selectNotePartitions,
  toState,
} from "../notes/notes.ts";
import { hashText, readOverrides } from "../notes/reversals.ts";
import { briefNote } from "../notes/show.ts";
import { openProject, type Reading } from "../projects.ts";
import type { Child, ChildTask, ShownNote } from "../results.ts";
import { describeTasks, findTreeOf, showQueueFields } from "../tasks/queue.ts";
import { isUserProject, openUserStreams, USER_ID } from "../user.ts";
import { type Candidate, countEntries, findCandidates, interleave, type Wanted } from "./candidates.ts";
import { toLine } from "./lines.ts";
import { findTaskCandidates, isUrgent, listMostUrgent } from "./tasks.ts";

const MAX_CHILD_TASKS = 5;
const TOKENS_PER_CHILD_TASK = 20;
const CHILD_LINE_TOKENS = 40;

/** The candidates for one section of a context, best first, and how many there are in all. */
export interface Gathered<Item> {
  items: Truncatable<Item>[];
  /** For each item, its place as shown, if that is not its rank. */
  places?: number[];
  total: number;
}

/** What is so only on another branch takes one line, and what was given up with its branch takes none. */
function toItems(
  tree: WorkingTree | undefined,
  { note, weights }: Candidate,
  fields: Partial<ShownNote>,
): Truncatable<ShownNote>[] {
  if (tree?.isVoid(note)) return [];
  const item = briefNote(note, { ...fields, ...tree?.checkNote(note) }, weights);
  return [tree?.holds(note) === false ? () => toLine(item) : item];
}

/** What a candidate has replaced on another branch alone. */
async function findDisplaced(
  stream: Stream,
  tree: WorkingTree | undefined,
  { note, weights }: Pick<Candidate, "note" | "weights">,
  fields: Partial<ShownNote>,
): Promise<Truncatable<ShownNote>[]> {
  return ((await tree?.displacedBy(stream, note)) ?? []).map((old) => {
    const replacement: Partial<ShownNote> = {
      replaced_by: shortId(note.entry.id),
      replaced_on: tree?.findUnmergedBranch(note),
    };
    return briefNote(old, { ...fields, ...tree?.checkNote(old), ...replacement }, weights);
  });
}

export async function gatherNotes(
  reading: Reading,
  own: StreamPartitions | undefined,
  holds: (partition: NotePartition) => boolean,
  wanted: Wanted,
): Promise<Gathered<ShownNote>> {
  if (!own) return { items: [], total: 0 };
  const { project, findTree, host } = reading;
  const { stream } = own;
  const tree = findTree?.(project);
  const partitions = selectNotePartitions(own.partitions, (each) => holds(each) && !isLoadedBy(host, stream, each));
  const closed = selectNotePartitions(
    own.partitions,
    (partition) => partition.isBranched && !partition.isConflict && holds({ ...partition, state: "open" }),
  );
  if (partitions.length + closed.length === 0) return { items: [], total: 0 };
  const isQueue = partitions.length > 0 && partitions.length === openTaskPartitions(partitions).length;
  const candidates = await (isQueue ? findTaskCandidates : findCandidates)(reading, { stream, partitions }, wanted);
  const queued = await describeTasks(reading, stream, isQueue ? [] : candidates.map(({ note }) => note));
  const closers = tree ? parseNotes(await stream.latest(closed, { limit: wanted.limit })) : [];
  // The field that a decision or a task stands in says its kind already.
  const kindIsPlain =
    selectNotePartitions(
      [...partitions, ...closed],
      ({ kind, isPinned, isConflict }) => isPinned || isConflict || kind === "risk" || kind === "memo",
    ).length === 0;
  const items: Truncatable<ShownNote>[] = [];
  const places: number[] = [];
  const fields: Partial<ShownNote> =
    stream.visibility === "private" ? { private: true } : kindIsPlain ? { kind: undefined } : {};
  // One that was closed on a branch that is gone is as urgent as it ever was.
  const isUrgentAgain = (note: Note): boolean => isUrgent(note) && tree?.isAbandoned(note) === true;
  for (const note of closers.filter(isUrgentAgain))
    items.push(...(await findDisplaced(stream, tree, { note }, fields)));
  for (const candidate of candidates) {
    const ofTask = showQueueFields(candidate.queued ?? queued.get(candidate.note));
    items.push(...toItems(tree, candidate, { ...fields, ...ofTask }));
    if (candidate.note.branch) items.push(...(await findDisplaced(stream, tree, candidate, fields)));
    while (places.length < items.length) places.push(candidate.place);
  }
  for (const note of closers.filter((each) => !isUrgentAgain(each)))
    items.push(...(await findDisplaced(stream, tree, { note }, fields)));
  return { items, places, total: countEntries(partitions) + items.length - candidates.length };
}

/** Leaves out the notes on a topic that one of these streams has its own open note on, and those that it has replaced. */
async function dropOverridden<Each extends { note: Note }>(candidates: Each[], nearer: Stream[]): Promise<Each[]> {
  const topicKeys = candidates.flatMap(({ note }) => (note.topic ? [note.entry.key] : []));
  const rivals = parseNotes((await Promise.all(nearer.map((stream) => stream.current(...topicKeys)))).flat());
  // A repository's files cannot put aside what a hub or the user has said.
  const own = rivals.filter(({ status, entry }) => isLive(toState(status)) && !entry.isOverlaid);
  const overridden = new Set(own.map(({ entry }) => entry.key));
  const replaced = new Set((await Promise.all(nearer.map(readOverrides))).flatMap((texts) => [...texts]));
  return candidates.filter(
    ({ note }) => !overridden.has(note.entry.key) && !(replaced.size > 0 && replaced.has(hashText(note))),
  );
}

/** One stream that a project inherits from. */
interface Ancestor extends StreamPartitions {
  fields: Partial<ShownNote>;
  /** Undefined for the notes about the user. */
  hub?: Project;
}

/** Nearest first, and the user last. */
async function openAncestors({ reader, directory, project }: Reading): Promise<Ancestor[]> {
  if (isUserProject(project, reader.caller)) return [];
  const hubs = directory.listAncestors(project).map(async (hub): Promise<Ancestor[]> => {
    const opened = await openProject(reader, hub);
    return opened ? [{ ...opened, hub, fields: { from: hub.id } }] : [];
  });
  const user = openUserStreams(reader).then((streams) =>
    streams.map((opened): Ancestor => ({ ...opened, fields: { from: USER_ID, everywhere: true } })),
  );
  return (await Promise.all([...hubs, user])).flat();
}

/** Leaves out the hits that a project would inherit, had it or a nearer hub not overridden them, and the void ones. */
export async function dropOverriddenHits(reading: Reading, found: Hit[]): Promise<Hit[]> {
  const { reader, project } = reading;
  const hits = found.filter(
    ({ stream, entry }) =>
      !parseNotes([entry]).some((note) => note.branch && findTreeOf(reading, stream)?.isVoid(note)),
  );
  if (hits.every(({ stream }) => (stream.parent ?? stream.id) === project.streamId)) return hits;
  const own = await reader.open(project.streamId);
  const nearer = own ? [own] : [];
  const overridden = new Set<Hit>();
  for (const { stream } of await openAncestors(reading)) {
    const inherited = hits
      .filter((hit) => hit.stream.id === stream.id)
      .flatMap((hit) => parseNotes([hit.entry]).map((note) => ({ hit, note })));
    const kept = inherited.length > 0 ? await dropOverridden(inherited, nearer) : [];
    for (const each of inherited) if (!kept.includes(each)) overridden.add(each.hit);
    nearer.push(stream);
  }
  return hits.filter((hit) => !overridden.has(hit));
}

/** The hubs' decisions and pinned notes, and the notes about the user, less those that a nearer project overrides. */
export async function gatherInherited(
  reading: Reading,
  own: StreamPartitions | undefined,
  wanted: Wanted,
): Promise<Gathered<ShownNote>> {
  const nearer = own ? [own.stream] : [];
  const groups: (Candidate & { items: Truncatable<ShownNote>[] })[][] = [];
  // A hub's notes cite the hub's files.
  const { focus, limit } = wanted;
  let total = 0;
  for (const { stream, partitions: all, fields, hub } of await openAncestors(reading)) {
    for (const isPinned of [true, false]) {
      const holds = (partition: NotePartition): boolean =>
        isLive(partition.state) &&
        partition.isPinned === isPinned &&
        (isPinned || !hub || partition.kind === "decision");
      const partitions = selectNotePartitions(all, holds);
      const candidates = await findCandidates(reading, { stream, partitions }, { focus, limit });
      total += countEntries(partitions) - candidates.length;
      const group = [];
      for (const candidate of await dropOverridden(candidates, nearer)) {
        const tree = hub && reading.findTree?.(hub);
        const items = [...toItems(tree, candidate, fields), ...(await findDisplaced(stream, tree, candidate, fields))];
        group.push({ ...candidate, items });
        total += items.length;
      }
      groups.push(group);
    }
    nearer.push(stream);
  }
  const byImportance = (a: Candidate, b: Candidate): number =>
    Number(b.note.pinned ?? false) - Number(a.note.pinned ?? false) || b.score - a.score;
  // Each takes its turn, so that one large hub cannot crowd out the others, or the user.
  const ranked = interleave(groups.map((group) => [1, group])).sort(byImportance);
  const shown = groups.flatMap((group) => group.toSorted((a, b) => a.place - b.place)).sort(byImportance);
  const places = ranked.flatMap((each) => each.items.map(() => shown.indexOf(each)));
  return { items: ranked.flatMap(({ items }) => items), places, total };
}

export async function gatherChildren({ reader, directory, project }: Reading, limit: number): Promise<Gathered<Child>> {
  const children = directory.listChildren(project);
  const found: { updatedAt: string; item: Truncatable<Child> }[] = [];
  for (const child of children.slice(-limit)) {
    const opened = await openProject(reader, child);
    if (!opened) continue;
    const partitions = openTaskPartitions(opened.partitions);
    const [summary] = parseNotes(await opened.stream.current(SUMMARY_KEY));
    const tasks = (await listMostUrgent({ ...opened, partitions }, MAX_CHILD_TASKS)).slice(0, MAX_CHILD_TASKS);
    const line = (text: string, textTokens: number): string =>
      shorten(firstLine(text), Math.min(textTokens, CHILD_LINE_TOKENS));
    const item = (textTokens: number): Child => ({
      project_id: child.id,
      summary: line(summary?.note ?? child.title ?? "", textTokens),
      openTasks: countEntries(partitions),
      tasks: tasks
        .slice(0, Math.floor(textTokens / TOKENS_PER_CHILD_TASK))
        .map(({ entry, note, status }): ChildTask => ({ id: shortId(entry.id), note: line(note, textTokens), status })),
    });
    found.push({ updatedAt: opened.stream.updatedAt, item });
  }
  found.sort((a, b) => compareText(b.updatedAt, a.updatedAt));
  return { items: found.map(({ item }) => item), total: children.length };
}
