import { type Sql, type StoredEntry, toEntry } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { clearPostings } from "../index/postings.ts";
import { FORGET, idsForgottenBy, randomId } from "../log/entry.ts";
import { PartitionWriter, readPartitions, type StoredProjected } from "./partitions.ts";
import { assignPartitions, HISTORY, type Projectors, projectEntry } from "./projection.ts";

const REBUILD_BATCH = 1000;

/** One stream, inside a transaction. */
export interface Scope {
  sql: Sql;
  stream: number;
  projectors: Projectors;
}

export interface Head {
  entry: StoredEntry;
  partition: number;
}

export async function readHeads({ sql, stream }: Scope, keys: string[]): Promise<Head[]> {
  if (keys.length === 0) return [];
  const rows = await sql.db
    .selectFrom("heads")
    .innerJoin("entries", (join) =>
      join.onRef("entries.stream", "=", "heads.stream").onRef("entries.position", "=", "heads.position"),
    )
    .selectAll("entries")
    .select("heads.shelf")
    .where("heads.stream", "=", stream)
    .where("heads.key", "in", sql.list(keys))
    .execute();
  return rows.map((row) => ({ entry: toEntry(row), partition: row.shelf }));
}

export async function readEntriesById({ sql, stream }: Scope, ids: string[]): Promise<StoredEntry[]> {
  if (ids.length === 0) return [];
  // The stream is checked here: given both columns, a planner without statistics may walk the whole stream.
  const rows = await sql.db.selectFrom("entries").selectAll().where("id", "in", sql.list(ids)).execute();
  return rows.filter((row) => row.stream === stream).map(toEntry);
}

export async function readSuccessors(
  { sql, stream }: Scope,
  ids: string[],
): Promise<{ id: string; successor: string }[]> {
  if (ids.length === 0) return [];
  const edges = sql.db.selectFrom("successors").select(["id", "successor"]);
  return edges.where("stream", "=", stream).where("id", "in", sql.list(ids)).execute();
}

/**
 * Brings the view up to date with entries that have just been stored. `areNewborn` says that they were written
 * here and now, so that nothing stored can have replaced them, and a key that is an entry's own id has no past.
 */
export async function addToView(scope: Scope, entries: StoredEntry[], areNew: boolean): Promise<void> {
  const { sql, stream, projectors } = scope;
  const edges = entries.flatMap((entry) => entry.replaces.map((id) => ({ stream, id, successor: entry.id })));
  await sql.insertMany("successors", edges);
  const replaced = new Set(edges.map(({ id }) => id));
  const keys = [
    ...(await readEntriesById(scope, [...replaced])),
    ...entries.filter(({ id, key }) => !areNew || id !== key),
  ];
  const before = await readHeads(scope, [...new Set(keys.map(({ key }) => key))]);
  const arrivals = entries.filter((entry) => entry.body && entry.kind !== FORGET);
  if (!areNew)
    for (const { id } of await readSuccessors(
      scope,
      arrivals.map(({ id }) => id),
    ))
      replaced.add(id);

  const partitionWriter = new PartitionWriter(sql, stream, await readPartitions(sql, stream));
  const partitionBefore = new Map(
    before.map(({ entry, partition }) => [entry.id, partitionWriter.findName(partition)]),
  );
  const affected = [...before.map(({ entry }) => entry), ...arrivals].map((entry) => ({
    ...projectEntry(entry, projectors),
    entry,
  }));
  const headsByKey = new Map<string, StoredProjected[]>();
  for (const projected of affected.filter(({ entry }) => !replaced.has(entry.id))) {
    headsByKey.set(projected.entry.key, [...(headsByKey.get(projected.entry.key) ?? []), projected]);
  }
  const partitionAfter = new Map([...headsByKey.values()].flatMap((heads) => [...assignPartitions(heads)]));

  for (const projected of affected) {
    const [from, to] = [partitionBefore.get(projected.entry.id), partitionAfter.get(projected.entry.id)];
    if (from && from === to) continue;
    if (from) await partitionWriter.remove(projected, from);
    await partitionWriter.put(projected, to ?? HISTORY, to !== undefined);
  }
  await partitionWriter.save();
  const secondaryKeys = affected.slice(before.length).flatMap(({ entry, projection }) =>
    (projection.secondaryKeys ?? []).map((secondaryKey) => ({
      stream,
      mark: secondaryKey,
      position: entry.position,
    })),
  );
  await sql.insertMany("marks", secondaryKeys);
}

/** Builds one stream's view afresh from its entries. */
export async function rebuildView(scope: Scope): Promise<void> {
  const { sql, stream } = scope;
  const { db } = sql;
  for (const { num } of await readPartitions(sql, stream)) await clearPostings(sql, num);
  for (const table of ["heads", "turns", "marks", "successors", "forgotten", "shelves"] as const) {
    await db.deleteFrom(table).where("stream", "=", stream).execute();
  }
  await writeMeta(sql, "catalogue", randomId());
  for (let after = 0; ; after += REBUILD_BATCH) {
    const rows = await db
      .selectFrom("entries")
      .selectAll()
      .where("stream", "=", stream)
      .where("position", ">", after)
      .orderBy("position")
      .limit(REBUILD_BATCH)
      .execute();
    if (rows.length === 0) return;
    const entries = rows.map(toEntry);
    await sql.insertMany(
      "forgotten",
      entries.flatMap(idsForgottenBy).map((id) => ({ stream, id })),
    );
    await addToView(scope, entries, false);
  }
}
