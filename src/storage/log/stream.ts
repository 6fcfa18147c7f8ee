import sql from "sql-template-tag";
import { InputError } from "../../lib/errors.ts";
import { limitTo } from "../db/database.ts";
import { type HeadCache, type Page, readCurrentAt, readLatest, type SortedEntry } from "../projections/latest.ts";
import { projectEntry } from "../projections/projection.ts";
import { type NumberedEntry, readTurnNumbers, readTurns } from "../projections/turns.ts";
import {
  byClock,
  compareText,
  type Entry,
  idRange,
  type StoredEntry,
  type StreamRef,
  type StreamType,
} from "./entry.ts";
import { ENTRY_FIELDS, SOURCE_ENTRY, selectEntries, selectLines } from "./entry-rows.ts";
import {
  readEntriesAt,
  readEntriesBetween,
  readEntriesById,
  readForgotten,
  readHeads,
  readLastVersions,
  readSuccessors,
} from "./lookups.ts";
import { findAdded, findAddedWith } from "./overlay.ts";
import type { Placement } from "./placement.ts";
import type { Scope } from "./scope.ts";
import type { Partition } from "./stream-state.ts";

/** Stands in for the average length of a partition's texts until a rebuild has measured some. */
const USUAL_TERMS = 30;

/** While a stream is rebuilt, only its new entries are counted as documents, but the old ones are searched too. */
function estimateTotals(partition: Partition): Partition {
  const { entries, documents, terms } = partition;
  return { ...partition, documents: entries, terms: entries * (documents > 0 ? terms / documents : USUAL_TERMS) };
}

/** Turns a stream's entries, given in order, into Markdown. */
export interface ReadableExport {
  add(entry: StoredEntry, isReplaced: boolean): void;
  parts(): Iterable<string>;
}

/** Reads one stream, inside one transaction. */
export class Stream implements StreamRef {
  readonly id: string;
  readonly type: StreamType;
  readonly scope: Scope;
  readonly #heads: HeadCache;

  constructor(scope: Scope, heads: HeadCache) {
    this.scope = scope;
    this.id = scope.stream.id;
    this.type = scope.stream.type;
    this.#heads = heads;
  }

  /** That of its last stored entry. */
  get position(): number {
    return this.scope.stream.position;
  }

  get updatedAt(): string {
    return this.scope.stream.updatedAt;
  }

  /** The stream of the project that it belongs to, if it has been placed in one. */
  get parent(): string | undefined {
    return this.scope.stream.parent ?? undefined;
  }

  get visibility(): Placement["visibility"] {
    return this.scope.stream.visibility;
  }

  /** The token whose own it is, if any. */
  get account(): string | undefined {
    return this.scope.stream.account ?? undefined;
  }

  /** Some of its entries are still in the view by an older release's rules. */
  get isOutdated(): boolean {
    return this.scope.stream.outdatedUpTo > 0;
  }

  /** What search finds an entry by. */
  extractText(entry: Entry): string {
    return projectEntry(entry, this.scope.rules.projectors).projection.text ?? "";
  }

  /** The partitions that hold anything, with their totals. */
  partitions(): Partition[] {
    const { partitions, outdatedUpTo } = this.scope.stream;
    return (this.scope.overlay?.partitions ?? partitions)
      .filter(({ entries }) => entries > 0)
      .map((partition) => (outdatedUpTo > 0 ? estimateTotals(partition) : { ...partition }));
  }

