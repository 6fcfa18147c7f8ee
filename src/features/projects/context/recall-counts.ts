import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compareText } from "../../../storage/log/entry.ts";

/** Only the last so many recalls count, so a note that is no longer needed loses its standing. */
const KEPT_RECALLS = 2000;
const SHORT_ID = /^[a-z2-7]{10}$/;
const LINE_BYTES = 11;
/** Once is chance. */
const MIN_RECALLS = 2;
const MAX_OFTEN_RECALLED = 200;

const fileIn = (home: string): string => join(home, "state", "recalls");

const readRecalls = (file: string): string[] =>
  readFileSync(file, "latin1")
    .split("\n")
    .filter((line) => SHORT_ID.test(line))
    .slice(-KEPT_RECALLS);

const toLines = (ids: string[]): string => ids.map((id) => `${id}\n`).join("");

/** Records that these short ids were handed to an agent. It appends to a file, so that hooks need no lock. */
export function countRecalls(home: string, ids: string[]): void {
  const lines = toLines(ids.filter((id) => SHORT_ID.test(id)));
  const file = fileIn(home);
  try {
    if (!lines) return;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, lines);
    if (statSync(file).size <= 2 * KEPT_RECALLS * LINE_BYTES) return;
    // What another hook appends meanwhile is lost, which costs a note one count.
    writeFileSync(`${file}.partial`, toLines(readRecalls(file)));
    renameSync(`${file}.partial`, file);
  } catch {
    // The counts only help to order notes.
  }
}

/** How often each short id was recalled, for those that were recalled most. */
export type RecallCounts = ReadonlyMap<string, number>;

let lastRead: { stamp: string; counts: RecallCounts } | undefined;

export function readRecallCounts(home: string): RecallCounts {
  const file = fileIn(home);
  try {
    const stat = statSync(file, { throwIfNoEntry: false });
    if (!stat) return new Map();
    const stamp = [file, stat.size, stat.mtimeMs].join();
    if (lastRead?.stamp === stamp) return lastRead.counts;
    const counts = new Map<string, number>();
    for (const id of readRecalls(file)) counts.set(id, (counts.get(id) ?? 0) + 1);
    const often = [...counts].filter(([, count]) => count >= MIN_RECALLS);
    often.sort(([a, first], [b, second]) => second - first || compareText(a, b));
    lastRead = { stamp, counts: new Map(often.slice(0, MAX_OFTEN_RECALLED)) };
    return lastRead.counts;
  } catch {
    return new Map();
  }
}
