import type { StoredEntry } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { removePostings } from "../index/postings.ts";
import { PartitionWriter, readPartitions } from "../projections/partitions.ts";
import { assignPartitions, HISTORY, projectEntry } from "../projections/projection.ts";
import { readEntriesById, readHeads, type Scope } from "../projections/view.ts";
import { type Entry, FORGET, idsForgottenBy, randomId } from "./entry.ts";

async function removeFromView(scope: Scope, erased: StoredEntry[]): Promise<void> {
  const { sql, stream, projectors } = scope;
  const projected = (entry: StoredEntry) => ({ ...projectEntry(entry, projectors), entry });
  const partitionWriter = new PartitionWriter(sql, stream, await readPartitions(sql, stream));
  const heads = await readHeads(scope, [...new Set(erased.map(({ key }) => key))]);
  const partitionById = new Map(heads.map(({ entry, partition }) => [entry.id, partitionWriter.findName(partition)]));
  for (const entry of erased) await partitionWriter.uncount(projected(entry), partitionById.get(entry.id) ?? HISTORY);

  // With one side of a conflict gone, what remains of its key is assigned to partitions anew.
  const erasedIds = new Set(erased.map(({ id }) => id));
  const survivors = heads.filter(({ entry }) => !erasedIds.has(entry.id)).map(({ entry }) => projected(entry));
  for (const survivor of survivors) {
    const { id, key } = survivor.entry;
    await partitionWriter.remove(survivor, partitionById.get(id) ?? HISTORY);
    await partitionWriter.put(
      survivor,
      assignPartitions(survivors.filter(({ entry }) => entry.key === key)).get(id) ?? HISTORY,
      true,
    );
  }
  await partitionWriter.save();
}

async function eraseStored(scope: Scope, ids: string[]): Promise<void> {
  const { sql, stream } = scope;
  const { db } = sql;
  const erased = (await readEntriesById(scope, ids)).filter((entry) => entry.body && entry.kind !== FORGET);
  if (erased.length === 0) return;
  await removeFromView(scope, erased);
  const positions = sql.list(erased.map(({ position }) => position));
  // A sweep, since another Unicode version may have split the text into other terms.
  for (const { num } of await readPartitions(sql, stream))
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
