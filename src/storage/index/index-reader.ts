import type { Transaction } from "../db/database.ts";
import type { Partition } from "../log/stream-state.ts";
import type { PostingCache, ScopedPartition } from "./posting-cache.ts";
import { OUTLINE, type Outline, type Postings, type Run, unpackOutline } from "./posting-format.ts";
import { countDocuments, listBlocks, locateSegment, readRuns } from "./postings.ts";

/** Some partitions of one stream. */
export interface PartitionGroup {
  stream: { scope: ScopedPartition["scope"] };
  partitions: Partition[];
}

const listSegments = (partitions: Partition[]): number[] =>
  partitions.flatMap((partition) => listBlocks(partition).map((block) => locateSegment(partition.num, block)));

/** Reads the search index, inside one transaction. */
export class IndexReader {
  readonly #tx: Transaction;
  readonly #cache: PostingCache;

  constructor(tx: Transaction, cache: PostingCache) {
    this.#tx = tx;
    this.#cache = cache;
  }

  /** For each group, the terms that it holds, with a list from each partition that has them. */
  async readPostings(groups: PartitionGroup[], terms: string[]): Promise<Map<string, Postings[]>[]> {
    const scoped = groups.flatMap(({ stream: { scope }, partitions }) =>
      partitions.map((partition) => ({ scope, partition })),
    );
    const find = await this.#cache.read(this.#tx, scoped, terms);
    return groups.map(({ partitions }) => {
      const found = new Map<string, Postings[]>();
      for (const term of terms) {
        const lists = partitions
          .map((partition) => find(partition, term))
          .filter(({ positions }) => positions.length > 0);
        if (lists.length > 0) found.set(term, lists);
      }
      return found;
    });
  }

  /** By partition, for those that hold turns. */
  async readOutlines(partitions: Partition[]): Promise<Map<number, Outline>> {
    const found = new Map<number, Run[]>();
    for (const run of await readRuns(this.#tx, listSegments(partitions), [OUTLINE])) {
      found.get(run.partition)?.push(run) ?? found.set(run.partition, [run]);
    }
    return new Map([...found].map(([partition, runs]) => [partition, unpackOutline(runs)]));
  }

  /** How many documents hold each term. */
  countDocuments(partitions: Partition[], terms: string[]): Promise<Map<string, number>> {
    return countDocuments(this.#tx, listSegments(partitions), terms);
  }
}
