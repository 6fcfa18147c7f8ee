import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";
import { listStored } from "../log/overlay.ts";
import type { Partition } from "../log/stream-state.ts";
import { listOverlaidTerms, overlayPostings } from "./overlay.ts";
import type { PartitionGroup, PostingCache } from "./posting-cache.ts";
import { OUTLINE, type Outline, type PostingList, type Run, unpackOutline } from "./posting-format.ts";
import { countDocuments, listBlocks, listTerms, locateSegment, readRuns } from "./postings.ts";

const listSegments = (partitions: Partition[]): number[] =>
  listStored(partitions).flatMap((partition) =>
    listBlocks([partition]).map((block) => locateSegment(partition.num, block)),
  );

/** Reads the search index, inside one transaction. */
export class IndexReader {
  readonly #tx: Transaction;
  readonly #cache: PostingCache;

  constructor(tx: Transaction, cache: PostingCache) {
    this.#tx = tx;
    this.#cache = cache;
  }

  /** For each group, the list of each term that it holds. */
  async readPostings(groups: PartitionGroup[], terms: string[]): Promise<Map<string, PostingList>[]> {
    const stored = groups.map(({ stream, partitions }) => ({ stream, partitions: listStored(partitions) }));
    return (await this.#cache.read(this.#tx, stored, terms)).map((lists, index) => {
      const { stream, partitions = [] } = groups[index] ?? {};
      return stream?.scope.overlay ? overlayPostings(stream.scope.overlay, partitions, terms, lists) : lists;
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

  /** The terms that begin with a text. */
  async listTerms(partitions: Partition[], start: string): Promise<string[]> {
    const overlaid = listOverlaidTerms(partitions).filter((term) => term.startsWith(start));
    return [...new Set([...(await listTerms(this.#tx, listSegments(partitions), start)), ...overlaid])];
  }

  /** As `listTerms`, for a start that many terms have. */
  async listTermsOfLength(partitions: Partition[], start: string, least: number, most: number): Promise<string[]> {
    const stored = await listTerms(
      this.#tx,
      listSegments(partitions),
      start,
      sql`and length(term) between ${least} and ${most}`,
    );
    const fits = (term: string): boolean => term.startsWith(start) && term.length >= least && term.length <= most;
    return [...new Set([...stored, ...listOverlaidTerms(partitions).filter(fits)])];
  }

  /** How many documents hold each term. */
  async countDocuments(partitions: Partition[], terms: string[]): Promise<Map<string, number>> {
    const counts = await countDocuments(this.#tx, listSegments(partitions), terms);
    const wanted = new Set(terms);
    for (const term of listOverlaidTerms(partitions))
      if (wanted.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
    return counts;
  }
}
