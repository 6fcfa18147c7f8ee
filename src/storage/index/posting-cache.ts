import { LRUCache } from "lru-cache";
import type { Transaction } from "../db/database.ts";
import type { Scope } from "../log/scope.ts";
import type { Partition, StreamState } from "../log/stream-state.ts";
import { type BlockChanges, followChanges } from "./block-changes.ts";
import { countPostings, findBlock, locateBlock, type PostingList, type Run, unpackPostings } from "./posting-format.ts";
import { listBlocks, locateSegment, readRuns } from "./postings.ts";

const MAX_BYTES = 64 * 1024 * 1024;
/** What a list takes in memory, with what ranking keeps beside it. */
const BYTES = { list: 300, block: 1000, posting: 12 };

/** Some partitions of one stream, which are searched as one. */
export interface PartitionGroup {
  stream: { scope: Scope };
  partitions: Partition[];
}

/** One term's postings in one group, as they stood at one position of the stream. */
interface Snapshot {
  lineage: BlockChanges["lineage"];
  position: number;
  list: PostingList;
}

/** A snapshot that lacks some blocks, or holds them as they were at another time. */
interface Gap {
  snapshot: Snapshot;
  partitions: Partition[];
  term: string;
  blocks: number[];
}

/** The blocks in which a snapshot may differ from what a transaction sees. Undefined if the record cannot tell. */
function findOutdated(snapshot: Snapshot | undefined, changes: BlockChanges, seen: number): number[] | undefined {
  if (snapshot?.lineage !== changes.lineage || snapshot.position > changes.position) return undefined;
  if (snapshot.position === seen) return [];
  const agreed = Math.min(snapshot.position, seen);
  return [...changes.changedBy].flatMap(([block, by]) => (by > agreed ? block : []));
}

async function fillGaps(tx: Transaction, gaps: Gap[]): Promise<void> {
  const segments = new Set<number>();
  for (const { partitions, blocks } of gaps) {
    for (const { num } of partitions) for (const block of blocks) segments.add(locateSegment(num, block));
  }
  const found = new Map<string, Run[]>();
  for (const run of await readRuns(tx, [...segments], [...new Set(gaps.map(({ term }) => term))])) {
    const key = `${run.partition} ${run.term}`;
    found.get(key)?.push(run) ?? found.set(key, [run]);
  }
  for (const { snapshot, partitions, term, blocks } of gaps) {
    const fresh = new Map(blocks.map((block): [number, Run[]] => [block, []]));
    for (const { num } of partitions) {
      for (const run of found.get(`${num} ${term}`) ?? []) fresh.get(locateBlock(run.first))?.push(run);
    }
    snapshot.list = [
      ...snapshot.list.filter((postings) => !fresh.has(findBlock(postings))),
      ...[...fresh.values()].filter((runs) => runs.length > 0).map(unpackPostings),
    ].sort((a, b) => findBlock(a) - findBlock(b));
  }
}

/**
 * The postings of the terms that were searched last. Reading a common word's rows is most of a search in a large
 * store, and a write changes few of them. What is kept is never altered, so transactions of any age can share it.
 */
export class PostingCache {
  readonly #changes = new Map<number, BlockChanges>();
  readonly #followed = new WeakMap<StreamState, { position: number; changes: Promise<BlockChanges> }>();
  readonly #snapshots = new LRUCache<string, Snapshot>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ list }) => BYTES.list + BYTES.block * list.length + BYTES.posting * countPostings(list),
  });

  /** For each group, the list of each term that it holds. */
  async read(tx: Transaction, groups: PartitionGroup[], terms: string[]): Promise<Map<string, PostingList>[]> {
    const gaps: Record<"missing" | "outdated", Gap[]> = { missing: [], outdated: [] };
    const found = await Promise.all(groups.map((group) => this.#lookUp(group, terms, gaps)));
    // Apart, since each statement reads every one of its terms in every one of its segments.
    await Promise.all([fillGaps(tx, gaps.missing), fillGaps(tx, gaps.outdated)]);
    return found.map(
      (snapshots) => new Map(snapshots.flatMap(([term, { list }]) => (list.length > 0 ? [[term, list]] : []))),
    );
  }

  /** A group's snapshots as far as they are cached. What they lack is added to `gaps`. */
  async #lookUp(
    { stream: { scope }, partitions }: PartitionGroup,
    terms: string[],
    gaps: Record<"missing" | "outdated", Gap[]>,
  ): Promise<[string, Snapshot][]> {
    if (partitions.length === 0) return [];
    const changes = await this.#follow(scope);
    const { position, outdatedUpTo } = scope.stream;
    const group = partitions.map(({ num }) => num).join();
    return terms.map((term) => {
      const key = `${group} ${term}`;
      const cached = this.#snapshots.get(key);
      const blocks = findOutdated(cached, changes, position);
      const snapshot = { lineage: changes.lineage, position, list: (blocks && cached?.list) || [] };
      if (!blocks) gaps.missing.push({ snapshot, partitions, term, blocks: listBlocks(partitions) });
      else if (blocks.length > 0) gaps.outdated.push({ snapshot, partitions, term, blocks });
      // A rebuild changes postings without a trace in the log.
      const isWorthKeeping = outdatedUpTo === 0 && (!blocks || (cached?.position ?? 0) < position);
      if (isWorthKeeping) scope.tx.onCommit(() => this.#snapshots.set(key, snapshot));
      return [term, snapshot];
    });
  }

  /** A transaction that searches a stream several times follows its log once. */
  #follow(scope: Scope): Promise<BlockChanges> {
    const { position } = scope.stream;
    const known = this.#followed.get(scope.stream);
    const followed = known?.position === position ? known : { position, changes: this.#followAfresh(scope) };
    this.#followed.set(scope.stream, followed);
    return followed.changes;
  }

  async #followAfresh(scope: Scope): Promise<BlockChanges> {
    const { num } = scope.stream;
    const changes = await followChanges({ ...scope, overlay: undefined }, this.#changes.get(num));
    scope.tx.onCommit(() => {
      const known = this.#changes.get(num);
      const isOutdone =
        known?.lineage.viewRevision === changes.lineage.viewRevision && known.position >= changes.position;
      if (!isOutdone) this.#changes.set(num, changes);
    });
    return changes;
  }
}
