import { BLOCK_POSITIONS } from "../storage/index/posting-format.ts";
import type { ScoreAccumulator, TopDocuments, WeightedTerm } from "./accumulator.ts";
import { dampen, K1, saturate } from "./bm25.ts";
import type { Weights } from "./weights.ts";

/** Zero between uses. One block's scores stay in the processor's nearest cache, which a whole source's would not. */
const scores = new Float32Array(BLOCK_POSITIONS);
/** A bit for each of those that is not zero. */
const scored = new Int32Array(BLOCK_POSITIONS / 32);

/** Adds the postings before `end` that are in the block at `first`. Answers where the earlier blocks' postings end. */
function addBlock({ postings, weight }: WeightedTerm, end: number, first: number, averageLength: number): number {
  const { positions, counts, lengths } = postings;
  let index = end - 1;
  for (; index >= 0; index--) {
    const offset = (positions[index] ?? 0) - first;
    if (offset < 0) break;
    const score = weight * saturate(counts[index] ?? 0, dampen(lengths[index] ?? 0, averageLength));
    scores[offset] = (scores[offset] ?? 0) + Math.fround(score);
    scored[offset >> 5] = (scored[offset >> 5] ?? 0) | (1 << (offset & 31));
  }
  return index + 1;
}

function collectBlock<Source>(source: Source, first: number, factor: number, top: TopDocuments<Source>): void {
  let total = 0;
  for (let word = scored.length - 1; word >= 0; word--) {
    for (let bits = scored[word] ?? 0; bits !== 0; total++) {
      const bit = 31 - Math.clz32(bits);
      bits ^= 1 << bit;
      const offset = (word << 5) | bit;
      const score = (scores[offset] ?? 0) * factor;
      scores[offset] = 0;
      if (score > top.floor) top.offer(source, first + offset, score);
    }
  }
  scored.fill(0);
  top.total += total;
}

/**
 * Scores documents that stand alone, a block at a time. Every posting is visited: a result says how many documents
 * match, which pruning by upper bounds could only estimate.
 */
export class PlainAccumulator implements ScoreAccumulator {
  readonly #terms: WeightedTerm[] = [];
  readonly #size: number;
  readonly #averageLength: number;
  readonly #parity: number;

  constructor(size: number, averageLength: number, weights: Weights) {
    this.#size = size;
    this.#averageLength = averageLength;
    // What a turn with the same words would gain from its opening and its sitting. It changes no order among notes.
    this.#parity = saturate(1 + weights.openings, K1) * (1 + weights.sittings);
  }

  add(term: WeightedTerm): void {
    this.#terms.push(term);
  }

  collect<Source>(source: Source, top: TopDocuments<Source>): void {
    const cursors = this.#terms.map((term) => ({ term, end: term.postings.positions.length }));
    const last = this.#size - 1;
    for (let first = last - (last % BLOCK_POSITIONS); first >= 0; first -= BLOCK_POSITIONS) {
      for (const cursor of cursors) cursor.end = addBlock(cursor.term, cursor.end, first, this.#averageLength);
      collectBlock(source, first, this.#parity, top);
    }
  }
}
