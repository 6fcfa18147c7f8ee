import type { StoredEntry } from "../journal/database.ts";
import { byClock, compareText } from "../journal/entry.ts";
import type { Stream } from "../journal/stream.ts";
import type { Reader, StreamShelves } from "../journal/transaction.ts";
import { queryTermsOf } from "../text/terms.ts";
import { type Matches, rank } from "./rank.ts";

/** Postings are fetched whole, so a long query is bounded by its terms. */
const MAX_QUERY_TERMS = 64;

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

/** Of a long query's terms, the longer are rarer, and so say more. */
export function termsToSearch(query: string): string[] {
  return queryTermsOf(query)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_QUERY_TERMS);
}

async function matchesOf(reader: Reader, corpus: StreamShelves[], query: string[]): Promise<Matches<Stream>> {
  const shelves = corpus.flatMap((part) => part.shelves.filter((shelf) => shelf.documents > 0));
  const streamOf = new Map(corpus.flatMap(({ stream, shelves }) => shelves.map((shelf) => [shelf.num, stream])));
  const terms: Matches<Stream>["terms"] = new Map(query.map((term) => [term, []]));
  for (const { shelf, term, ...postings } of await reader.postings(shelves, [...terms.keys()])) {
    const source = streamOf.get(shelf);
    if (source) terms.get(term)?.push({ source, ...postings });
  }
  const documents = shelves.reduce((sum, shelf) => sum + shelf.documents, 0);
  return { documents, averageLength: shelves.reduce((sum, shelf) => sum + shelf.terms, 0) / documents, terms };
}

/** The entries on some shelves that best answer a query's terms, best first. */
export async function search(reader: Reader, corpus: StreamShelves[], query: string[], limit: number): Promise<Found> {
  const { best, total, weights } = rank(await matchesOf(reader, corpus, query), limit);
  const hits: Hit[] = [];
  for (const stream of new Set(best.map(({ source }) => source))) {
    const scores = new Map(best.filter(({ source }) => source === stream).map((hit) => [hit.position, hit.score]));
    for (const entry of await stream.at([...scores.keys()]))
      hits.push({ stream, entry, score: scores.get(entry.position) ?? 0 });
  }
  hits.sort((a, b) => b.score - a.score || compareText(b.entry.at, a.entry.at) || byClock(b.entry, a.entry));
  return { hits, total, weights };
}
