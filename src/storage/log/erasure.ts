import type { StoredEntry } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { removePostings } from "../index/postings.ts";
import { Shelving, shelvesOf } from "../projections/partitions.ts";
import { file, HISTORY, shelve } from "../projections/projection.ts";
import { entriesById, headsOf, type Scope } from "../projections/view.ts";
import { type Entry, FORGET, idsForgottenBy, randomId } from "./entry.ts";

async function removeFromView(scope: Scope, erased: StoredEntry[]): Promise<void> {
  const { sql, stream, filers } = scope;
  const filed = (entry: StoredEntry) => ({ ...file(entry, filers), entry });
  const shelving = new Shelving(sql, stream, await shelvesOf(sql, stream));
  const heads = await headsOf(scope, [...new Set(erased.map(({ key }) => key))]);
  const shelfOf = new Map(heads.map(({ entry, shelf }) => [entry.id, shelving.nameOf(shelf)]));
  for (const entry of erased) await shelving.uncount(filed(entry), shelfOf.get(entry.id) ?? HISTORY);

  // With one side of a conflict gone, what remains of its key is shelved anew.
  const erasedIds = new Set(erased.map(({ id }) => id));
  const survivors = heads.filter(({ entry }) => !erasedIds.has(entry.id)).map(({ entry }) => filed(entry));
  for (const survivor of survivors) {
    const { id, key } = survivor.entry;
    await shelving.take(survivor, shelfOf.get(id) ?? HISTORY);
    await shelving.put(survivor, shelve(survivors.filter(({ entry }) => entry.key === key)).get(id) ?? HISTORY, true);
  }
  await shelving.save();
}

async function eraseStored(scope: Scope, ids: string[]): Promise<void> {
  const { sql, stream } = scope;
  const { db } = sql;
  const erased = (await entriesById(scope, ids)).filter((entry) => entry.body && entry.kind !== FORGET);
  if (erased.length === 0) return;
  await removeFromView(scope, erased);
  const positions = sql.list(erased.map(({ position }) => position));
  // A sweep, since another Unicode version may have split the text into other terms.
  for (const { num } of await shelvesOf(sql, stream))
    await removePostings(
      sql,
      num,
      erased.map(({ position }) => position),
    );
  await db.deleteFrom("marks").where("stream", "=", stream).where("position", "in", positions).execute();
  await db
    .updateTable("entries")
    .set({ body: null })
    .where("stream", "=", stream)
    .where("position", "in", positions)
    .execute();
  // A job's result may quote any of it.
  await db
    .deleteFrom("jobs")
    .where("stream", "=", db.selectFrom("streams").select("id").where("num", "=", stream))
    .execute();
  await writeMeta(sql, "unscrubbed", randomId());
}

/** Carries out the `forget` entries among `arrivals`, and returns the arrivals less any body that is forgotten. */
export async function applyErasures(scope: Scope, arrivals: Entry[]): Promise<Entry[]> {
  const { sql, stream } = scope;
  const named = arrivals.flatMap(idsForgottenBy);
  await sql.insertMany(
    "forgotten",
    named.map((id) => ({ stream, id })),
  );
  await eraseStored(scope, named);
  const rows = await sql.db
    .selectFrom("forgotten")
    .select("id")
    .where("stream", "=", stream)
    .where("id", "in", sql.list(arrivals.map(({ id }) => id)))
    .execute();
  const forgotten = new Set(rows.map(({ id }) => id));
  return arrivals.map((entry) => (forgotten.has(entry.id) && entry.kind !== FORGET ? { ...entry, body: null } : entry));
}
