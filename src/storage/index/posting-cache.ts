import { LRUCache } from "lru-cache";
import type { Transaction } from "../db/database.ts";
import type { Scope } from "../log/scope.ts";
import type { Partition } from "../log/stream-state.ts";
import { type BlockChanges, followChanges } from "./block-changes.ts";
import { NO_POSTINGS, type Run, replaceBlocks, type StoredPostings, unpackPostings } from "./posting-format.ts";
import { listBlocks, locateSegment, readRuns } from "./postings.ts";

const MAX_BYTES = 48 * 1024 * 1024;
const BYTES_PER_POSTING = 9;
const BYTES_PER_LIST = 1000;

export interface ScopedPartition {
  scope: Scope;
  partition: Partition;
}

/** One term's postings in one partition, as they stood at one position of the stream. */
interface List {
  lineage: BlockChanges["lineage"];
  position: number;
  postings: StoredPostings;
}

/** A list that lacks some blocks, or holds them as they were at another time. */
interface Gap {
  list: List;
  partition: number;
  term: string;
  blocks: number[];
}

const toKey = (partition: number, term: string): string => `${partition} ${term}`;

/** The blocks in which a list may differ from what a transaction sees. Undefined if the record cannot tell. */
function findOutdated(
  list: List | undefined,
  { lineage, position, changedBy }: BlockChanges,
  seen: number,
): number[] | undefined {
  if (list?.lineage !== lineage || list.position > position) return undefined;
  if (list.position === seen) return [];
  const agreed = Math.min(list.position, seen);
  return [...changedBy].flatMap(([block, by]) => (by > agreed ? block : [])).sort((a, b) => a - b);
}

async function fillGaps(tx: Transaction, gaps: Gap[]): Promise<void> {
  const segments = new Set<number>();
  for (const { partition, blocks } of gaps) for (const block of blocks) segments.add(locateSegment(partition, block));
  const found = new Map<string, Run[]>();
  for (const run of await readRuns(tx, [...segments], [...new Set(gaps.map(({ term }) => term))])) {
    const key = toKey(run.partition, run.term);
    found.get(key)?.push(run) ?? found.set(key, [run]);
  }
  for (const { list, partition, term, blocks } of gaps) {
    list.postings = replaceBlocks(list.postings, blocks, unpackPostings(found.get(toKey(partition, term)) ?? []));
  }
}

/**
 * The postings of the terms that were searched last. Reading a common word's rows is most of a search in a large
 * store, and a write changes few of them. A kept list is never altered, so transactions of any age can share it.
 */
export class PostingCache {
  readonly #changes = new Map<number, BlockChanges>();
  readonly #lists = new LRUCache<string, List>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ postings }) => BYTES_PER_LIST + BYTES_PER_POSTING * postings.positions.length,
  });

  /** Answers a function that gives one term's postings in one of the partitions. */
  async read(
    tx: Transaction,
    partitions: ScopedPartition[],
    terms: string[],
  ): Promise<(partition: Partition, term: string) => StoredPostings> {
    const lists = new Map<string, List>();
    const keep: string[] = [];
    const [missing, outdated]: [Gap[], Gap[]] = [[], []];
    const records = new Map<number, BlockChanges>();
    for (const { scope, partition } of partitions) {
      const { num, position, outdatedUpTo } = scope.stream;
      const changes = records.get(num) ?? (await this.#follow(scope));
      records.set(num, changes);
      for (const term of terms) {
        const key = toKey(partition.num, term);
        const cached = this.#lists.get(key);
        const blocks = findOutdated(cached, changes, position);
        const list = { lineage: changes.lineage, position, postings: (blocks && cached?.postings) || NO_POSTINGS };
        lists.set(key, list);
        if (!blocks) missing.push({ list, partition: partition.num, term, blocks: listBlocks(partition) });
        else if (blocks.length > 0) outdated.push({ list, partition: partition.num, term, blocks });
        // A rebuild changes postings without a trace in the log.
        if (outdatedUpTo === 0 && (!blocks || (cached?.position ?? 0) < position)) keep.push(key);
      }
    }
    // Apart, since each statement reads every one of its terms in every one of its segments.
    await Promise.all([fillGaps(tx, missing), fillGaps(tx, outdated)]);
    tx.onCommit(() => {
      for (const key of keep) this.#lists.set(key, lists.get(key));
    });
    return ({ num }, term) => lists.get(toKey(num, term))?.postings ?? NO_POSTINGS;
  }

  async #follow(scope: Scope): Promise<BlockChanges> {
    const { num } = scope.stream;
    const changes = await followChanges(scope, this.#changes.get(num));
    scope.tx.onCommit(() => {
      const known = this.#changes.get(num);
      const isOutdone =
        known?.lineage.viewRevision === changes.lineage.viewRevision && known.position >= changes.position;
      if (!isOutdone) this.#changes.set(num, changes);
    });
    return changes;
  }
}
