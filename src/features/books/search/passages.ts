import { LRUCache } from "lru-cache";
import { countTokens, takeTokens } from "../../../lib/text/tokens.ts";
import { type Query, readQuery } from "../../../search/query.ts";
import { type Matches, pairs, Ranking } from "../../../search/rank.ts";
import { selectClose } from "../../../search/signals/closeness.ts";
import { tokenize } from "../../../search/terms.ts";
import { type PostingList, splitIntoBlocks } from "../../../storage/index/posting-format.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter, Prose } from "../folder/chapter.ts";

/** Short paragraphs are joined up to the first size, and long ones cut at the second. */
const MIN_PASSAGE_TOKENS = 60;
const MAX_PASSAGE_TOKENS = 300;
const CACHED_CHARS = 12_000_000;
const CANDIDATES = 200;
/** How many of those are read for pairs. */
const CLOSE_READS = 40;
/** A passage is more likely the right one if the rest of its chapter speaks of the same things. */
const CHAPTER_WEIGHT = 1;
/** What the chapters before and after lend it: a scene does not end with its chapter. */
const NEXT_CHAPTER_WEIGHT = 0.5;

export interface Passage {
  start: number;
  text: string;
}

interface Index {
  passages: Passage[];
  lengths: number[];
  /** For each term, the passage of each occurrence. */
  occurrences: Map<string, number[]>;
  terms: number;
}

/** One text of one chapter. */
export interface Source {
  /** The earlier book of the series that it is in. */
  from?: Book | undefined;
  chapter: Chapter;
  prose: Prose;
}

export interface FoundPassage extends Passage, Source {
  score: number;
  /** It holds no word of the query. */
  isByMeaning?: boolean;
}

function passagesIn(text: string): Passage[] {
  const passages: Passage[] = [];
  let start = 0;
  const close = (end: number): void => {
    const part = text.slice(start, end);
    if (part.trim()) passages.push({ start: start + part.length - part.trimStart().length, text: part.trim() });
    start = end;
  };
  for (const end of [...Array.from(text.matchAll(/\n\s*\n/g), ({ index }) => index), text.length]) {
    for (let most = takeTokens(text.slice(start, end), MAX_PASSAGE_TOKENS); start + most.length < end; ) {
      const sentences = most.match(/^.{100,}(?:[.!?]["”’]?\s|[。！？\n]」?)/s)?.[0] ?? most.match(/^.{100,}\s/s)?.[0];
      close(start + (sentences ?? most).length);
      most = takeTokens(text.slice(start, end), MAX_PASSAGE_TOKENS);
    }
    if (end === text.length || countTokens(text.slice(start, end)) >= MIN_PASSAGE_TOKENS) close(end);
  }
  return passages;
}

function indexText(text: string): Index {
  const index: Index = { passages: passagesIn(text), lengths: [], occurrences: new Map(), terms: 0 };
  for (const [position, passage] of index.passages.entries()) {
    const terms = tokenize(passage.text);
    for (const term of terms) index.occurrences.get(term)?.push(position) ?? index.occurrences.set(term, [position]);
    index.lengths.push(terms.length);
    index.terms += terms.length;
  }
  return index;
}

const indexes = new LRUCache<string, { text: string; index: Index }>({
  maxSize: CACHED_CHARS,
  sizeCalculation: ({ text }) => text.length + 1,
});

export function buildIndex({ text, version }: Prose): Index {
  const known = indexes.get(version);
  // Blank lines above a text change its offsets but not its version.
  if (known?.text.length === text.length) return known.index;
  const index = indexText(text);
  indexes.set(version, { text, index });
  return index;
}

function readPostings({ occurrences, lengths }: Index, term: string): PostingList {
  const counts = new Map<number, number>();
  for (const position of occurrences.get(term) ?? []) counts.set(position, (counts.get(position) ?? 0) + 1);
  const positions = [...counts.keys()];
  return splitIntoBlocks({
    positions,
    counts: [...counts.values()],
    lengths: positions.map((position) => lengths[position] ?? 0),
  });
}

/** Each chapter is a source. `postings` says what its documents are. */
function collectMatches(
  all: Index[],
  query: Query,
  countDocuments: (index: Index) => number,
  postings: (index: Index, term: string) => PostingList,
): Matches<number> {
  const documents = all.reduce((sum, index) => sum + countDocuments(index), 0);
  const sources = all.map((index, source) => {
    const found = query.terms.filter((term) => index.occurrences.has(term));
    return {
      source,
      size: countDocuments(index),
      terms: new Map(found.map((term) => [term, postings(index, term)])),
    };
  });
  return { documents, averageLength: all.reduce((sum, { terms }) => sum + terms, 0) / documents, sources };
}

function chapterScores(all: Index[], query: Query): Map<number, number> {
  const whole = ({ occurrences, terms }: Index, term: string): PostingList => [
    {
      positions: [0],
      counts: [occurrences.get(term)?.length ?? 0],
      lengths: [terms],
    },
  ];
  const { best } = new Ranking(
    collectMatches(all, query, () => 1, whole),
    query,
  ).best(all.length);
  const own = new Map(best.map(({ source, score }) => [source, score]));
  const around = (index: number): number => Math.max(own.get(index - 1) ?? 0, own.get(index + 1) ?? 0);
  return new Map(
    best.map(({ source, score }) => [source, CHAPTER_WEIGHT * score + NEXT_CHAPTER_WEIGHT * around(source)]),
  );
}

/** How similar passages are to a query, by their text. */
export type Similarities = Map<string, number>;

function findClose(all: Index[], similarities: Similarities): Map<number, Map<number, number>> {
  return selectClose(
    all.flatMap(({ passages }, source) =>
      passages.flatMap(({ text }, position) => {
        const similarity = similarities.get(text);
        return similarity === undefined ? [] : { source, position, similarity };
      }),
    ),
  );
}

/** The passages that best answer a query, best first. */
export function searchPassages(
  sources: Source[],
  text: string,
  limit: number,
  similarities?: Similarities,
): { found: FoundPassage[]; total: number; weights: Map<string, number> } {
  const all = sources.map(({ prose }) => buildIndex(prose));
  const query = readQuery(text);
  const matches = collectMatches(all, query, ({ passages }) => passages.length, readPostings);
  const close = similarities && findClose(all, similarities);
  for (const part of matches.sources) part.close = close?.get(part.source);
  const ranking = new Ranking(matches, query);
  const { best, total } = ranking.best(Math.max(limit, CANDIDATES));
  const ofChapter = chapterScores(all, query);
  const bestFirst = (a: FoundPassage, b: FoundPassage): number => b.score - a.score;
  const found = best
    .flatMap(({ source, position, score }): FoundPassage | [] => {
      const [passage, origin] = [all[source]?.passages[position], sources[source]];
      return passage && origin ? { ...passage, ...origin, score: score + (ofChapter.get(source) ?? 0) } : [];
    })
    .sort(bestFirst);
  for (const passage of found.slice(0, CLOSE_READS)) passage.score *= pairs(tokenize(passage.text), query);
  const shown = found.sort(bestFirst).slice(0, limit);
  if (close)
    for (const passage of shown)
      passage.isByMeaning = !tokenize(passage.text).some((term) => query.terms.includes(term));
  return { found: shown, total, weights: ranking.termWeights };
}
