import { FORGET, type StoredEntry } from "../log/entry.ts";
import { type Head, readEntriesById, readHeads, readSuccessors } from "../log/lookups.ts";
import type { Scope } from "../log/scope.ts";
import { PartitionWriter, type StoredProjected, toSortKey } from "./partitions.ts";
import { assignPartitions, HISTORY, projectEntry } from "./projection.ts";

/**
 * - `written`: here and now, so nothing stored can have replaced them, and a key that is an entry's own id has no past.
 * - `merged`: from elsewhere, in any order.
 * - `rebuilt`: they are in the view already, by older rules, and their postings have been removed.
 */
export type Arrival = "written" | "merged" | "rebuilt";

export const project = ({ rules }: Scope, entry: StoredEntry): StoredProjected => ({
  ...projectEntry(entry, rules.projectors),
  entry,
});

/** The partition of each of these heads, by id. */
export function assignByKey(heads: StoredProjected[]): Map<string, string> {
  const byKey = new Map<string, StoredProjected[]>();
  for (const head of heads) byKey.set(head.entry.key, [...(byKey.get(head.entry.key) ?? []), head]);
  return new Map([...byKey.values()].flatMap((rivals) => [...assignPartitions(rivals)]));
}

/** Makes the head of an entry what it should be: one in the partition `to`, or none. */
async function updateHead(
  writer: PartitionWriter,
  projected: StoredProjected,
  head: Head | undefined,
  to: string | undefined,
): Promise<void> {
  if (head && writer.findName(head.partition) === to && head.sortKey === toSortKey(projected)) return;
  if (head) writer.removeHead(head);
  if (to) await writer.addHead(projected, to);
}

/** Moves a head into the partition `to`, or without one into history. */
export async function moveHead(
  writer: PartitionWriter,
  projected: StoredProjected,
  head: Head,
  to: string | undefined,
): Promise<void> {
  const from = writer.findName(head.partition);
  await updateHead(writer, projected, head, to);
  if (from === (to ?? HISTORY)) return;
  await writer.remove(projected, from);
  await writer.add(projected, to ?? HISTORY);
}

/** Brings the view up to date with entries that are in the log. */
export async function addToView(scope: Scope, entries: StoredEntry[], arrival: Arrival): Promise<void> {
  const { tx, stream } = scope;
  const edges = entries.flatMap((entry) =>
    entry.replaces.map((id) => ({ stream: stream.num, id, successor: entry.id })),
  );
  tx.insertMany("successors", edges);
  const replaced = new Set(edges.map(({ id }) => id));
  const withPast = entries.filter(({ id, key }) => arrival !== "written" || id !== key);
  const keys = [...(await readEntriesById(scope, [...replaced])), ...withPast].map(({ key }) => key);
  const heads = new Map((await readHeads(scope, [...new Set(keys)])).map((head) => [head.entry.id, head]));
  const arrivals = entries.filter((entry) => entry.body && entry.kind !== FORGET).map((entry) => project(scope, entry));
  const arrivalIds = new Set(arrivals.map(({ entry }) => entry.id));
  if (arrival !== "written") for (const { id } of await readSuccessors(scope, [...arrivalIds])) replaced.add(id);

  const others = [...heads.values()]
    .filter(({ entry }) => !arrivalIds.has(entry.id))
    .map((head) => ({ head, projected: project(scope, head.entry) }));
  const affected = [...others.map(({ projected }) => projected), ...arrivals];
  const assigned = assignByKey(affected.filter(({ entry }) => !replaced.has(entry.id)));

  const writer = new PartitionWriter(scope);
  for (const { head, projected } of others) await moveHead(writer, projected, head, assigned.get(head.entry.id));
  for (const projected of arrivals) {
    const [head, to] = [heads.get(projected.entry.id), assigned.get(projected.entry.id)];
    if (arrival === "rebuilt") await writer.uncount(projected, head ? writer.findName(head.partition) : HISTORY, true);
    await updateHead(writer, projected, head, to);
    await writer.add(projected, to ?? HISTORY);
  }
  await writer.save(arrival === "rebuilt" ? "front" : "back");
  tx.insertMany(
    "marks",
    arrivals.flatMap(({ entry: { position }, projection: { secondaryKeys } }) =>
      (secondaryKeys?.() ?? []).map((mark) => ({ stream: stream.num, mark, position })),
    ),
  );
}
