import type { Outline, Postings } from "../storage/index/posting-format.ts";
import type { Query } from "./query.ts";
import { ConversationAccumulator, nameAsWord, topics } from "./signals/conversation.ts";
import { WEIGHTS, type Weights } from "./weights.ts";

const K1 = 1.2;
const B = 0.75;

const saturation = (count: number, damping: number): number => (count * (K1 + 1)) / (count + damping);

/** What one source holds of a query. */
export interface SourceMatches<Source> {
  source: Source;
  /** One more than its highest position. */
  size: number;
  terms: Map<string, Postings>;
  /** Where it is a conversation: its turns, and those of each speaker that the query names. */
  conversation?: { outline: Outline; speakers: Map<string, Postings> } | undefined;
}

/** All that ranking needs to know of a collection for one query. */
export interface Matches<Source> {
  documents: number;
  averageLength: number;
  sources: SourceMatches<Source>[];
}

export interface Ranked<Source> {
  source: Source;
  position: number;
  score: number;
}

/** A term in one source, and how much of its weight it has there. */
interface Listed<Source> {
  source: Source;
  postings: Postings;
  share: number;
}

export type Collect = (position: number, score: number) => void;

/** The scores of one source. They are dense arrays: common terms have too many postings for a Map. */
export interface ScoreAccumulator {
  add(postings: Postings, scores: Float32Array, isInQuery: boolean): void;
  /** Gives each document that scores, the latest first. */
  collect(take: Collect): void;
}

/** Scores documents that stand alone. */
class PlainAccumulator implements ScoreAccumulator {
  readonly #scores: Float32Array;
  readonly #parity: number;

  constructor(size: number, weights: Weights) {
    this.#scores = new Float32Array(size);
    // What a turn with the same words would gain from its opening and its sitting. It changes no order among notes.
    this.#parity = saturation(1 + weights.openings, K1) * (1 + weights.sittings);
  }

  add({ positions }: Postings, scores: Float32Array): void {
    const totals = this.#scores;
    for (let index = 0; index < scores.length; index++) {
      const position = positions[index] ?? 0;
      totals[position] = (totals[position] ?? 0) + (scores[index] ?? 0);
    }
  }

  collect(take: Collect): void {
    const totals = this.#scores;
    for (let position = totals.length - 1; position >= 0; position--) {
      const score = totals[position] ?? 0;
      if (score > 0) take(position, score * this.#parity);
    }
  }
}

export function rarity(documents: number, withTerm: number): number {
  return Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));
}

/** BM25 for each posting. A speaker names their subject first, so `openings` count for more. */
function bm25(
  { counts, lengths, inOpening }: Postings,
  weight: number,
  averageLength: number,
  openings: number,
): Float32Array {
  const scores = new Float32Array(counts.length);
  for (let index = 0; index < scores.length; index++) {
    const count = (counts[index] ?? 0) + openings * (inOpening?.[index] ?? 0);
    const damping = K1 * (1 - B + (B * (lengths[index] ?? 0)) / averageLength);
    scores[index] = weight * saturation(count, damping);
  }
  return scores;
}

/** Orders a collection for a query. It reads nothing but what it is given, so every store ranks alike. */
export class Ranking<Source> {
  /** How telling each term of the query is. */
  readonly termWeights = new Map<string, number>();
  readonly #matches: Matches<Source>;
  readonly #weights: Weights;
  readonly #accumulators = new Map<Source, ScoreAccumulator>();

  constructor(matches: Matches<Source>, query: Query, weights = WEIGHTS) {
    this.#matches = matches;
    this.#weights = weights;
    for (const { source, size, conversation } of matches.sources) {
      const accumulator = conversation && new ConversationAccumulator(conversation.outline, size, query, weights);
      this.#accumulators.set(source, accumulator ?? new PlainAccumulator(size, weights));
      for (const postings of conversation?.speakers.values() ?? []) accumulator?.speakers(postings);
    }
    for (const term of query.terms) {
      const lists = matches.sources.flatMap(({ source, terms, conversation }): Listed<Source> | [] => {
        const postings = terms.get(term);
        const spoken = weights.speakers > 0 && conversation?.speakers.get(term);
        return postings ? { source, postings, share: spoken ? nameAsWord(postings, spoken, query) : 1 } : [];
      });
      const counted = lists.filter(({ share }) => share > 0);
      if (counted.length > 0) this.termWeights.set(term, this.#add(counted, true));
    }
  }

  /** Adds a term that the query only suggests. */
  suggest(source: Source, postings: Postings, share: number): void {
    this.#add([{ source, postings, share }], false);
  }

  /** The best documents, and how many scored at all. Among equals, the latest to arrive comes first. */
  best(limit: number): { best: Ranked<Source>[]; total: number } {
    const best: Ranked<Source>[] = [];
    let floor = 0;
    let total = 0;
    const trim = (): void => {
      best.sort((a, b) => b.score - a.score).splice(limit);
      if (best.length === limit) floor = best.at(-1)?.score ?? 0;
    };
    for (const [source, board] of this.#accumulators) {
      board.collect((position, score) => {
        total++;
        if (score > floor && best.push({ source, position, score }) >= limit * 2) trim();
      });
    }
    trim();
    return { best, total };
  }

  #add(lists: Listed<Source>[], isInQuery: boolean): number {
    const { documents, averageLength } = this.#matches;
    let [withTerm, inRuns] = [0, 0];
    for (const { source, postings } of lists) {
      withTerm += postings.positions.length;
      if (this.#accumulators.get(source) instanceof ConversationAccumulator) inRuns += topics(postings);
    }
    const weight = rarity(documents, withTerm) * (1 + (this.#weights.topics * inRuns) / withTerm);
    for (const { source, postings, share } of lists) {
      const accumulator = this.#accumulators.get(source);
      const openings = accumulator instanceof ConversationAccumulator ? this.#weights.openings : 0;
      accumulator?.add(postings, bm25(postings, share * weight, averageLength, openings), isInQuery);
    }
    return weight;
  }
}

/** Words that stand together in the query, and again in a text, are a name or a phrase there. Gives a factor. */
export function pairs(terms: string[], { followers }: Query, weights = WEIGHTS): number {
  const found = new Set<string>();
  for (let index = 1; index < terms.length && found.size < 2; index++) {
    const [first = "", second = ""] = [terms[index - 1], terms[index]];
    if (followers.get(first)?.has(second)) found.add(`${first} ${second}`);
  }
  return Math.exp(weights.pairs * found.size);
}
