import { DAY_MS } from "../../lib/dates.ts";
import { toBarePath } from "../../lib/paths.ts";
import type { Stamp } from "../../storage/index/dates.ts";
import { derivedId } from "../../storage/log/entry.ts";
import { type Similarity, saturate, type Tuning, USUAL_TUNING } from "../bm25.ts";
import type { Weights } from "../weights.ts";

/** At this age, a note has half of what it gained by being new. */
const HALVING_DAYS = 20;
/** By kind, the share of that gain which is never lost: a decision holds until it is replaced. */
const LASTING = new Map([["decision", 0.5]]);
const NOTE_TUNING: Tuning = { k1: 0.8, b: 0.4 };
const FILE_TERM_CHARS = 16;
const MAX_FOLDERS = 8;

/** The term under which a cited file is indexed. No text gives such a term, and no path makes it long. */
export const fileTerm = (path: string): string => `/${derivedId(toBarePath(path)).slice(0, FILE_TERM_CHARS)}`;

/** The terms of some files and of the nearest folders above them, since a note on a folder is on all that it holds. */
export function listFileTerms(paths: string[]): string[] {
  const cited = paths.flatMap((path) => {
    const names = toBarePath(path).split("/");
    return names.slice(0, MAX_FOLDERS + 1).map((_, up) => names.slice(0, names.length - up).join("/"));
  });
  return [...new Set(cited)].map(fileTerm);
}

/** A long note mostly gives its reasons and is no less about its subject, so length and repeats count for less. */
function thoroughness(weight: number): Tuning {
  const blend = (name: keyof Tuning): number => USUAL_TUNING[name] + weight * (NOTE_TUNING[name] - USUAL_TUNING[name]);
  return { k1: blend("k1"), b: blend("b") };
}

/** A file's name says what a note is about, where its text takes that for granted. */
const paths = (isOnlyInPaths: number, weight: number): number => (isOnlyInPaths ? weight : 1);

export function rateNoteWords(averageLength: number, weights: Weights): Similarity {
  const [tuning, inPaths] = [thoroughness(weights.thoroughness), weights.paths];
  return {
    name: `notes ${weights.thoroughness} ${inPaths}`,
    averageLength,
    rate: (count, length, flag) => saturate(count, length / averageLength, tuning) * paths(flag, inPaths),
  };
}

/** A note on a file at hand bears on the work. The more files are at hand, the less each one says. */
export const files = (atHand: number, weight: number): number => weight / Math.sqrt(atHand);

/** So too, more gently, the more files the note cites. That number is the posting's length. */
export const CITED_FILES: Similarity = { name: "files", averageLength: 1, rate: (_, cited) => cited ** -0.25 };

/**
 * Work goes on where it left off, so what is recent gains. It gains less the further it is behind the best match:
 * a note with half of the best score never overtakes it, and so an old decision still wins on its words. Gives a factor.
 */
export function age({ at, kind }: Stamp, newestMs: number, shareOfBest: number, weight: number): number {
  const days = Math.max(0, newestMs - Date.parse(at)) / DAY_MS || 0;
  const lasting = LASTING.get(kind) ?? 0;
  return 1 + weight * Math.sqrt(shareOfBest) * (lasting + (1 - lasting) / (1 + days / HALVING_DAYS));
}
