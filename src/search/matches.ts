import { type Filter, selectFromLog, selectHeads } from "../storage/index/dates.ts";
import { countPostings, type PostingList } from "../storage/index/posting-format.ts";
import type { Partition } from "../storage/log/stream-state.ts";
import type { Reader, StreamPartitions } from "../storage/log/transaction.ts";
import { HISTORY, TURNS } from "../storage/projections/projection.ts";
import { speakerTerm } from "./analyse.ts";
import type { Query } from "./query.ts";
import type { Matches, SourceMatches } from "./rank.ts";
import { selectClose } from "./signals/closeness.ts";
import { widening } from "./signals/widening.ts";
import type { Weights } from "./weights.ts";

/** What is searched of one stream. */
export interface CorpusPart extends StreamPartitions {
  /** What no longer holds but may lead to something that does. It is ranked apart, and counts in no total. */
  former?: Partition[];
}

/** Some partitions of one stream that are ranked alike. `current` is all that has no other role. */
export interface Source extends StreamPartitions {
  role: "turns" | "current" | "history" | "former";
}

type TermLists = Map<string, PostingList>;

export const holdsNotes = ({ stream }: Source): boolean => stream.type === "project";

function splitSources({ stream, partitions, former = [] }: CorpusPart): Source[] {
  const sources: Source[] = [
    { stream, role: "turns", partitions: partitions.filter(({ name }) => name === TURNS) },
    { stream, role: "current", partitions: partitions.filter(({ name }) => name !== TURNS && name !== HISTORY) },
    { stream, role: "history", partitions: partitions.filter(({ name }) => name === HISTORY) },
    { stream, role: "former", partitions: former },
  ];
  for (const source of sources)
    if (source.role !== "turns") source.partitions = source.partitions.filter(({ documents }) => documents > 0);
  return sources.filter((source) => source.partitions.length > 0);
}

/** Undefined if all may be found. Only history mixes kinds: the caller has chosen the other partitions by theirs. */
function readAdmitted(source: Source, filter: Filter): Promise<Int32Array> | undefined {
  const { stream, role, partitions } = source;
  const { since, before, kinds } = filter;
  if (role === "history" && kinds) return selectFromLog(stream.scope, filter);
  if (role === "former" || !(since || before)) return undefined;
  return role === "current" && holdsNotes(source)
    ? selectHeads(stream.scope, partitions, filter)
    : selectFromLog(stream.scope, { since, before });
}

/** Adds the postings of the terms that the query's scarce words may stand for, and answers which those are. */
async function readVariants(
  { index }: Reader,
  sources: Source[],
  terms: string[],
  found: TermLists[],
): Promise<Map<string, string[]>> {
  const count = (term: string): number => found.reduce((sum, lists) => sum + countPostings(lists.get(term) ?? []), 0);
  const partitions = sources.flatMap((source) => source.partitions);
  const variants = await widening(index, partitions, new Map(terms.map((term) => [term, count(term)])));
  if (variants.size === 0) return variants;
  const more = await index.readPostings(sources, [...new Set([...variants.values()].flat())]);
  for (const [at, lists] of more.entries()) for (const [term, list] of lists) found[at]?.set(term, list);
  return variants;
}

export const listSources = (corpus: CorpusPart[]): Source[] => corpus.flatMap(splitSources);

/** Reads all that ranking needs for a query. */
export async function readMatches(
  reader: Reader,
  all: Source[],
  query: Query,
  weights: Weights,
): Promise<Matches<Source>> {
  const { index } = reader;
  const only = (isWanted: (source: Source) => boolean, terms: string[]): Promise<TermLists[]> | TermLists[] =>
    terms.length > 0 && all.some(isWanted)
      ? index.readPostings(
          all.map((source) => (isWanted(source) ? source : { ...source, partitions: [] })),
          terms,
        )
      : [];
  const postings = await index.readPostings(all, query.terms);
  const cited = await only(holdsNotes, weights.files > 0 ? query.fileTerms : []);
  const named = await only(({ role }) => role === "turns", query.terms.map(speakerTerm));
  const isName = (term: string): boolean => named.some((lists) => lists.has(speakerTerm(term)));
  const words = query.isWidened && weights.widening > 0 ? query.terms.filter((term) => !isName(term)) : [];
  const variants = words.length > 0 ? await readVariants(reader, all, words, postings) : undefined;

  const counted = all.filter(({ role }) => role !== "former");
  const close = selectClose((await query.meaning?.findNearest(reader, counted)) ?? []);

  const matches = (at: number): boolean => Boolean(postings[at]?.size || named[at]?.size || query.dates.length);
  const outlines = await index.readOutlines(
    all.flatMap((source, at) =>
      source.role === "turns" && (matches(at) || close.has(source)) ? source.partitions : [],
    ),
  );
  const sources: SourceMatches<Source>[] = [];
  for (const [at, source] of all.entries()) {
    const [terms = new Map(), files, outline] = [
      postings[at],
      cited[at],
      outlines.get(source.partitions[0]?.num ?? -1),
    ];
    if (terms.size === 0 && !files?.size && !outline && !close.has(source)) continue;
    const speakers: TermLists = new Map();
    for (const term of named[at]?.size ? query.terms : []) {
      const spoken = named[at]?.get(speakerTerm(term));
      if (spoken) speakers.set(term, spoken);
    }
    sources.push({
      source,
      size: Math.max(...source.partitions.map(({ highestPosition }) => highestPosition)) + 1,
      terms,
      close: close.get(source),
      conversation: outline && { outline, speakers },
      notes: holdsNotes(source) ? { files: files ?? new Map() } : undefined,
      admitted: await readAdmitted(source, query.filter),
      isFormer: source.role === "former",
    });
  }
  const partitions = (counted.length > 0 ? counted : all).flatMap((source) => source.partitions);
  const documents = partitions.reduce((sum, partition) => sum + partition.documents, 0);
  const averageLength = partitions.reduce((sum, partition) => sum + partition.terms, 0) / documents;
  return { documents, averageLength, sources, variants };
}
