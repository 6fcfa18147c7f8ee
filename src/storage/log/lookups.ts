import sql from "sql-template-tag";
import { ID_CHARS, type StoredEntry } from "./entry.ts";
import { ENTRY_FIELDS, SOURCE_ENTRY, selectEntries } from "./entry-rows.ts";
import type { Scope } from "./scope.ts";

/** An entry that nothing has replaced. */
export interface Head {
  entry: StoredEntry;
  partition: number;
  sortKey: string;
}

export async function readEntriesAt({ tx, stream }: Scope, positions: number[]): Promise<StoredEntry[]> {
  if (positions.length === 0) return [];
  const found = await selectEntries(
    tx,
    sql`
    select ${ENTRY_FIELDS} as line from entries where stream = ${stream.num} and position ${tx.isIn(positions)}`,
  );
  return found.map(([entry]) => entry);
}

/** In order. `after` is not included. */
export async function readEntriesBetween({ tx, stream }: Scope, after: number, upTo: number): Promise<StoredEntry[]> {
  const found = await selectEntries(
    tx,
    sql`
    select ${ENTRY_FIELDS} as line from entries where stream = ${stream.num} and position > ${after} and position <= ${upTo}`,
  );
  return found.map(([entry]) => entry).sort((a, b) => a.position - b.position);
}

export async function readEntriesById({ tx, stream }: Scope, ids: string[]): Promise<StoredEntry[]> {
  if (ids.length === 0) return [];
  // `+ 0` keeps the stream from choosing the index: a planner without statistics might walk all its entries.
  const found = await selectEntries(
    tx,
    sql`
    select ${ENTRY_FIELDS} as line from entries where id ${tx.isIn(ids)} and stream + 0 = ${stream.num}`,
  );
  return found.map(([entry]) => entry);
}

export async function readHeads({ tx, stream }: Scope, keys: string[]): Promise<Head[]> {
  if (keys.length === 0) return [];
  const found = await selectEntries(
    tx,
    sql`
    select concat_ws('\t', ${SOURCE_ENTRY}, shelf, place) as line
    from heads as source where stream = ${stream.num} and key ${tx.isIn(keys)}`,
  );
  return found.map(([entry, partition, sortKey = ""]) => ({ entry, partition: Number(partition), sortKey }));
}

export async function readSuccessors(
  { tx, stream }: Scope,
  ids: string[],
): Promise<{ id: string; successor: string }[]> {
  if (ids.length === 0) return [];
  return tx.all(sql`select id, successor from successors where stream = ${stream.num} and id ${tx.isIn(ids)}`);
}

export async function readLastVersions({ tx, stream }: Scope, shortIds: string[]): Promise<Map<string, number>> {
  if (shortIds.length === 0) return new Map();
  const ranges = new Map(shortIds.map((short) => [short, short.padEnd(ID_CHARS, "z")]));
  // `union` ends the walk even if merged entries replace each other in a circle.
  const found = await tx.all<{ short: string; position: number }>(sql`
    with recursive versions (short, id) as (
      select short, (select id from entries where id >= short and id <= highest and stream + 0 = ${stream.num} limit 1)
      from (select key as short, value as highest from ${tx.pairs(ranges)}) as ranges
      union
      select short, (select max(successor) from successors where stream = ${stream.num} and successors.id = versions.id)
      from versions where id is not null
    )
    select short, (select position from entries where entries.id = versions.id and stream + 0 = ${stream.num}) as position
    from versions where id is not null
      and not exists (select 1 from successors where stream = ${stream.num} and successors.id = versions.id)`);
  return new Map(found.map(({ short, position }) => [short, position]));
}
