import type { Outline, Postings } from "../storage/index/posting-format.ts";
import { type Ranked, type ScoreAccumulator, TopDocuments } from "./accumulator.ts";
import { rarity } from "./bm25.ts";
import { PlainAccumulator } from "./plain-accumulator.ts";
import type { Query } from "./query.ts";
import { ConversationAccumulator, nameAsWord, topics } from "./signals/conversation.ts";
import { WEIGHTS, type Weights } from "./weights.ts";

/** What one source holds of a query. */
export interface SourceMatches<Source> {
  source: Source;
  /** One more than its highest position. */
  size: number;
  /** A source may keep its documents in several lists. */
  terms: Map<string, Postings[]>;
  /** Where it is a conversation: its turns, and those of each speaker that the query names. */
  conversation?: { outline: Outline; speakers: Map<string, Postings> } | undefined;
}

/** All that ranking needs to know of a collection for one query. */
export interface Matches<Source> {
  documents: number;
  averageLength: number;
  sources: SourceMatches<Source>[];
}

/** A term in one source, and how much of its weight it has there. */
interface Listed<Source> {
  source: Source;
  postings: Postings;
  share: number;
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
      const { averageLength } = matches;
      const accumulator =
        conversation && new ConversationAccumulator(conversation.outline, size, averageLength, query, weights);
      this.#accumulators.set(source, accumulator ?? new PlainAccumulator(size, averageLength, weights));
      for (const postings of conversation?.speakers.values() ?? []) accumulator?.speakers(postings);
    }
    for (const term of query.terms) {
      const lists = matches.sources.flatMap(({ source, terms, conversation }): Listed<Source>[] => {
        const spoken = weights.speakers > 0 && conversation?.speakers.get(term);
        return (terms.get(term) ?? []).map((postings) => ({
          source,
          postings,
          share: spoken ? nameAsWord(postings, spoken, query) : 1,
        }));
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
    const top = new TopDocuments<Source>(limit);
    for (const [source, accumulator] of this.#accumulators) accumulator.collect(source, top);
    return { best: top.list(), total: top.total };
  }

  #add(lists: Listed<Source>[], isInQuery: boolean): number {
    const { documents } = this.#matches;
    let [withTerm, inRuns] = [0, 0];
    for (const { source, postings } of lists) {
      withTerm += postings.positions.length;
      if (this.#accumulators.get(source) instanceof ConversationAccumulator) inRuns += topics(postings);
    }
    const weight = rarity(documents, withTerm) * (1 + (this.#weights.topics * inRuns) / withTerm);
    for (const { source, postings, share } of lists)
      this.#accumulators.get(source)?.add({ postings, weight: share * weight, isInQuery });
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
