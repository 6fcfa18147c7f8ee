import { LRUCache } from "lru-cache";
import sql from "sql-template-tag";
import { limitTo } from "../db/database.ts";
import { compareText, type StoredEntry } from "../log/entry.ts";
import { selectLines } from "../log/entry-rows.ts";
import { readEntriesAt } from "../log/lookups.ts";
import { listMembers, listStored } from "../log/overlay.ts";
import type { Scope } from "../log/scope.ts";
import type { Member, Partition } from "../log/stream-state.ts";

const CACHED_CHARS = 4 * 1024 * 1024;
const CHARS_PER_ENTRY = 500;

export interface SortedEntry extends StoredEntry {
  /** Its sort key in the partition, which serves as a cursor. */
  sortKey: string;
}

export interface Page {
  limit: number;
  /** Only entries before this sort key. */
  before?: string | undefined;
  /** Only entries that carry this secondary key. */
  secondaryKey?: string | undefined;
  /** Reads from the other end: the first entries, earliest first. */
  isFromStart?: boolean;
}

/**
 * Heads that were read lately: every resume reads much the same ones. It never needs clearing. An entry changes only
 * by being erased, and is then no head; and a sort key, which ends in an id, tells it from one that was rolled back.
 */
export type HeadCache = LRUCache<string, SortedEntry>;

export const createHeadCache = (): HeadCache =>
  new LRUCache({ maxSize: CACHED_CHARS, sizeCalculation: ({ body }) => CHARS_PER_ENTRY + JSON.stringify(body).length });

function listLatest(
  { tx, stream }: Scope,
  partition: Partition,
  { limit, before, secondaryKey, isFromStart }: Page,
): Promise<string[][]> {
  const withKey = sql`and position in (select position from marks where stream = ${stream.num} and mark = ${secondaryKey})`;
  return selectLines(
    tx,
    sql`
    select concat_ws('\t', place, position) as line from heads
    where shelf = ${partition.num} ${before ? sql`and place < ${before}` : sql``} ${secondaryKey ? withKey : sql``}
    order by place ${isFromStart ? sql`asc` : sql`desc`} ${limitTo(limit)}`,
  );
}

/** Stored heads less those that an overlay has moved, and the heads among its own members. */
function overlayHeads({ overlay }: Scope, stored: string[][], members: Member[]): string[][] {
  if (!overlay) return stored;
  return [
    ...stored.filter(([, position]) => !overlay.members.has(Number(position))),
    ...members.filter(({ isHead }) => isHead).map(({ sortKey, entry }) => [sortKey, String(entry.position)]),
  ];
}

/** The last entries of some partitions, latest first. Its cost does not grow with the partitions. */
export async function readLatest(
  scope: Scope,
  cache: HeadCache,
  partitions: Partition[],
  page: Page,
): Promise<SortedEntry[]> {
  const { overlay } = scope;
  const moved = overlay ? overlay.members.size - overlay.added.size : 0;
  const longer = { ...page, limit: page.limit + moved };
  const stored = await Promise.all(listStored(partitions).map((partition) => listLatest(scope, partition, longer)));
  const { before, secondaryKey } = page;
  const isOnPage = ({ sortKey, listSecondaryKeys }: Member): boolean =>
    (!before || sortKey < before) && (!secondaryKey || listSecondaryKeys().includes(secondaryKey));
  const heads = overlayHeads(scope, stored.flat(), listMembers(partitions).filter(isOnPage)).sort(
    ([a = ""], [b = ""]) => (page.isFromStart ? compareText(a, b) : compareText(b, a)),
  );
  return loadHeads(scope, cache, heads.slice(0, page.limit));
}

/** The first `limit` of the entries at these positions that are current in these partitions, in the order given. */
export async function readCurrentAt(
  scope: Scope,
  cache: HeadCache,
  partitions: Partition[],
  positions: number[],
  limit: number,
): Promise<SortedEntry[]> {
  if (positions.length === 0) return [];
  const { tx, stream } = scope;
  const found = await selectLines(
    tx,
    sql`
    select (select concat_ws('\t', place, position, shelf) from heads
      where heads.stream = entries.stream and heads.key = entries.key and heads.position = entries.position) as line
    from entries where stream = ${stream.num} and position ${tx.isIn(positions)}`,
  );
  const wanted = found.filter(([, , partition]) => partitions.some(({ num }) => num === Number(partition)));
  const byPosition = new Map(
    overlayHeads(scope, wanted, listMembers(partitions)).map((head) => [Number(head[1]), head]),
  );
  const heads = [...new Set(positions)]
    .map((position) => byPosition.get(position))
    .filter((head) => head !== undefined);
  return loadHeads(scope, cache, heads.slice(0, limit));
}

/** Each line is a sort key and a position. */
async function loadHeads(scope: Scope, cache: HeadCache, lines: string[][]): Promise<SortedEntry[]> {
  const heads = lines.map(([sortKey = "", position]) => {
    const key = `${scope.stream.num} ${position} ${sortKey}`;
    const member = scope.overlay?.members.get(Number(position));
    return { key, sortKey, position: Number(position), cached: member ? { ...member.entry, sortKey } : cache.get(key) };
  });
  const missing = await readEntriesAt(
    scope,
    heads.flatMap(({ position, cached }) => (cached ? [] : position)),
  );
  const fetched = new Map(missing.map((entry) => [entry.position, entry]));
  return heads.flatMap(({ key, sortKey, position, cached }) => {
    const entry = fetched.get(position);
    if (!entry) return cached ?? [];
    const sorted = { ...entry, sortKey };
    cache.set(key, sorted);
    return sorted;
  });
}
