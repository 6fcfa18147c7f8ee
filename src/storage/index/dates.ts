import sql, { type Sql } from "sql-template-tag";
import type { Entry } from "../log/entry.ts";
import { selectLines } from "../log/entry-rows.ts";
import { listMembers } from "../log/overlay.ts";
import type { Scope } from "../log/scope.ts";
import type { Partition } from "../log/stream-state.ts";

/** Sorts after every time. */
const NO_END = "~";

/** Which entries a search may find. The times are in ISO 8601, and `before` is not included. */
export interface Filter {
  since?: string | undefined;
  before?: string | undefined;
  kinds?: string[] | undefined;
}

export type Stamp = Pick<Entry, "at" | "kind">;

/** When each of these entries was written and what it is, by position. It is several times quicker than reading them. */
export async function readStamps({ tx, stream, overlay }: Scope, positions: number[]): Promise<Map<number, Stamp>> {
  const lines = await selectLines(
    tx,
    sql`select concat_ws('\t', position, at, kind) as line from entries where stream = ${stream.num} and position ${tx.isIn(positions)}`,
  );
  const stamps = new Map<number, Stamp>(
    lines.map(([position, at = "", kind = ""]) => [Number(position), { at, kind }]),
  );
  for (const { entry } of positions.flatMap((at) => overlay?.members.get(at) ?? [])) stamps.set(entry.position, entry);
  return stamps;
}

/** The time of the latest entry that is not dated in the future, in partitions that are in time order. */
export async function readNewest({ tx }: Scope, partitions: Partition[]): Promise<string> {
  const now = new Date().toISOString();
  const [found] = await tx.all<{ place: string | null }>(sql`
    select max((select max(place) from heads where shelf = shelves.num and place < ${now + NO_END})) as place
    from shelves where num ${tx.isIn(partitions.map(({ num }) => num))}`);
  const stored = found?.place?.slice(0, now.length) ?? "";
  return listMembers(partitions).reduce(
    (newest, { entry: { at } }) => (at > newest && at <= now ? at : newest),
    stored,
  );
}

/** A bit for each of the stream's positions. */
async function selectPositions({ tx, stream, overlay }: Scope, rows: Sql, filter: Filter): Promise<Int32Array> {
  const bits = new Int32Array(((stream.position + (overlay?.added.size ?? 0)) >> 5) + 1);
  const [found] = await tx.all<{ positions: string | null }>(
    sql`select string_agg(cast(position as text), ',') as positions ${rows}`,
  );
  const positions: number[] = JSON.parse(`[${found?.positions ?? ""}]`);
  const { since = "", before = NO_END, kinds } = filter;
  for (const { at, kind, position } of overlay?.added.values() ?? [])
    if (at >= since && at < before && (!kinds || kinds.includes(kind))) positions.push(position);
  for (const position of positions) bits[position >> 5] = (bits[position >> 5] ?? 0) | (1 << (position & 31));
  return bits;
}

/** The entries of a period, in partitions that are in time order. It reads no others. */
export function selectHeads(scope: Scope, partitions: Partition[], filter: Filter): Promise<Int32Array> {
  const { since = "", before = NO_END } = filter;
  const shelves = scope.tx.isIn(partitions.map(({ num }) => num));
  return selectPositions(
    scope,
    sql`from heads where shelf ${shelves} and place >= ${since} and place < ${before}`,
    filter,
  );
}

/** The entries that pass a filter. It reads the whole stream. */
export function selectFromLog(scope: Scope, filter: Filter): Promise<Int32Array> {
  const { since = "", before = NO_END, kinds } = filter;
  const ofKind = kinds ? sql`and kind ${scope.tx.isIn(kinds)}` : sql``;
  return selectPositions(
    scope,
    sql`from entries where stream = ${scope.stream.num} and at >= ${since} and at < ${before} ${ofKind}`,
    filter,
  );
}
