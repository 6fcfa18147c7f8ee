import type { PostingList } from "../storage/index/posting-format.ts";
import type { Similarity } from "./bm25.ts";

export interface Ranked<Source> {
  source: Source;
  position: number;
  score: number;
}

/** A term of the query, or one that the query suggests, with its postings in one source. */
export interface WeightedTerm {
  list: PostingList;
  weight: number;
  isInQuery: boolean;
  /** For a term that is not rated as a word. */
  similarity?: Similarity | undefined;
}

/** Keeps the best of the documents that it is offered. Among equals, the first to be offered wins. */
export class TopDocuments<Source> {
  /** How many documents score at all. */
  total = 0;
  /** A document that scores no more than this need not be offered. */
  floor = 0;
  readonly #limit: number;
  readonly #best: Ranked<Source>[] = [];

  constructor(limit: number) {
    this.#limit = limit;
  }

  offer(source: Source, position: number, score: number): void {
    if (score > this.floor && this.#best.push({ source, position, score }) >= this.#limit * 2) this.list();
  }

  /** Best first. */
  list(): Ranked<Source>[] {
    this.#best.sort((a, b) => b.score - a.score).splice(this.#limit);
    if (this.#best.length === this.#limit) this.floor = this.#best.at(-1)?.score ?? 0;
    return this.#best;
  }
}

/** Adds up the scores of one source's documents. */
export interface ScoreAccumulator {
  add(term: WeightedTerm): void;
  /** Counts each document that scores, and offers them, the latest first. `admitted` has a bit for each that may. */
  collect<Source>(source: Source, top: TopDocuments<Source>, admitted?: Int32Array): void;
}
