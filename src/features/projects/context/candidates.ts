import { posix } from "node:path";
import { toBarePath } from "../../../lib/paths.ts";
import { readQuery } from "../../../search/query.ts";
import { search } from "../../../search/search.ts";
import { byClock, compareText, type StoredEntry } from "../../../storage/log/entry.ts";
import type { Partition } from "../../../storage/log/stream-state.ts";
import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import { fileKey, type Note, parseNotes, selectNotePartitions } from "../notes/notes.ts";
import type { Reading } from "../projects.ts";
import type { QueuedTask } from "../tasks/queue.ts";

/** How many places each ranking fills for one that the latest notes fill. */
const WEIGHTS = { focus: 6, files: 3, latest: 1, changed: 1.5, recalled: 1, earliest: 1 };
/** These bound the cost, however many files are at hand and however many notes cite them. */
const MAX_PATHS = 60;
const NOTES_PER_PATH = 200;
const MAX_CITING_NOTES = 600;
const FOLDER_WEIGHT = 0.25;

export interface Wanted {
  focus: string | undefined;
  limit: number;
  /** Those that the caller named, from the top of the repository. */
  files?: string[] | undefined;
  /** Those that seem to be in hand. They keep decisions in view, but do not move them up. */
  changedFiles?: string[] | undefined;
}

export interface Candidate {
  note: Note;
  score: number;
  weights?: Map<string, number> | undefined;
  /** Its place as shown: those that bear on the focus or the named files, then the latest. */
  place: number;
  /** It bears on the focus or the named files. */
  isAsked?: boolean;
  /** How a task stands, if that is known already. */
  queued?: QueuedTask | undefined;
}

export function countEntries(partitions: Partition[]): number {
  return partitions.reduce((sum, { entries }) => sum + entries, 0);
}

/** Takes from each ranking in turn, as often as its weight says. */
export function interleave<Item>(rankings: [weight: number, items: Item[]][]): Item[] {
  const turns = rankings.flatMap(([weight, items]) => items.map((item, rank) => ({ item, due: (rank + 1) / weight })));
  return [...new Set(turns.sort((a, b) => a.due - b.due).map(({ item }) => item))];
}

const sortByScore = (scores: Map<number, number>): number[] =>
  [...scores].sort(([a, first], [b, second]) => second - first || b - a).map(([position]) => position);

export const byLatest = (a: StoredEntry, b: StoredEntry): number => compareText(b.at, a.at) || byClock(b, a);

function listFolders(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." || folder === path ? [] : [folder, ...listFolders(folder)];
}

/** Notes that cite these files or a folder above them. A path that few notes cite says more. */
async function findCiting(
  { stream, partitions }: StreamPartitions,
  files: string[],
  limit: number,
): Promise<StoredEntry[]> {
  const bare = files.slice(0, MAX_PATHS).map(toBarePath);
  const paths = [...new Set([...bare.slice(0, MAX_PATHS / 2), ...bare.flatMap(listFolders), ...bare])];
  const citations = paths
    .slice(0, MAX_PATHS)
    .map(async (path) => ({ path, positions: await stream.findPositionsWith(fileKey(path), NOTES_PER_PATH) }));
  const scores = new Map<number, number>();
  for (const { path, positions } of await Promise.all(citations)) {
    const score = (bare.includes(path) ? 1 : FOLDER_WEIGHT) / Math.sqrt(positions.length);
    for (const position of positions) scores.set(position, (scores.get(position) ?? 0) + score);
  }
  return stream.currentAt(partitions, sortByScore(scores).slice(0, MAX_CITING_NOTES), limit);
}

/** The recalls of a note's earlier versions count for it. */
async function findRecalled(
  { readRecalls }: Reading,
  { stream, partitions }: StreamPartitions,
  limit: number,
): Promise<StoredEntry[]> {
  const counts = readRecalls?.() ?? new Map<string, number>();
  const scores = new Map<number, number>();
  for (const [id, position] of await stream.findLastVersions([...counts.keys()]))
    scores.set(position, (scores.get(position) ?? 0) + (counts.get(id) ?? 0));
  return stream.currentAt(partitions, sortByScore(scores), limit);
}

/** A task or a memo loses its worth with age. A decision or a pinned note that nothing has replaced does not. */
const keepsItsWorth = (partitions: Partition[]): boolean =>
  selectNotePartitions(partitions, ({ kind, isPinned }) => kind !== "decision" && !isPinned).length === 0;

/** The notes of some partitions that most deserve room, best first. Its cost does not grow with the partitions. */
export async function findCandidates(reading: Reading, part: StreamPartitions, wanted: Wanted): Promise<Candidate[]> {
  const { stream, partitions } = part;
  if (partitions.length === 0) return [];
  const { focus, limit, files = [], changedFiles = [] } = wanted;
  const isLasting = keepsItsWorth(partitions);
  const found = focus
    ? await search(reading.reader, [part], { ...readQuery(focus, { files }), meaning: reading.meaning }, limit)
    : undefined;
  const hits = new Map(found?.hits.map((hit) => [hit.entry.id, hit]));
  const [latest, citing, earliest, changed, recalled] = await Promise.all([
    isLasting || hits.size < limit ? stream.latest(partitions, { limit }) : [],
    findCiting(part, files, limit),
    isLasting ? stream.latest(partitions, { limit, isFromStart: true }) : [],
    isLasting ? findCiting(part, changedFiles, limit) : [],
    isLasting ? findRecalled(reading, part, limit) : [],
  ]);

  const entries = new Map<string, StoredEntry>();
  const toIds = (ranking: StoredEntry[]): string[] =>
    ranking.map((entry) => {
      entries.set(entry.id, entry);
      return entry.id;
    });
  const asked: [number, string[]][] = [
    [WEIGHTS.focus, toIds([...hits.values()].map(({ entry }) => entry))],
    [WEIGHTS.files, toIds(citing)],
  ];
  const leading = interleave(asked);
  const ranked = isLasting
    ? interleave([
        ...asked,
        [WEIGHTS.latest, toIds(latest)],
        [WEIGHTS.changed, toIds(changed)],
        [WEIGHTS.recalled, toIds(recalled)],
        [WEIGHTS.earliest, toIds(earliest)],
      ])
    : [...new Set([...leading, ...toIds(latest)])];
  const shown = isLasting ? new Set([...leading, ...toIds([...entries.values()].sort(byLatest))]) : ranked;
  const places = new Map([...shown].map((id, place) => [id, place]));
  return parseNotes(ranked.slice(0, 2 * limit).flatMap((id) => entries.get(id) ?? [])).map((note) => {
    const hit = hits.get(note.entry.id);
    const place = places.get(note.entry.id) ?? 0;
    return { note, score: hit?.score ?? 0, weights: hit && found?.weights, place, isAsked: place < leading.length };
  });
}
