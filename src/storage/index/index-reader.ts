import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";
import type { Partition } from "../log/stream-state.ts";
import type { PartitionGroup, PostingCache } from "./posting-cache.ts";
import { OUTLINE, type Outline, type PostingList, type Run, unpackOutline } from "./posting-format.ts";
import { countDocuments, listBlocks, listTerms, locateSegment, readRuns } from "./postings.ts";

const listSegments = (partitions: Partition[]): number[] =>
  partitions.flatMap((partition) => listBlocks([partition]).map((block) => locateSegment(partition.num, block)));

/** Reads the search index, inside one transaction. */
export class IndexReader {
  readonly #tx: Transaction;
  readonly #cache: PostingCache;

  constructor(tx: Transaction, cache: PostingCache) {
    this.#tx = tx;
    this.#cache = cache;
  }

  /** For each group, the list of each term that it holds. */
  readPostings(groups: PartitionGroup[], terms: string[]): Promise<Map<string, PostingList>[]> {
    return this.#cache.read(this.#tx, groups, terms);
  }

  /** By partition, for those that hold turns. */
  async readOutlines(partitions: Partition[]): Promise<Map<number, Outline>> {
    const found = new Map<number, Run[]>();
    for (const run of await readRuns(this.#tx, listSegments(partitions), [OUTLINE])) {
      found.get(run.partition)?.push(run) ?? found.set(run.partition, [run]);
    }
    return new Map([...found].map(([partition, runs]) => [partition, unpackOutline(runs)]));
  }

  /** The terms that begin with a text. */
  listTerms(partitions: Partition[], start: string): Promise<string[]> {
    return listTerms(this.#tx, listSegments(partitions), start);
  }

  /** As `listTerms`, for a start that many terms have. */
  listTermsOfLength(partitions: Partition[], start: string, least: number, most: number): Promise<string[]> {
    return listTerms(this.#tx, listSegments(partitions), start, sql`and length(term) between ${least} and ${most}`);
  }

  /** How many documents hold each term. */
  countDocuments(partitions: Partition[], terms: string[]): Promise<Map<string, number>> {
    return countDocuments(this.#tx, listSegments(partitions), terms);
  }
}
