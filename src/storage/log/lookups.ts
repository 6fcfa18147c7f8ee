import sql from "sql-template-tag";
import { ID_CHARS, type StoredEntry } from "./entry.ts";
import { ENTRY_FIELDS, SOURCE_ENTRY, selectEntries } from "./entry-rows.ts";
import { findAdded } from "./overlay.ts";
import type { Scope } from "./scope.ts";

/** An entry that nothing has replaced. */
export interface Head {
  entry: StoredEntry;
  partition: number;
  sortKey: string;
}

interface Edge {
  id: string;
  successor: string;
}

export async function readEntriesAt({ tx, stream, overlay }: Scope, positions: number[]): Promise<StoredEntry[]> {
  if (positions.length === 0) return [];
  const found = await selectEntries(
    tx,
    sql`
    select ${ENTRY_FIELDS} as line from entries where stream = ${stream.num} and position ${tx.isIn(positions)}`,
  );
  const added = [...new Set(positions)].filter((position) => position > stream.position);
  return [...found.map(([entry]) => entry), ...added.flatMap((at) => overlay?.members.get(at)?.entry ?? [])];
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

export async function readEntriesById({ tx, stream, overlay }: Scope, ids: string[]): Promise<StoredEntry[]> {
  if (ids.length === 0) return [];
  // `+ 0` keeps the stream from choosing the index: a planner without statistics might walk all its entries.
  const found = await selectEntries(
    tx,
    sql`
    select ${ENTRY_FIELDS} as line from entries where id ${tx.isIn(ids)} and stream + 0 = ${stream.num}`,
  );
  const added = overlay ? [...new Set(ids)].flatMap((id) => overlay.added.get(id) ?? []) : [];
  return [...found.map(([entry]) => entry), ...added];
}

export async function readHeads({ tx, stream, overlay }: Scope, keys: string[]): Promise<Head[]> {
  if (keys.length === 0) return [];
  const found = await selectEntries(
    tx,
    sql`
    select concat_ws('\t', ${SOURCE_ENTRY}, shelf, place) as line
    from heads as source where stream = ${stream.num} and key ${tx.isIn(keys)}`,
  );
  const stored = found.map(([entry, partition, sortKey = ""]) => ({ entry, partition: Number(partition), sortKey }));
  if (!overlay) return stored;
  const wanted = new Set(keys);
  return [
    ...stored.filter(({ entry }) => !overlay.members.has(entry.position)),
    ...[...overlay.members.values()].filter(({ entry, isHead }) => isHead && wanted.has(entry.key)),
  ];
}

export async function readSuccessors({ tx, stream, overlay }: Scope, ids: string[]): Promise<Edge[]> {
  if (ids.length === 0) return [];
  const stored = await tx.all<Edge>(
    sql`select id, successor from successors where stream = ${stream.num} and id ${tx.isIn(ids)}`,
  );
  return [
    ...stored,
    ...ids.flatMap((id) => overlay?.successors.get(id)?.map((successor) => ({ id, successor })) ?? []),
  ];
}

export async function readForgotten({ tx, stream }: Scope, ids: string[]): Promise<Set<string>> {
  const rows = await tx.all<{ id: string }>(
    sql`select id from forgotten where stream = ${stream.num} and id ${tx.isIn(ids)}`,
  );
  return new Set(rows.map(({ id }) => id));
}

async function readLastStored({ tx, stream }: Scope, shortIds: string[]): Promise<Map<string, number>> {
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

/** For each short id that is of this stream, the position of its entry's last version. */
export async function readLastVersions(scope: Scope, shortIds: string[]): Promise<Map<string, number>> {
  const stored = await readLastStored(scope, shortIds);
  if (!scope.overlay) return stored;
  const ids = new Map((await readEntriesAt(scope, [...stored.values()])).map(({ position, id }) => [position, id]));
  const reached = new Map<string, string>();
  for (const short of shortIds) {
    const id = ids.get(stored.get(short) ?? 0) ?? findAdded(scope.overlay, short)[0]?.id;
    if (id) reached.set(short, id);
  }
  const next = new Map<string, string>();
  for (let step = [...reached.values()]; step.length > 0; ) {
    const edges = await readSuccessors(scope, step);
    for (const { id, successor } of edges) next.set(id, successor);
    step = edges.map(({ successor }) => successor).filter((id) => !next.has(id));
  }
  for (const [short, start] of reached) {
    const path = new Set([start]);
    for (const id of path) path.add(next.get(id) ?? id);
    reached.set(short, [...path].at(-1) ?? start);
  }
  const positions = new Map((await readEntriesById(scope, [...reached.values()])).map((e) => [e.id, e.position]));
  return new Map([...reached].map(([short, id]) => [short, positions.get(id) ?? 0]));
}
