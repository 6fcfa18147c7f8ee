import type { PostingList } from "../storage/index/posting-format.ts";
import { byClock, compareText, type StoredEntry } from "../storage/log/entry.ts";
import type { Stream } from "../storage/log/stream.ts";
import type { Partition } from "../storage/log/stream-state.ts";
import type { Reader, StreamPartitions } from "../storage/log/transaction.ts";
import { TURNS } from "../storage/projections/projection.ts";
import type { Ranked } from "./accumulator.ts";
import { OPENING_TERMS, speakerTerm } from "./analyse.ts";
import { rarity } from "./bm25.ts";
import type { Query } from "./query.ts";
import { type Matches, pairs, Ranking } from "./rank.ts";
import { tokenize } from "./terms.ts";
import { WEIGHTS, type Weights } from "./weights.ts";

/** How many of the best are read for pairs. It is the same for any limit, so that pages never overlap. */
const CLOSE_READS = { turns: 100, notes: 20 };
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

/** A thread's turns, or all else that is searched of one stream. */
interface Source {
  stream: Stream;
  partitions: Partition[];
  turns: Partition | undefined;
}

interface ReadHit extends Hit {
  source: Source;
}

function splitSources({ stream, partitions }: StreamPartitions): Source[] {
  const turns = partitions.find(({ name }) => name === TURNS);
  const others = partitions.filter((partition) => partition !== turns && partition.documents > 0);
  return [...(turns ? [{ stream, partitions: [turns], turns }] : []), { stream, partitions: others, turns: undefined }];
}

async function readMatches({ index }: Reader, corpus: StreamPartitions[], query: Query): Promise<Matches<Source>> {
  const all = corpus.flatMap(splitSources);
  const postings = await index.readPostings(all, query.terms);
  const named = await index.readPostings(
    all.map((source) => (source.turns ? source : { ...source, partitions: [] })),
    query.terms.map(speakerTerm),
  );
  const matches = (at: number): boolean => Boolean(postings[at]?.size || named[at]?.size || query.dates.length);
  const outlines = await index.readOutlines(all.flatMap(({ turns }, at) => (turns && matches(at) ? turns : [])));
  const sources = all.flatMap((source, at) => {
    const [terms = new Map(), outline] = [postings[at], source.turns && outlines.get(source.turns.num)];
    if (terms.size === 0 && !outline) return [];
    const speakers = new Map<string, PostingList>();
    for (const term of query.terms) {
      const spoken = named[at]?.get(speakerTerm(term));
      if (spoken) speakers.set(term, spoken);
    }
    const size = Math.max(...source.partitions.map(({ highestPosition }) => highestPosition)) + 1;
    return { source, size, terms, conversation: outline && { outline, speakers } };
  });
  const partitions = all.flatMap((source) => source.partitions);
  const documents = partitions.reduce((sum, partition) => sum + partition.documents, 0);
  return {
    documents,
    averageLength: partitions.reduce((sum, partition) => sum + partition.terms, 0) / documents,
    sources,
  };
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

  tokenize({ stream, entry }: Hit): string[] {
    const terms = this.#terms.get(entry) ?? tokenize(stream.extractText(entry).slice(0, CLOSE_READ_CHARS));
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
    const partition = source.turns;
    if (!partition) continue;
    const frequencies = await index.countDocuments([partition], [...terms, ...terms.map(speakerTerm)]);
    const worth = new Map<string, number>();
    for (const term of terms) {
      const withTerm = frequencies.get(term) ?? 0;
      if (withTerm > 1 && !frequencies.has(speakerTerm(term)))
        worth.set(term, (worth.get(term) ?? 0) + rarity(partition.documents, withTerm));
    }
    const telling = [...worth]
      .sort((a, b) => b[1] - a[1])
      .slice(0, FEEDBACK_TERMS)
      .map(([term]) => term);
    const [found] = await index.readPostings([source], telling);
    for (const list of found?.values() ?? []) ranking.suggest(source, list, weight);
  }
}

/** The entries in some partitions that best answer a query, best first. */
export async function search(
  reader: Reader,
  corpus: StreamPartitions[],
  query: Query,
  limit: number,
  weights: Weights = WEIGHTS,
): Promise<Found> {
  const ranking = new Ranking(await readMatches(reader, corpus, query), query, weights);
  const reading = new Reading();
  const hasTurns = corpus.some(({ partitions }) => partitions.some(({ name }) => name === TURNS));
  const closeReads = query.followers.size === 0 ? 0 : CLOSE_READS[hasTurns ? "turns" : "notes"];
  const bestHits = async (count: number): Promise<{ hits: ReadHit[]; total: number }> => {
    const { best, total } = ranking.best(Math.max(count, closeReads));
    const hits = await reading.load(best);
    for (const hit of hits.slice(0, closeReads)) hit.score *= pairs(reading.tokenize(hit), query, weights);
    hits.sort((a, b) => b.score - a.score || compareText(b.entry.at, a.entry.at) || byClock(b.entry, a.entry));
    return { hits: hits.slice(0, count), total };
  };

  if (hasTurns && weights.feedback > 0 && query.terms.length <= FEEDBACK_QUERY_TERMS) {
    const openings = new Map<Source, string[]>();
    for (const hit of (await bestHits(FEEDBACK_HITS)).hits.filter(({ source }) => source.turns)) {
      const terms = [...new Set(reading.tokenize(hit).slice(0, OPENING_TERMS))];
      const others = terms.filter((term) => !query.terms.includes(term));
      openings.set(hit.source, [...(openings.get(hit.source) ?? []), ...others]);
    }
    await feedback(reader, openings, ranking, weights.feedback);
  }
  return { ...(await bestHits(limit)), weights: ranking.termWeights };
}
