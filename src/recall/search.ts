import type { StoredEntry } from "../journal/database.ts";
import { byClock, compareText } from "../journal/entry.ts";
import { TURNS } from "../journal/filing.ts";
import { OPENING_TERMS, speakerTerm } from "../journal/indexing.ts";
import type { Postings } from "../journal/posting-format.ts";
import type { Shelf } from "../journal/shelving.ts";
import type { Stream } from "../journal/stream.ts";
import type { Reader, StreamShelves } from "../journal/transaction.ts";
import { termsOf } from "../text/terms.ts";
import type { Query } from "./query.ts";
import { type Matches, pairs, type Ranked, Ranking, rarity } from "./rank.ts";
import { WEIGHTS, type Weights } from "./weights.ts";

/** How many of the best are read for pairs. It is the same for any limit, so that pages never overlap. */
const CLOSE_READS = 100;
/** Past this, a text is read for pairs no further. */
const CLOSE_READ_CHARS = 4000;
const FEEDBACK_HITS = 3;
const FEEDBACK_TERMS = 8;
/** A longer query brings its own context. */
const FEEDBACK_QUERY_TERMS = 8;

export interface Hit {
  stream: Stream;
  entry: StoredEntry;
  score: number;
}

/** A hit as its job shows it: the text to take a passage from, and where that stands. */
export interface DescribedHit {
  text: string;
  fields: Record<string, unknown>;
}

export interface Found {
  hits: Hit[];
  total: number;
  weights: Map<string, number>;
}

interface Source {
  stream: Stream;
  shelf: Shelf;
}

interface ReadHit extends Hit {
  source: Source;
}

async function matchesOf({ index }: Reader, corpus: StreamShelves[], query: Query): Promise<Matches<Source>> {
  const all = corpus.flatMap(({ stream, shelves }) => shelves.map((shelf) => ({ stream, shelf })));
  const shelves = all.map(({ shelf }) => shelf).filter(({ documents }) => documents > 0);
  const turns = shelves.filter(({ name }) => name === TURNS);
  const postings = await index.postings(shelves, query.terms);
  const named = await index.postings(turns, query.terms.map(speakerTerm));
  const outlines = await index.outlines(
    turns.filter(({ num }) => postings.has(num) || named.has(num) || query.dates.length > 0),
  );
  const sources = all.flatMap((source) => {
    const { num, reach } = source.shelf;
    const [terms, outline] = [postings.get(num), outlines.get(num)];
    if (!terms && !outline) return [];
    const speakers = new Map<string, Postings>();
    for (const term of query.terms) {
      const spoken = named.get(num)?.get(speakerTerm(term));
      if (spoken) speakers.set(term, spoken);
    }
    return { source, size: reach + 1, terms: terms ?? new Map(), conversation: outline && { outline, speakers } };
  });
  const documents = shelves.reduce((sum, shelf) => sum + shelf.documents, 0);
  return { documents, averageLength: shelves.reduce((sum, shelf) => sum + shelf.terms, 0) / documents, sources };
}

/** Loads entries and splits their text, each once. */
class Reading {
  readonly #entries = new Map<Stream, Map<number, StoredEntry>>();
  readonly #terms = new Map<StoredEntry, string[]>();

  async load(ranked: Ranked<Source>[]): Promise<ReadHit[]> {
    const missing = new Map<Stream, number[]>();
    for (const {
      source: { stream },
      position,
    } of ranked) {
      if (!this.#entries.get(stream)?.has(position))
        missing.get(stream)?.push(position) ?? missing.set(stream, [position]);
    }
    for (const [stream, positions] of missing) {
      const known = this.#entries.get(stream) ?? new Map<number, StoredEntry>();
      for (const entry of await stream.at(positions)) known.set(entry.position, entry);
      this.#entries.set(stream, known);
    }
    return ranked.flatMap(({ source, position, score }) => {
      const entry = this.#entries.get(source.stream)?.get(position);
      return entry ? { source, stream: source.stream, entry, score } : [];
    });
  }

  termsOf({ stream, entry }: Hit): string[] {
    const terms = this.#terms.get(entry) ?? termsOf(stream.textOf(entry).slice(0, CLOSE_READ_CHARS));
    this.#terms.set(entry, terms);
    return terms;
  }
}

/** The best turns open with the conversation's own words for what was asked. Other turns that use them gain a little. */
async function feedback(
  { index }: Reader,
  openings: Map<Source, string[]>,
  ranking: Ranking<Source>,
  weight: number,
): Promise<void> {
  for (const [source, terms] of openings) {
    const { shelf } = source;
    const frequencies = await index.frequencies([shelf], [...terms, ...terms.map(speakerTerm)]);
    const worth = new Map<string, number>();
    for (const term of terms) {
      const withTerm = frequencies.get(term) ?? 0;
      if (withTerm > 1 && !frequencies.has(speakerTerm(term)))
        worth.set(term, (worth.get(term) ?? 0) + rarity(shelf.documents, withTerm));
    }
    const telling = [...worth]
      .sort((a, b) => b[1] - a[1])
      .slice(0, FEEDBACK_TERMS)
      .map(([term]) => term);
    const found = (await index.postings([shelf], telling)).get(shelf.num);
    for (const postings of telling.flatMap((term) => found?.get(term) ?? []))
      ranking.suggest([[source, postings]], weight);
  }
}

/** The entries on some shelves that best answer a query, best first. */
export async function search(
  reader: Reader,
  corpus: StreamShelves[],
  query: Query,
  limit: number,
  weights: Weights = WEIGHTS,
): Promise<Found> {
  const ranking = new Ranking(await matchesOf(reader, corpus, query), query, weights);
  const reading = new Reading();
  const closeReads = query.followers.size > 0 ? CLOSE_READS : 0;
  const bestHits = async (count: number): Promise<{ hits: ReadHit[]; total: number }> => {
    const { best, total } = ranking.best(Math.max(count, closeReads));
    const hits = await reading.load(best);
    for (const hit of hits.slice(0, closeReads)) hit.score *= pairs(reading.termsOf(hit), query, weights);
    hits.sort((a, b) => b.score - a.score || compareText(b.entry.at, a.entry.at) || byClock(b.entry, a.entry));
    return { hits: hits.slice(0, count), total };
  };

  const hasTurns = corpus.some(({ shelves }) => shelves.some(({ name }) => name === TURNS));
  if (hasTurns && weights.feedback > 0 && query.terms.length <= FEEDBACK_QUERY_TERMS) {
    const openings = new Map<Source, string[]>();
    for (const hit of (await bestHits(FEEDBACK_HITS)).hits.filter(({ source }) => source.shelf.name === TURNS)) {
      const terms = [...new Set(reading.termsOf(hit).slice(0, OPENING_TERMS))];
      const others = terms.filter((term) => !query.terms.includes(term));
      openings.set(hit.source, [...(openings.get(hit.source) ?? []), ...others]);
    }
    await feedback(reader, openings, ranking, weights.feedback);
  }
  return { ...(await bestHits(limit)), weights: ranking.termWeights };
}
