import { countPostings, type Outline, type PostingList } from "../storage/index/posting-format.ts";
import { type Ranked, type ScoreAccumulator, TopDocuments } from "./accumulator.ts";
import { createBm25, rarity, type Similarity } from "./bm25.ts";
import { PlainAccumulator } from "./plain-accumulator.ts";
import type { Query } from "./query.ts";
import { closeness, isByMeaning } from "./signals/closeness.ts";
import { ConversationAccumulator, nameAsWord, topics } from "./signals/conversation.ts";
import { CITED_FILES, files, rateNoteWords } from "./signals/notes.ts";
import { WEIGHTS, type Weights } from "./weights.ts";

/** What one source holds of a query. */
export interface SourceMatches<Source> {
  source: Source;
  /** One more than its highest position. */
  size: number;
  terms: Map<string, PostingList>;
  /** By position, how far each document that is close in meaning stands out. */
  close?: Map<number, number> | undefined;
  /** Where it is a conversation: its turns, and those of each speaker that the query names. */
  conversation?: { outline: Outline; speakers: Map<string, PostingList> } | undefined;
  /** Where it holds notes or commits: those that cite each file at hand. */
  notes?: { files: Map<string, PostingList> } | undefined;
  /** A bit for each position that passes the query's filter, if it has one. */
  admitted?: Int32Array | undefined;
  /** It is not among the collection's documents, so it makes no term seem common. */
  isFormer?: boolean;
}

/** All that ranking needs to know of a collection for one query. */
export interface Matches<Source> {
  documents: number;
  averageLength: number;
  sources: SourceMatches<Source>[];
  /** For a term of the query, the others that it may stand for. The sources hold their postings too. */
  variants?: Map<string, string[]> | undefined;
}

/** A term in one source, and how much of its weight it has there. */
interface Listed<Source> {
  source: Source;
  list: PostingList;
  share: number;
  isFormer?: boolean | undefined;
}

/** Orders a collection for a query. It reads nothing but what it is given, so every store ranks alike. */
export class Ranking<Source> {
  /** How telling each term is, of the query and of its variants. */
  readonly termWeights = new Map<string, number>();
  /** For each of the query's own terms that is found. */
  readonly rarities = new Map<string, number>();
  readonly #matches: Matches<Source>;
  readonly #weights: Weights;
  readonly #accumulators = new Map<Source, ScoreAccumulator>();

  constructor(matches: Matches<Source>, query: Query, weights = WEIGHTS) {
    this.#matches = matches;
    this.#weights = weights;
    const { averageLength, sources, variants } = matches;
    const [usual, ofNotes] = [createBm25(averageLength), rateNoteWords(averageLength, weights)];
    for (const { source, size, conversation, notes } of sources) {
      const accumulator =
        conversation && new ConversationAccumulator(conversation.outline, size, averageLength, query, weights);
      this.#accumulators.set(source, accumulator ?? new PlainAccumulator(notes ? ofNotes : usual, weights));
      for (const list of conversation?.speakers.values() ?? []) accumulator?.speakers(list);
    }
    for (const term of query.terms) {
      const lists = this.#listWord(term, query);
      if (lists.length > 0) {
        this.rarities.set(term, this.#measureRarity(lists));
        this.termWeights.set(term, this.#add(lists, this.#weigh(lists), true));
      }
      const others = variants?.get(term);
      if (others) this.#addVariants(others, lists, query);
    }
    for (const term of query.fileTerms) {
      const lists = sources.flatMap(({ source, notes, isFormer }): Listed<Source> | [] => {
        const list = notes?.files.get(term);
        return list ? { source, list, share: 1, isFormer } : [];
      });
      this.#add(lists, files(query.fileCount, weights.files) * this.#measureRarity(lists), false, CITED_FILES);
    }
    for (const { source, close } of sources) {
      if (!close) continue;
      const accumulator = this.#accumulators.get(source);
      if (accumulator instanceof ConversationAccumulator) accumulator.closeness(close);
      else accumulator?.add(closeness(close, weights.closeness));
    }
  }

  isClose(isWanted: (source: Source) => boolean, position: number): boolean {
    return this.#matches.sources.some(({ source, close }) => close?.has(position) && isWanted(source));
  }

  /** Whether a document was found by its meaning alone. */
  isByMeaning(source: Source, position: number): boolean {
    const { close, terms, notes } = this.#matches.sources.find((matches) => matches.source === source) ?? {};
    const lists = [...(terms?.values() ?? []), ...(notes?.files.values() ?? [])];
    return close !== undefined && isByMeaning(position, close, lists);
  }

  /** Adds a term that the query only suggests. */
  suggest(source: Source, list: PostingList, share: number): void {
    const lists = [{ source, list, share }];
    this.#add(lists, this.#weigh(lists), false);
  }

  /** The best documents, and how many scored at all. Among equals, the latest to arrive comes first. */
  best(limit: number, isWanted?: (source: Source) => boolean): { best: Ranked<Source>[]; total: number } {
    const top = new TopDocuments<Source>(limit);
    for (const { source, admitted } of this.#matches.sources)
      if (!isWanted || isWanted(source)) this.#accumulators.get(source)?.collect(source, top, admitted);
    return { best: top.list(), total: top.total };
  }

  #listWord(term: string, query: Query): Listed<Source>[] {
    return this.#matches.sources.flatMap(({ source, terms, conversation, isFormer }): Listed<Source> | [] => {
      const list = terms.get(term);
      const spoken = this.#weights.speakers > 0 && conversation?.speakers.get(term);
      const share = list && spoken ? nameAsWord(list, spoken, query) : 1;
      return list && share > 0 ? { source, list, share, isFormer } : [];
    });
  }

  /** They are as rare as all of them and the word itself together, so that none counts for more than it does. */
  #addVariants(variants: string[], own: Listed<Source>[], query: Query): void {
    const found = new Map(variants.map((variant) => [variant, this.#listWord(variant, query)]));
    const weight = this.#weights.widening * this.#measureRarity([...own, ...[...found.values()].flat()]);
    for (const [variant, lists] of found)
      if (!this.termWeights.has(variant)) this.termWeights.set(variant, this.#add(lists, weight, false));
  }

  #measureRarity(lists: Listed<Source>[]): number {
    const { documents } = this.#matches;
    const withTerm = lists.reduce((sum, { list, isFormer }) => sum + (isFormer ? 0 : countPostings(list)), 0);
    return rarity(documents, Math.min(Math.max(withTerm, 1), documents));
  }

  #weigh(lists: Listed<Source>[]): number {
    let [withTerm, inRuns] = [0, 0];
    for (const { source, list } of lists) {
      withTerm += countPostings(list);
      if (this.#accumulators.get(source) instanceof ConversationAccumulator) inRuns += topics(list);
    }
    return this.#measureRarity(lists) * (1 + (this.#weights.topics * inRuns) / withTerm);
  }

  #add(lists: Listed<Source>[], weight: number, isInQuery: boolean, similarity?: Similarity): number {
    for (const { source, list, share } of lists)
      this.#accumulators.get(source)?.add({ list, weight: share * weight, isInQuery, similarity });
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
