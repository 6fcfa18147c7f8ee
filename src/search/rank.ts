import { countPostings, type Outline, type PostingList } from "../storage/index/posting-format.ts";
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
  terms: Map<string, PostingList>;
  /** Where it is a conversation: its turns, and those of each speaker that the query names. */
  conversation?: { outline: Outline; speakers: Map<string, PostingList> } | undefined;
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
  list: PostingList;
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
      this.#accumulators.set(source, accumulator ?? new PlainAccumulator(averageLength, weights));
      for (const list of conversation?.speakers.values() ?? []) accumulator?.speakers(list);
    }
    for (const term of query.terms) {
      const lists = matches.sources.flatMap(({ source, terms, conversation }): Listed<Source> | [] => {
        const list = terms.get(term);
        const spoken = weights.speakers > 0 && conversation?.speakers.get(term);
        return list ? { source, list, share: spoken ? nameAsWord(list, spoken, query) : 1 } : [];
      });
      const counted = lists.filter(({ share }) => share > 0);
      if (counted.length > 0) this.termWeights.set(term, this.#add(counted, true));
    }
  }

  /** Adds a term that the query only suggests. */
  suggest(source: Source, list: PostingList, share: number): void {
    this.#add([{ source, list, share }], false);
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
    for (const { source, list } of lists) {
      withTerm += countPostings(list);
      if (this.#accumulators.get(source) instanceof ConversationAccumulator) inRuns += topics(list);
    }
    const weight = rarity(documents, withTerm) * (1 + (this.#weights.topics * inRuns) / withTerm);
    for (const { source, list, share } of lists)
      this.#accumulators.get(source)?.add({ list, weight: share * weight, isInQuery });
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
