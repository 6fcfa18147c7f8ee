import sql from "sql-template-tag";
import { writeMeta } from "../db/meta.ts";
import { removePostings } from "../index/postings.ts";
import { PartitionWriter } from "../projections/partitions.ts";
import { HISTORY } from "../projections/projection.ts";
import { assignByKey, moveHead, project } from "../projections/view.ts";
import { type Entry, FORGET, idsForgottenBy, randomId, type StoredEntry } from "./entry.ts";
import { readEntriesById, readForgotten, readHeads } from "./lookups.ts";
import type { Scope } from "./scope.ts";

async function removeFromView(scope: Scope, erased: StoredEntry[]): Promise<void> {
  const writer = new PartitionWriter(scope);
  const heads = new Map(
    (await readHeads(scope, [...new Set(erased.map(({ key }) => key))])).map((head) => [head.entry.id, head]),
  );
  for (const entry of erased) {
    const head = heads.get(entry.id);
    if (head) writer.removeHead(head);
    await writer.uncount(project(scope, entry), head ? writer.findName(head.partition) : HISTORY);
    heads.delete(entry.id);
  }

  // With one side of a conflict gone, what remains of its key may belong in another partition.
  const survivors = [...heads.values()].map((head) => ({ head, projected: project(scope, head.entry) }));
  const assigned = assignByKey(survivors.map(({ projected }) => projected));
  for (const { head, projected } of survivors) await moveHead(writer, projected, head, assigned.get(head.entry.id));
  await writer.save();
}

async function eraseStored(scope: Scope, ids: string[]): Promise<void> {
  const { tx, stream } = scope;
  const erased = (await readEntriesById(scope, ids)).filter((entry) => entry.body && entry.kind !== FORGET);
  if (erased.length === 0) return;
  await removeFromView(scope, erased);
  const positions = erased.map(({ position }) => position);
  // From under every term, since another Unicode version may have split the text into other terms.
  for (const { num } of stream.partitions) await removePostings(tx, num, positions);
  tx.send(sql`delete from marks where stream = ${stream.num} and position ${tx.isIn(positions)}`);
  tx.send(sql`update entries set body = null where stream = ${stream.num} and position ${tx.isIn(positions)}`);
  tx.send(sql`delete from vectors where stream = ${stream.num} and position ${tx.isIn(positions)}`);
  writeMeta(scope, "vector_revision", randomId());
  // A job's result may quote any of it.
  tx.send(sql`delete from jobs where stream = ${stream.id}`);
  writeMeta(scope, "unscrubbed", randomId());
}

/** Carries out the `forget` entries among `arrivals`, and returns the arrivals less any body that is forgotten. */
export async function applyErasures(scope: Scope, arrivals: Entry[]): Promise<Entry[]> {
  const { tx, stream } = scope;
  const named = arrivals.flatMap(idsForgottenBy);
  tx.insertMany(
    "forgotten",
    named.map((id) => ({ stream: stream.num, id })),
  );
  await eraseStored(scope, named);
  const forgotten = await readForgotten(
    scope,
    arrivals.map(({ id }) => id),
  );
  return arrivals.map((entry) => (forgotten.has(entry.id) && entry.kind !== FORGET ? { ...entry, body: null } : entry));
}
