import type { Truncatable } from "../../../context/sections.ts";
import { firstLine, shorten } from "../../../lib/text/tokens.ts";
import { readQuery } from "../../../search/query.ts";
import { search } from "../../../search/search.ts";
import { compareText, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Partition } from "../../../storage/log/stream-state.ts";
import type { Reader, StreamPartitions } from "../../../storage/log/transaction.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import {
  isLive,
  type Note,
  type NotePartition,
  parseNotes,
  SUMMARY_KEY,
  selectNotePartitions,
  toState,
} from "../notes/notes.ts";
import { briefNote } from "../notes/show.ts";
import { openProject, type Reading } from "../projects.ts";
import type { Child, ChildTask, ShownNote } from "../results.ts";

const MAX_CHILD_TASKS = 5;
const TOKENS_PER_CHILD_TASK = 20;
const CHILD_LINE_TOKENS = 40;

/** The candidates for one section of a context, best first, and how many there are in all. */
export interface Gathered<Item> {
  items: Truncatable<Item>[];
  total: number;
}

export interface Wanted {
  focus: string | undefined;
  limit: number;
}

interface Candidate {
  note: Note;
  score: number;
  weights?: Map<string, number>;
}

export function countEntries(partitions: Partition[]): number {
  return partitions.reduce((sum, { entries }) => sum + entries, 0);
}

export function openTaskPartitions(partitions: Partition[]): Partition[] {
  return selectNotePartitions(partitions, ({ kind, state }) => kind === "task" && isLive(state));
}

/** Those that bear on the focus, then the latest. */
async function findCandidates(reader: Reader, part: StreamPartitions, { focus, limit }: Wanted): Promise<Candidate[]> {
  if (part.partitions.length === 0) return [];
  const found = focus ? await search(reader, [part], readQuery(focus), limit) : undefined;
  const relevant = (found?.hits ?? []).flatMap(({ entry, score }) =>
    parseNotes([entry]).map((note) => ({ note, score, weights: found?.weights })),
  );
  if (relevant.length >= limit) return relevant;
  const seen = new Set(relevant.map(({ note }) => note.entry.id));
  const latest = (await part.stream.latest(part.partitions, { limit })).filter(({ id }) => !seen.has(id));
  return [...relevant, ...parseNotes(latest).map((note) => ({ note, score: 0 }))];
}

function toItem(
  tree: WorkingTree | undefined,
  { note, weights }: Candidate,
  fields: Partial<ShownNote>,
): Truncatable<ShownNote> {
  return briefNote(note, { ...fields, ...tree?.checkNote(note) }, weights);
}

/** What a candidate has replaced on another branch alone. */
async function findDisplaced(
  stream: Stream,
  tree: WorkingTree | undefined,
  { note, weights }: Candidate,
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
  { reader, project, findTree, host }: Reading,
  own: StreamPartitions | undefined,
  holds: (partition: NotePartition) => boolean,
  wanted: Wanted,
): Promise<Gathered<ShownNote>> {
  if (!own) return { items: [], total: 0 };
  const { stream } = own;
  const tree = findTree?.(project);
  // A personal memo that is in the project's own stream was published, for people whose hosts do not have it.
  const isLoaded = ({ hosts, isPersonal }: NotePartition): boolean =>
    hosts.some((name) => name === host) && (!isPersonal || stream.visibility === "private");
  const partitions = selectNotePartitions(own.partitions, (partition) => holds(partition) && !isLoaded(partition));
  const candidates = await findCandidates(reader, { stream, partitions }, wanted);
  const closed = selectNotePartitions(
    own.partitions,
    (partition) => partition.isBranched && !partition.isConflict && holds({ ...partition, state: "open" }),
  );
  const closers = tree ? parseNotes(await stream.latest(closed, { limit: wanted.limit })) : [];
  // The field that a decision or a task stands in says its kind already.
  const kindIsPlain =
    selectNotePartitions(
      [...partitions, ...closed],
      ({ kind, isPinned, isConflict }) => isPinned || isConflict || kind === "risk" || kind === "memo",
    ).length === 0;
  const items: Truncatable<ShownNote>[] = [];
  const fields: Partial<ShownNote> = kindIsPlain ? { kind: undefined } : {};
  if (stream.visibility === "private") fields.private = true;
  for (const candidate of candidates) {
    items.push(toItem(tree, candidate, fields));
    if (candidate.note.branch) items.push(...(await findDisplaced(stream, tree, candidate, fields)));
  }
  for (const note of closers) items.push(...(await findDisplaced(stream, tree, { note, score: 0 }, fields)));
  return { items, total: countEntries(partitions) + items.length - candidates.length };
}

/** The hubs' decisions and pinned notes, less those on a topic that a nearer project has its own note on. */
export async function gatherInherited(
  reading: Reading,
  own: StreamPartitions | undefined,
  wanted: Wanted,
): Promise<Gathered<ShownNote>> {
  const { reader, directory, project, findTree } = reading;
  const nearer = own ? [own.stream] : [];
  const inherited: (Candidate & { items: Truncatable<ShownNote>[] })[] = [];
  let total = 0;
  for (const hub of directory.listAncestors(project)) {
    const opened = await openProject(reader, hub);
    if (!opened) continue;
    const overridden = new Set<string>();
    for (const isPinned of [true, false]) {
      const holds = (partition: NotePartition): boolean =>
        isLive(partition.state) && partition.isPinned === isPinned && (isPinned || partition.kind === "decision");
      const partitions = selectNotePartitions(opened.partitions, holds);
      const candidates = await findCandidates(reader, { stream: opened.stream, partitions }, wanted);
      const topicKeys = candidates.flatMap(({ note }) => (note.topic ? [note.entry.key] : []));
      for (const stream of nearer) {
        const rivals = parseNotes(await stream.current(...topicKeys)).filter(({ status }) => isLive(toState(status)));
        for (const { entry } of rivals) overridden.add(entry.key);
      }
      const standing = candidates.filter(({ note }) => !overridden.has(note.entry.key));
      total += countEntries(partitions) - candidates.length;
      for (const candidate of standing) {
        const tree = findTree?.(hub);
        const fields: Partial<ShownNote> = { from: hub.id };
        const items = [
          toItem(tree, candidate, fields),
          ...(await findDisplaced(opened.stream, tree, candidate, fields)),
        ];
        inherited.push({ ...candidate, items });
        total += items.length;
      }
    }
    nearer.push(opened.stream);
  }
  inherited.sort((a, b) => Number(b.note.pinned ?? false) - Number(a.note.pinned ?? false) || b.score - a.score);
  return { items: inherited.flatMap(({ items }) => items), total };
}

export async function gatherChildren({ reader, directory, project }: Reading, limit: number): Promise<Gathered<Child>> {
  const children = directory.listChildren(project);
  const found: { updatedAt: string; item: Truncatable<Child> }[] = [];
  for (const child of children.slice(-limit)) {
    const opened = await openProject(reader, child);
    if (!opened) continue;
    const partitions = openTaskPartitions(opened.partitions);
    const [summary] = parseNotes(await opened.stream.current(SUMMARY_KEY));
    const tasks = parseNotes(await opened.stream.latest(partitions, { limit: MAX_CHILD_TASKS }));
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
