import {
  BLOCK_POSITIONS,
  findBlock,
  type PostingList,
  type Postings,
  splitIntoBlocks,
} from "../../storage/index/posting-format.ts";
import type { Reader, StreamPartitions } from "../../storage/log/transaction.ts";
import type { WeightedTerm } from "../accumulator.ts";
import type { Similarity } from "../bm25.ts";

const NEAREST = 100;
/** Below this, two texts have no more in common than chance gives. */
const UNRELATED = 0.12;
/** Unless something is this similar, the query is probably about nothing that is stored, and gets only a few guesses. */
const RELATED = 0.35;
export const GUESSES = 3;

export interface Similar<Source> {
  source: Source;
  position: number;
  /** 0 for unrelated texts, and 1 for equal ones. */
  similarity: number;
}

/** What a query means. It is made before the transaction in which it is used. */
export interface Meaning {
  /** The entries of these partitions that are nearest to it, in any order. */
  findNearest<Part extends StreamPartitions>(reader: Reader, parts: Part[]): Promise<Similar<Part>[]>;
}

/** The documents that stand out from the rest, by source and position, each with how far it does. */
export function selectClose<Source>(similar: Similar<Source>[]): Map<Source, Map<number, number>> {
  const sorted = similar.toSorted((a, b) => b.similarity - a.similarity);
  // The hundredth, or in a small collection the median. One of a few documents has nothing to stand out from.
  const usual = sorted.length > GUESSES ? sorted[Math.min(NEAREST, sorted.length >> 1)] : undefined;
  const floor = Math.max(UNRELATED, usual?.similarity ?? 0);
  const close = new Map<Source, Map<number, number>>();
  const count = (sorted[0]?.similarity ?? 0) < RELATED ? GUESSES : NEAREST;
  for (const { source, position, similarity } of sorted.slice(0, count)) {
    // Many equal texts would otherwise hide each other.
    const margin = Math.max(similarity - floor, (similarity - RELATED) / 10);
    if (margin > 0) close.set(source, (close.get(source) ?? new Map()).set(position, Math.min(1, margin)));
  }
  return close;
}

const MARGINS: Similarity = { name: "closeness", averageLength: 1, rate: (margin) => margin };

/** Closeness as one more term, whose postings hold margins in place of counts. */
export function closeness(margins: Map<number, number>, weight: number): WeightedTerm {
  const positions = [...margins.keys()].sort((a, b) => a - b);
  const counts = positions.map((position) => margins.get(position) ?? 0);
  const list = splitIntoBlocks({ positions, counts, lengths: positions.map(() => 1) });
  return { list, weight, isInQuery: false, similarity: MARGINS };
}

/** A document with no term of the query owes its place to meaning if it is close itself, or if no neighbour has a term. */
export function isByMeaning(position: number, close: Map<number, number>, lists: PostingList[]): boolean {
  const holds = (postings: Postings): boolean =>
    findBlock(postings) === Math.floor(position / BLOCK_POSITIONS) &&
    Array.prototype.includes.call(postings.positions, position);
  return lists.length === 0 || (close.has(position) && !lists.some((list) => list.some(holds)));
}
