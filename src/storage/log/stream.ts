import { InputError } from "../../lib/errors.ts";
import { type StoredEntry, toEntry } from "../db/database.ts";
import { type Partition, readPartitions } from "../projections/partitions.ts";
import { projectEntry } from "../projections/projection.ts";
import { type NumberedEntry, numberedEntries, turnsAt } from "../projections/turns.ts";
import { readEntriesById, readHeads, readSuccessors, type Scope } from "../projections/view.ts";
import { entryLines, readEntryLines } from "./bulk.ts";
import { byClock, compareText, type Entry, idRange, type StreamRef, type StreamType } from "./entry.ts";

export interface SortedEntry extends StoredEntry {
  /** Its sort key in the partition, which serves as a cursor. */
  sortKey: string;
}

export interface Page {
  limit: number;
  /** Only entries before this sort key. */
  before?: string | undefined;
  /** Only entries that carry this secondary key. */
  secondaryKey?: string | undefined;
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
  readonly updatedAt: string;
  protected readonly scope: Scope;

  constructor(scope: Scope, row: StreamRef & { updated_at: string }) {
    this.scope = scope;
    this.id = row.id;
    this.type = row.type;
    this.updatedAt = row.updated_at;
  }

  /** What search finds an entry by. */
  extractText(entry: Entry): string {
    return projectEntry(entry, this.scope.projectors).projection.text ?? "";
  }

  /** The partitions that hold anything, with their totals. */
  async partitions(): Promise<Partition[]> {
    return (await readPartitions(this.scope.sql, this.scope.stream)).filter((partition) => partition.entries > 0);
  }

  /** The last entries of some partitions, latest first. Its cost does not grow with the partitions. */
  async latest(partitions: Partition[], { limit, before, secondaryKey }: Page): Promise<SortedEntry[]> {
    const { sql, stream } = this.scope;
    const found: SortedEntry[] = [];
    for (const partition of partitions) {
      let query = sql.db
        .selectFrom("heads")
        .innerJoin("entries", (join) =>
          join.onRef("entries.stream", "=", "heads.stream").onRef("entries.position", "=", "heads.position"),
        )
        .selectAll("entries")
        .select("place")
        .where("shelf", "=", partition.num);
      if (before) query = query.where("place", "<", before);
      if (secondaryKey) {
        const findBySecondaryKeys = sql.db
          .selectFrom("marks")
          .select("position")
          .where("stream", "=", stream)
          .where("mark", "=", secondaryKey);
        query = query.where("heads.position", "in", findBySecondaryKeys);
      }
      const rows = await query.orderBy("place", "desc").limit(limit).execute();
      for (const row of rows) found.push({ ...toEntry(row), sortKey: row.place });
    }
    return found.sort((a, b) => compareText(b.sortKey, a.sortKey)).slice(0, limit);
  }

  /** What nothing has replaced under these keys, the winner first. */
  async current(...keys: string[]): Promise<StoredEntry[]> {
    return (await readHeads(this.scope, keys)).map(({ entry }) => entry).sort((a, b) => byClock(b, a));
  }

  /** The entry with this id, short or whole. */
  async find(typedId: string): Promise<StoredEntry | undefined> {
    const range = idRange(typedId);
    if (!range) return undefined;
    const { sql, stream } = this.scope;
    const rows = await sql.db
      .selectFrom("entries")
      .selectAll()
      .where("id", ">=", range[0])
      .where("id", "<=", range[1])
      .execute();
    const found = rows.filter((row) => row.stream === stream && row.body !== null);
    if (found.length > 1) {
      const ids = found.map(({ id }) => id).join(" or ");
      throw new InputError(`More than one entry has the id ${typedId}.`, { next: `Use ${ids}.` });
    }
    return found[0] && toEntry(found[0]);
  }

  async at(positions: number[]): Promise<StoredEntry[]> {
    if (positions.length === 0) return [];
    const { sql, stream } = this.scope;
    const entries = sql.db.selectFrom("entries").select(entryLines("stream").as("lines")).where("stream", "=", stream);
    const found = await entries.where("position", "in", sql.list(positions)).executeTakeFirst();
    return readEntryLines(found?.lines).map(([, entry]) => entry);
  }

  async findPositions(ids: string[]): Promise<number[]> {
    const { sql, stream } = this.scope;
    const rows = await sql.db
      .selectFrom("entries")
      .select(["stream", "position"])
      .where("id", "in", sql.list(ids))
      .execute();
    return rows.filter((row) => row.stream === stream).map(({ position }) => position);
  }

  /** The entries with these turn numbers, in order. */
  turns(numbers: number[]): Promise<NumberedEntry[]> {
    return numberedEntries(this.scope.sql, this.scope.stream, numbers);
  }

  /** The turn of each of these entries that has one, by position. */
  findTurnNumbers(entries: StoredEntry[]): Promise<Map<number, number>> {
    return turnsAt(
      this.scope.sql,
      this.scope.stream,
      entries.map(({ position }) => position),
    );
  }

  /** For each secondary key, the entries that carry it, current or not, latest first. */
  async findBySecondaryKeys(secondaryKeys: string[]): Promise<Map<string, StoredEntry[]>> {
    const { sql, stream } = this.scope;
    const rows = await sql.db
      .selectFrom("marks")
      .innerJoin("entries", (join) =>
        join.onRef("entries.stream", "=", "marks.stream").onRef("entries.position", "=", "marks.position"),
      )
      .selectAll("entries")
      .select("mark")
      .where("marks.stream", "=", stream)
      .where("mark", "in", sql.list(secondaryKeys))
      .execute();
    const found = new Map<string, StoredEntry[]>();
    for (const row of rows.sort((a, b) => b.clock - a.clock || compareText(b.id, a.id))) {
      const entries = found.get(row.mark) ?? [];
      entries.push(toEntry(row));
      found.set(row.mark, entries);
    }
    return found;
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
    const entries = this.scope.sql.db.selectFrom("entries").select(["id", "position"]);
    return entries.where("stream", "=", this.scope.stream).orderBy("clock").orderBy("id").execute();
  }
}
