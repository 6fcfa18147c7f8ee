import { readNewest, readStamps, type Stamp } from "../storage/index/dates.ts";
import { byClock, compareText } from "../storage/log/entry.ts";
import type { Stream } from "../storage/log/stream.ts";
import type { Reader } from "../storage/log/transaction.ts";
import { projectEntry } from "../storage/projections/projection.ts";
import type { Ranked } from "./accumulator.ts";
import { OPENING_TERMS } from "./analyse.ts";
import { groupPositions, type Hit, HitReader, type SourcedHit } from "./hit-reader.ts";
import { type CorpusPart, holdsNotes, listSources, readMatches, type Source } from "./matches.ts";
import type { Query } from "./query.ts";
import { pairs, Ranking } from "./rank.ts";
import { feedback } from "./signals/feedback.ts";
import { age } from "./signals/notes.ts";
import { WEIGHTS, type Weights } from "./weights.ts";

export type { Hit };

/*
 * The index gives the best by words and files, exactly. Some of those are then dated, and the best after that are read
 * for pairs. Both steps only add, and take as many whatever the limit, so pages never overlap.
 */
const DATED = 64;
const CLOSE_READS = { turns: 100, notes: 20 };
const FEEDBACK_HITS = 3;

/** A hit as its job shows it: the text to take a passage from, and where that stands. */
export interface DescribedHit {
  text: string;
  fields: Record<string, unknown>;
}

export interface Found<Each extends Hit = Hit> {
  hits: Each[];
  total: number;
  /** How telling each term is that was found: the query's own, and those to which it was widened. */
  weights: Map<string, number>;
}

const isCounted = ({ role }: Source): boolean => role !== "former";

/** One query's matches, read once, of which any part can then be ranked. */
export class Search {
  readonly ranking: Ranking<Source>;
  readonly #sources: Source[];
  readonly #query: Query;
  readonly #weights: Weights;
  readonly #hitReader = new HitReader();
  #newest: string | undefined;

  private constructor(sources: Source[], ranking: Ranking<Source>, query: Query, weights: Weights) {
    this.#sources = sources;
    this.ranking = ranking;
    this.#query = query;
    this.#weights = weights;
  }

  static async open(reader: Reader, corpus: CorpusPart[], query: Query, weights = WEIGHTS): Promise<Search> {
    const sources = listSources(corpus);
    const ranking = new Ranking(await readMatches(reader, sources, query, weights), query, weights);
    const opened = new Search(sources, ranking, query, weights);
    // Guesses at a meaning are too weak to build on.
    const isGuessed = query.meaning !== undefined && ranking.termWeights.size === 0;
    if (weights.feedback > 0 && query.isWidened && !isGuessed && sources.some(({ role }) => role === "turns"))
      await feedback(reader.index, await opened.#readOpenings(), ranking, weights.feedback);
    return opened;
  }

  /** Best first. */
  async best(limit: number, isWanted = isCounted): Promise<Found<SourcedHit>> {
    const wanted = this.#sources.filter(isWanted);
    const hasPairs = this.#query.followers.size > 0 && this.#weights.pairs > 0;
    const closeReads = CLOSE_READS[hasPairs && wanted.some(({ role }) => role === "turns") ? "turns" : "notes"];
    const dated = this.#weights.age > 0 && wanted.some(holdsNotes) ? DATED : 0;
    const { best, total } = this.ranking.best(Math.max(limit, closeReads, dated), isWanted);
    const ranked = [...(await this.#favourRecent(best.slice(0, dated))), ...best.slice(dated)];
    const hits = await this.#hitReader.load(ranked.slice(0, Math.max(limit, closeReads)));
    if (this.#query.meaning)
      for (const hit of hits) hit.isByMeaning = this.ranking.isByMeaning(hit.source, hit.entry.position);
    const head = hits.slice(0, closeReads);
    if (hasPairs) for (const hit of head) hit.score *= pairs(this.#hitReader.tokenize(hit), this.#query, this.#weights);
    head.sort((a, b) => b.score - a.score || compareText(b.entry.at, a.entry.at) || byClock(b.entry, a.entry));
    return { hits: [...head, ...hits.slice(closeReads)].slice(0, limit), total, weights: this.ranking.termWeights };
  }

  /** Whether a note is among the matches by its own words, files or meaning. */
  holdsAnyTerm({ stream, entry }: Hit): boolean {
    if (this.ranking.isClose((source) => source.stream === stream, entry.position)) return true;
    const { rules } = stream.scope;
    const { occurrences } = rules.analyse(projectEntry(entry, rules.projectors));
    return [...this.ranking.termWeights.keys(), ...this.#query.fileTerms].some((term) => occurrences.has(term));
  }

  async #favourRecent(ranked: Ranked<Source>[]): Promise<Ranked<Source>[]> {
    const notes = ranked.filter(({ source }) => holdsNotes(source));
    if (notes.length === 0) return ranked;
    const stamps = new Map<Stream, Map<number, Stamp>>();
    for (const [stream, positions] of groupPositions(notes))
      stamps.set(stream, await readStamps(stream.scope, positions));
    this.#newest ??= await this.#readNewest();
    const [newest, highest] = [Date.parse(this.#newest), ranked[0]?.score ?? 1];
    for (const note of notes) {
      const stamp = stamps.get(note.source.stream)?.get(note.position);
      if (stamp) note.score *= age(stamp, newest, note.score / highest, this.#weights.age);
    }
    return ranked.sort((a, b) => b.score - a.score);
  }

  /** Ages are counted from the newest note, so that a project which was left for a year ranks as it did. */
  async #readNewest(): Promise<string> {
    const notes = this.#sources.filter((source) => holdsNotes(source) && source.role === "current");
    const partitions = notes.flatMap((source) => source.partitions);
    return notes[0] ? readNewest(notes[0].stream.scope, partitions) : "";
  }

  async #readOpenings(): Promise<Map<Source, string[]>> {
    const openings = new Map<Source, string[]>();
    for (const hit of (await this.best(FEEDBACK_HITS)).hits) {
      if (hit.source.role !== "turns") continue;
      const terms = [...new Set(this.#hitReader.tokenize(hit).slice(0, OPENING_TERMS))];
      const others = terms.filter((term) => !this.#query.terms.includes(term));
      openings.set(hit.source, [...(openings.get(hit.source) ?? []), ...others]);
    }
    return openings;
  }
}

/** The entries in some partitions that best answer a query, best first. */
export async function search(
  reader: Reader,
  corpus: CorpusPart[],
  query: Query,
  limit: number,
  weights: Weights = WEIGHTS,
): Promise<Found> {
  return (await Search.open(reader, corpus, query, weights)).best(limit);
}
