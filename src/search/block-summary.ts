import { BLOCK_POSITIONS, type Postings } from "../storage/index/posting-format.ts";
import type { Similarity } from "./bm25.ts";

/** A block's documents are taken 32 at a time, one for each bit of a word. */
export const WORDS = BLOCK_POSITIONS / 32;
/** A posting is rated 2.5 at most, so in hundredths it fits a byte. */
export const IMPACT_STEPS = 100;
/** A smaller block is summarised again for each query: that takes no time, and keeping it would take memory. */
const MIN_KEPT_POSTINGS = 32;

/** One term's postings in one block, arranged so that most of them need not be looked at. */
export interface BlockSummary {
  /** For each word: a bit for each document that holds the term. */
  bits: Int32Array;
  /** For each word: the highest rating among those, rounded up. */
  impacts: Uint8Array;
  /** That by which the impacts were worked out. */
  similarity: Similarity;
  /** For each word: how many postings the words before it have. */
  starts: Uint16Array;
  /** The indexes of the postings, in order of position. */
  order: Uint16Array;
}

export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55_55_55_55);
  const nibbles = (pairs & 0x33_33_33_33) + ((pairs >>> 2) & 0x33_33_33_33);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f_0f_0f_0f, 0x01_01_01_01) >>> 24;
}

/** Where a document, given as its word and its bit, stands in `order`. */
export const findRank = ({ bits, starts }: BlockSummary, word: number, bit: number): number =>
  (starts[word] ?? 0) + countBits((bits[word] ?? 0) & ~(-1 << bit));

function build({ positions, counts, lengths, flags }: Postings, similarity: Similarity): BlockSummary {
  const buffer = new ArrayBuffer(7 * WORDS + 2 * positions.length);
  const bits = new Int32Array(buffer, 0, WORDS);
  const impacts = new Uint8Array(buffer, 4 * WORDS, WORDS);
  const starts = new Uint16Array(buffer, 5 * WORDS, WORDS);
  const summary = { bits, impacts, similarity, starts, order: new Uint16Array(buffer, 7 * WORDS) };
  for (let index = 0; index < positions.length; index++) {
    const position = positions[index] ?? 0;
    const word = (position >> 5) & (WORDS - 1);
    const impact = Math.ceil(
      IMPACT_STEPS * similarity.rate(counts[index] ?? 0, lengths[index] ?? 0, flags?.[index] ?? 0),
    );
    bits[word] = (bits[word] ?? 0) | (1 << (position & 31));
    impacts[word] = Math.max(impacts[word] ?? 0, impact);
  }
  for (let word = 1; word < WORDS; word++) starts[word] = (starts[word - 1] ?? 0) + countBits(bits[word - 1] ?? 0);
  for (let index = 0; index < positions.length; index++) {
    const position = positions[index] ?? 0;
    summary.order[findRank(summary, (position >> 5) & (WORDS - 1), position & 31)] = index;
  }
  return summary;
}

const summaries = new WeakMap<Postings, BlockSummary>();

/** It lasts as long as the postings do, which the store caches. */
export function summarise(postings: Postings, similarity: Similarity): BlockSummary {
  const known = summaries.get(postings);
  if (known?.similarity.name === similarity.name) return known;
  const summary = build(postings, similarity);
  if (postings.positions.length >= MIN_KEPT_POSTINGS) summaries.set(postings, summary);
  return summary;
}
