import { BLOCK_POSITIONS, findBlock, type Postings } from "../storage/index/posting-format.ts";
import type { ScoreAccumulator, TopDocuments, WeightedTerm } from "./accumulator.ts";
import { type BlockSummary, countBits, findRank, IMPACT_STEPS, summarise, WORDS } from "./block-summary.ts";
import { type Similarity, saturate } from "./bm25.ts";
import type { Weights } from "./weights.ts";

/** Covers the rounding of scores, which are added in single precision. */
const BOUND_MARGIN = 1.001;

/** One term in one block. */
interface BlockTerm {
  postings: Postings;
  summary: BlockSummary;
  weight: number;
  similarity: Similarity;
  /** Times an impact, the most that the term can add to a document's final score. */
  boundPerImpact: number;
}

/** For each term of the word in hand: the documents that hold it, and the most that it adds to any of them. */
interface WordTerms {
  holders: Int32Array;
  bounds: Float64Array;
}

/** Those whose terms, each as good as the best in the word, add up to more than the floor. */
function keepPromising({ holders, bounds }: WordTerms, count: number, candidates: number, floor: number): number {
  let kept = 0;
  for (let rest = candidates; rest !== 0; rest &= rest - 1) {
    const bit = 31 - Math.clz32(rest & -rest);
    let bound = 0;
    for (let index = 0; index < count; index++) bound += (((holders[index] ?? 0) >>> bit) & 1) * (bounds[index] ?? 0);
    if (bound > floor) kept |= 1 << bit;
  }
  return kept;
}

/**
 * The documents of one word that hold enough terms to score above the floor, were each of those as good as the best
 * in the word. This is the test of block-max WAND, for 32 documents at once. It also counts all that hold any term.
 */
function findCandidates<Source>(
  terms: BlockTerm[],
  word: number,
  admitted: number,
  top: TopDocuments<Source>,
  inWord: WordTerms,
): number {
  const { holders, bounds } = inWord;
  // The documents that hold at least so many of the terms.
  let one = 0;
  let two = 0;
  let three = 0;
  let four = 0;
  let five = 0;
  let highest = 0;
  let sum = 0;
  for (let index = 0; index < terms.length; index++) {
    const term = terms[index];
    if (!term) break;
    const bits = (term.summary.bits[word] ?? 0) & admitted;
    five |= four & bits;
    four |= three & bits;
    three |= two & bits;
    two |= one & bits;
    one |= bits;
    const bound = term.boundPerImpact * (term.summary.impacts[word] ?? 0);
    if (bound > highest) highest = bound;
    sum += bound;
    holders[index] = bits;
    bounds[index] = bound;
  }
  top.total += countBits(one);
  const { floor } = top;
  if (sum <= floor) return 0;
  const enough = Math.floor(floor / highest) + 1;
  let candidates = enough === 1 ? one : enough === 2 ? two : enough === 3 ? three : enough === 4 ? four : five;
  // A term is required where all the others together cannot reach the floor.
  for (let index = 0; candidates !== 0 && index < terms.length; index++)
    if (sum - (bounds[index] ?? 0) <= floor) candidates &= holders[index] ?? 0;
  return keepPromising(inWord, terms.length, candidates, floor);
}

/** Scores documents that stand alone. It passes over most of them, and gives exactly what scoring all would. */
export class PlainAccumulator implements ScoreAccumulator {
  readonly #blocks = new Map<number, BlockTerm[]>();
  readonly #similarity: Similarity;
  readonly #parity: number;
  /** Those of one word. Zero between words. */
  readonly #scores = new Float32Array(32);

  constructor(similarity: Similarity, weights: Weights) {
    this.#similarity = similarity;
    // What a turn with the same words would gain from its opening and its sitting. It changes no order among notes.
    this.#parity = saturate(1 + weights.openings, 1) * (1 + weights.sittings);
  }

  add({ list, weight, similarity = this.#similarity }: WeightedTerm): void {
    for (const postings of list) {
      const summary = summarise(postings, similarity);
      // Where the average length has grown since, each rating has grown by less than it has.
      const drift = Math.max(1, similarity.averageLength / summary.similarity.averageLength);
      const term = {
        postings,
        summary,
        weight,
        similarity,
        boundPerImpact: (weight * this.#parity * drift * BOUND_MARGIN) / IMPACT_STEPS,
      };
      const block = findBlock(postings);
      this.#blocks.get(block)?.push(term) ?? this.#blocks.set(block, [term]);
    }
  }

  collect<Source>(source: Source, top: TopDocuments<Source>, admitted?: Int32Array): void {
    const scores = this.#scores;
    for (const [block, terms] of [...this.#blocks].sort(([a], [b]) => b - a)) {
      const inWord = { holders: new Int32Array(terms.length), bounds: new Float64Array(terms.length) };
      for (let word = WORDS - 1; word >= 0; word--) {
        let candidates = findCandidates(
          terms,
          word,
          admitted ? (admitted[block * WORDS + word] ?? 0) : -1,
          top,
          inWord,
        );
        if (candidates === 0) continue;
        for (const term of terms) this.#score(term, word, candidates);
        while (candidates !== 0) {
          const bit = 31 - Math.clz32(candidates);
          candidates ^= 1 << bit;
          top.offer(source, block * BLOCK_POSITIONS + word * 32 + bit, (scores[bit] ?? 0) * this.#parity);
          scores[bit] = 0;
        }
      }
    }
  }

  #score({ postings, summary, weight, similarity }: BlockTerm, word: number, candidates: number): void {
    const scores = this.#scores;
    const { counts, lengths, flags } = postings;
    for (let bits = (summary.bits[word] ?? 0) & candidates; bits !== 0; ) {
      const bit = 31 - Math.clz32(bits);
      bits ^= 1 << bit;
      const index = summary.order[findRank(summary, word, bit)] ?? 0;
      const rating = similarity.rate(counts[index] ?? 0, lengths[index] ?? 0, flags?.[index] ?? 0);
      scores[bit] = (scores[bit] ?? 0) + Math.fround(weight * rating);
    }
  }
}