  /** The last entries of some partitions, latest first. They are shared with other calls, and must not be altered. */
  latest(partitions: Partition[], page: Page): Promise<SortedEntry[]> {
    return readLatest(this.scope, this.#heads, partitions, page);
  }

  /** As `latest`, for those of some positions that are in these partitions. They come in the order given. */
  currentAt(partitions: Partition[], positions: number[], limit: number): Promise<SortedEntry[]> {
    return readCurrentAt(this.scope, this.#heads, partitions, positions, limit);
  }

  /** The positions of the last entries to arrive with a secondary key, current or not. */
  async findPositionsWith(secondaryKey: string, limit: number): Promise<number[]> {
    const { tx, stream } = this.scope;
    const lines = await selectLines(
      tx,
      sql`
      select cast(position as text) as line from marks
      where stream = ${stream.num} and mark = ${secondaryKey} order by position desc ${limitTo(limit)}`,
    );
    const added = findAddedWith(this.scope.overlay, secondaryKey).slice(-limit);
    return [...lines.map(([position]) => Number(position)), ...added.map(({ position }) => position)];
  }

  /** For each short id that is of this stream, the position of its entry's last version. It reads no entry. */
  findLastVersions(shortIds: string[]): Promise<Map<string, number>> {
    return readLastVersions(this.scope, shortIds);
  }

  /** What nothing has replaced under these keys, the winner first. */
  async current(...keys: string[]): Promise<StoredEntry[]> {
    return (await readHeads(this.scope, keys)).map(({ entry }) => entry).sort((a, b) => byClock(b, a));
  }

  /** The entry with this id, short or whole. */
  async find(typedId: string): Promise<StoredEntry | undefined> {
    const range = idRange(typedId);
    if (!range) return undefined;
    const { tx, stream } = this.scope;
    const rows = await selectEntries(
      tx,
      sql`
      select ${ENTRY_FIELDS} as line from entries where id >= ${range[0]} and id <= ${range[1]} and stream + 0 = ${stream.num}`,
    );
    const stored = rows.map(([entry]) => entry).filter(({ body }) => body !== null);
    const found = stored.length > 0 ? stored : findAdded(this.scope.overlay, typedId.trim().toLowerCase());
    if (found.length > 1) {
      const ids = found.map(({ id }) => id).join(" or ");
      throw new InputError(`More than one entry has the id ${typedId}.`, { next: `Use ${ids}.` });
    }
    return found[0];
  }

  at(positions: number[]): Promise<StoredEntry[]> {
    return readEntriesAt(this.scope, positions);
  }

  /** The entries with these whole ids, erased ones too. */
  findAll(ids: string[]): Promise<StoredEntry[]> {
    return readEntriesById(this.scope, ids);
  }

  /** Those of these ids that a `forget` has named, whether or not their entries ever arrived. */
  findForgotten(ids: string[]): Promise<Set<string>> {
    return readForgotten(this.scope, ids);
  }

  /** The stored entries that arrived after a position, in order. */
  after(position: number): Promise<StoredEntry[]> {
    return readEntriesBetween(this.scope, position, this.position);
  }

  async findPositions(ids: string[]): Promise<number[]> {
    const { tx, stream } = this.scope;
    const rows = await tx.all<{ position: number }>(
      sql`select position from entries where id ${tx.isIn(ids)} and stream + 0 = ${stream.num}`,
    );
    return rows.map(({ position }) => position);
  }

  /** The entries with these turn numbers, in order. */
  turns(numbers: number[]): Promise<NumberedEntry[]> {
    return readTurns(this.scope, numbers);
  }

  /** The turn of each of these entries that has one, by position. */
  findTurnNumbers(entries: StoredEntry[]): Promise<Map<number, number>> {
    return readTurnNumbers(
      this.scope,
      entries.map(({ position }) => position),
    );
  }

  /** For each secondary key, the entries that carry it, current or not, latest first. */
  async findBySecondaryKeys(secondaryKeys: string[]): Promise<Map<string, StoredEntry[]>> {
    const { tx, stream } = this.scope;
    const rows = await selectEntries(
      tx,
      sql`
      select concat_ws('\t', ${SOURCE_ENTRY}, mark) as line from marks as source
      where stream = ${stream.num} and mark ${tx.isIn(secondaryKeys)}`,
    );
    for (const key of new Set(this.scope.overlay ? secondaryKeys : []))
      for (const entry of findAddedWith(this.scope.overlay, key)) rows.push([entry, key]);
    const found = new Map<string, StoredEntry[]>();
    for (const [entry, key = ""] of rows.sort(([a], [b]) => byClock(b, a)))
      found.get(key)?.push(entry) ?? found.set(key, [entry]);
    return found;
  }

  /** The last entries to arrive with a secondary key, current or not, latest first. */
  async latestBySecondaryKey(secondaryKey: string, limit: number): Promise<StoredEntry[]> {
    const { tx, stream } = this.scope;
    const rows = await selectEntries(
      tx,
      sql`
      select ${SOURCE_ENTRY} as line from marks as source
      where stream = ${stream.num} and mark = ${secondaryKey} order by position desc ${limitTo(limit)}`,
    );
    const added = findAddedWith(this.scope.overlay, secondaryKey).slice(-limit);
    return [...rows.map(([entry]) => entry), ...added].sort((a, b) => byClock(b, a));
  }

  /** For each of these entries that has been replaced, the id of an entry that replaced it. */
  async successors(entries: Entry[]): Promise<Map<string, string>> {
    const edges = await readSuccessors(
      this.scope,
      entries.map(({ id }) => id),
    );
    return new Map(
      edges.sort((a, b) => compareText(a.successor, b.successor)).map(({ id, successor }) => [id, successor]),
    );
  }

  /** An entry and what it replaced, or what replaced it, however many steps away. Latest first, erased ones too. */
  async lineage(starts: StoredEntry[], direction: "earlier" | "later"): Promise<StoredEntry[]> {
    const found = new Map<string, StoredEntry>();
    for (let step = starts; step.length > 0; ) {
      for (const entry of step) found.set(entry.id, entry);
      const next =
        direction === "earlier"
          ? step.flatMap(({ replaces }) => replaces)
          : (
              await readSuccessors(
                this.scope,
                step.map(({ id }) => id),
              )
            ).map(({ successor }) => successor);
      step = await readEntriesById(
        this.scope,
        next.filter((id) => !found.has(id)),
      );
    }
    return [...found.values()].sort((a, b) => byClock(b, a));
  }

  /** Every entry's id and position, in the order on which all machines agree. */
  contents(): Promise<{ id: string; position: number }[]> {
    const { tx, stream } = this.scope;
    return tx.all(sql`select id, position from entries where stream = ${stream.num} order by clock, id`);
  }
}
