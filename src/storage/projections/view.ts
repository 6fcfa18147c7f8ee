import { entryOf, type Sql, type StoredEntry } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { clearPostings } from "../index/postings.ts";
import { FORGET, idsForgottenBy, randomId } from "../log/entry.ts";
import { Shelving, type StoredFiled, shelvesOf } from "./partitions.ts";
import { type Filers, file, HISTORY, shelve } from "./projection.ts";

const REBUILD_BATCH = 1000;

/** One stream, inside a transaction. */
export interface Scope {
  sql: Sql;
  stream: number;
  filers: Filers;
}

export interface Head {
  entry: StoredEntry;
  shelf: number;
}

export async function headsOf({ sql, stream }: Scope, keys: string[]): Promise<Head[]> {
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
  return rows.map((row) => ({ entry: entryOf(row), shelf: row.shelf }));
}

export async function entriesById({ sql, stream }: Scope, ids: string[]): Promise<StoredEntry[]> {
  if (ids.length === 0) return [];
  // The stream is checked here: given both columns, a planner without statistics may walk the whole stream.
  const rows = await sql.db.selectFrom("entries").selectAll().where("id", "in", sql.list(ids)).execute();
  return rows.filter((row) => row.stream === stream).map(entryOf);
}

export async function successorsOf(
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
export async function addToView(scope: Scope, entries: StoredEntry[], areNewborn: boolean): Promise<void> {
  const { sql, stream, filers } = scope;
  const edges = entries.flatMap((entry) => entry.replaces.map((id) => ({ stream, id, successor: entry.id })));
  await sql.insertMany("successors", edges);
  const replaced = new Set(edges.map(({ id }) => id));
  const keys = [
    ...(await entriesById(scope, [...replaced])),
    ...entries.filter(({ id, key }) => !areNewborn || id !== key),
  ];
  const before = await headsOf(scope, [...new Set(keys.map(({ key }) => key))]);
  const arrivals = entries.filter((entry) => entry.body && entry.kind !== FORGET);
  if (!areNewborn)
    for (const { id } of await successorsOf(
      scope,
      arrivals.map(({ id }) => id),
    ))
      replaced.add(id);

  const shelving = new Shelving(sql, stream, await shelvesOf(sql, stream));
  const shelfBefore = new Map(before.map(({ entry, shelf }) => [entry.id, shelving.nameOf(shelf)]));
  const affected = [...before.map(({ entry }) => entry), ...arrivals].map((entry) => ({
    ...file(entry, filers),
    entry,
  }));
  const headsByKey = new Map<string, StoredFiled[]>();
  for (const filed of affected.filter(({ entry }) => !replaced.has(entry.id))) {
    headsByKey.set(filed.entry.key, [...(headsByKey.get(filed.entry.key) ?? []), filed]);
  }
  const shelfAfter = new Map([...headsByKey.values()].flatMap((heads) => [...shelve(heads)]));

  for (const filed of affected) {
    const [from, to] = [shelfBefore.get(filed.entry.id), shelfAfter.get(filed.entry.id)];
    if (from && from === to) continue;
    if (from) await shelving.take(filed, from);
    await shelving.put(filed, to ?? HISTORY, to !== undefined);
  }
  await shelving.save();
  const marks = affected
    .slice(before.length)
    .flatMap(({ entry, filing }) => (filing.marks ?? []).map((mark) => ({ stream, mark, position: entry.position })));
  await sql.insertMany("marks", marks);
}

/** Builds one stream's view afresh from its entries. */
export async function rebuildView(scope: Scope): Promise<void> {
  const { sql, stream } = scope;
  const { db } = sql;
  for (const { num } of await shelvesOf(sql, stream)) await clearPostings(sql, num);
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
    const entries = rows.map(entryOf);
    await sql.insertMany(
      "forgotten",
      entries.flatMap(idsForgottenBy).map((id) => ({ stream, id })),
    );
    await addToView(scope, entries, false);
  }
}
