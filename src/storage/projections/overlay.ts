import type { AnalysedDocument } from "../index/posting-format.ts";
import type { Entry, StoredEntry } from "../log/entry.ts";
import { readEntriesById, readHeads, readSuccessors } from "../log/lookups.ts";
import type { Overlay } from "../log/overlay.ts";
import type { Scope } from "../log/scope.ts";
import type { Member, Partition } from "../log/stream-state.ts";
import { type StoredProjected, toSortKey } from "./partitions.ts";
import { HISTORY } from "./projection.ts";
import { assignByKey, project } from "./view.ts";

/** Counting a text's terms is left to a search, and most transactions make none. */
const CHARS_PER_TERM = 8;

/** By body, which outlives the transaction. */
const secondaryKeys = new WeakMap<object, string[]>();
const documents = new WeakMap<object, AnalysedDocument>();

function remember<Value>(known: WeakMap<object, Value>, { body }: Entry, make: () => Value): Value {
  const value = (body && known.get(body)) || make();
  if (body) known.set(body, value);
  return value;
}

function count(partition: Partition, change: 1 | -1, { projection: { text } }: StoredProjected): void {
  partition.entries += change;
  if (!text) return;
  partition.documents += change;
  partition.terms = Math.max(0, partition.terms + change * Math.ceil(text.length / CHARS_PER_TERM));
}

/** Works out, as `addToView` would, where these entries go and which stored ones they move. It only reads, and `scope` has no overlay. */
export async function buildOverlay(scope: Scope, entries: Entry[]): Promise<Overlay> {
  const added = entries.map(
    (entry, index): StoredEntry => ({ ...entry, position: scope.stream.position + 1 + index, isOverlaid: true }),
  );
  const successors = new Map<string, string[]>();
  for (const { id, replaces } of added)
    for (const earlier of replaces) successors.set(earlier, [...(successors.get(earlier) ?? []), id]);
  const ids = added.map(({ id }) => id);
  const replaced = new Set([...successors.keys(), ...(await readSuccessors(scope, ids)).map(({ id }) => id)]);
  const keys = [...(await readEntriesById(scope, [...successors.keys()])), ...added].map(({ key }) => key);
  const heads = (await readHeads(scope, [...new Set(keys)])).map((head) => ({ head, ...project(scope, head.entry) }));
  const arrivals = added.map((entry) => project(scope, entry));
  const assigned = assignByKey([...heads, ...arrivals].filter(({ entry }) => !replaced.has(entry.id)));

  const partitions = scope.stream.partitions.map((partition) => ({ ...partition }));
  const members = new Map<number, Member>();
  const place = (projected: StoredProjected): void => {
    const { entry, projection } = projected;
    const name = assigned.get(entry.id) ?? HISTORY;
    let partition = partitions.find((each) => each.members && each.name === name);
    if (!partition) {
      const num = -1 - partitions.length;
      partition = { num, name, entries: 0, documents: 0, terms: 0, highestPosition: 0, members: [] };
      partitions.push(partition);
    }
    const member: Member = {
      entry,
      partition: partition.num,
      sortKey: toSortKey(projected),
      isHead: assigned.has(entry.id),
      listSecondaryKeys: () => remember(secondaryKeys, entry, () => projection.secondaryKeys?.() ?? []),
      analyse: () => remember(documents, entry, () => scope.rules.analyse(projected)),
    };
    members.set(entry.position, member);
    partition.members?.push(member);
    partition.highestPosition = Math.max(partition.highestPosition, entry.position);
    count(partition, 1, projected);
  };
  for (const projected of heads) {
    const from = partitions.find(({ num }) => num === projected.head.partition);
    if (!from || from.name === assigned.get(projected.entry.id)) continue;
    count(from, -1, projected);
    place(projected);
  }
  for (const projected of arrivals) place(projected);
  return { entries, added: new Map(added.map((entry) => [entry.id, entry])), members, successors, partitions };
}
