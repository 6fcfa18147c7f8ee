import { InputError } from "../../lib/errors.ts";
import { entryOf, type StoredEntry } from "../db/database.ts";
import { type Shelf, shelvesOf } from "../projections/partitions.ts";
import { file } from "../projections/projection.ts";
import { type NumberedEntry, numberedEntries, turnsAt } from "../projections/turns.ts";
import { entriesById, headsOf, type Scope, successorsOf } from "../projections/view.ts";
import { entryLines, readEntryLines } from "./bulk.ts";
import { byClock, compareText, type Entry, idRange, type StreamRef, type StreamType } from "./entry.ts";

export interface ShelvedEntry extends StoredEntry {
  /** Its place on the shelf, which serves as a cursor. */
  place: string;
}

export interface Page {
  limit: number;
  /** Only entries before this place. */
  before?: string | undefined;
  /** Only entries that carry this mark. */
  mark?: string | undefined;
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
  textOf(entry: Entry): string {
    return file(entry, this.scope.filers).filing.text ?? "";
  }

  /** The shelves that hold anything, with their totals. */
  async shelves(): Promise<Shelf[]> {
    return (await shelvesOf(this.scope.sql, this.scope.stream)).filter((shelf) => shelf.entries > 0);
  }

  /** The last entries of some shelves, latest first. Its cost does not grow with the shelves. */
  async latest(shelves: Shelf[], { limit, before, mark }: Page): Promise<ShelvedEntry[]> {
    const { sql, stream } = this.scope;
    const found: ShelvedEntry[] = [];
    for (const shelf of shelves) {
      let query = sql.db
        .selectFrom("heads")
        .innerJoin("entries", (join) =>
          join.onRef("entries.stream", "=", "heads.stream").onRef("entries.position", "=", "heads.position"),
        )
        .selectAll("entries")
        .select("place")
        .where("shelf", "=", shelf.num);
      if (before) query = query.where("place", "<", before);
      if (mark) {
        const marked = sql.db
          .selectFrom("marks")
          .select("position")
          .where("stream", "=", stream)
          .where("mark", "=", mark);
        query = query.where("heads.position", "in", marked);
      }
      const rows = await query.orderBy("place", "desc").limit(limit).execute();
      for (const row of rows) found.push({ ...entryOf(row), place: row.place });
    }
    return found.sort((a, b) => compareText(b.place, a.place)).slice(0, limit);
  }

  /** What nothing has replaced under these keys, the winner first. */
  async current(...keys: string[]): Promise<StoredEntry[]> {
    return (await headsOf(this.scope, keys)).map(({ entry }) => entry).sort((a, b) => byClock(b, a));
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
    return found[0] && entryOf(found[0]);
  }

  async at(positions: number[]): Promise<StoredEntry[]> {
    if (positions.length === 0) return [];
    const { sql, stream } = this.scope;
    const entries = sql.db.selectFrom("entries").select(entryLines("stream").as("lines")).where("stream", "=", stream);
    const found = await entries.where("position", "in", sql.list(positions)).executeTakeFirst();
    return readEntryLines(found?.lines).map(([, entry]) => entry);
  }

  async positionsOf(ids: string[]): Promise<number[]> {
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
  turnsOf(entries: StoredEntry[]): Promise<Map<number, number>> {
    return turnsAt(
      this.scope.sql,
      this.scope.stream,
      entries.map(({ position }) => position),
    );
  }

  /** For each mark, the entries that carry it, current or not, latest first. */
  async marked(marks: string[]): Promise<Map<string, StoredEntry[]>> {
    const { sql, stream } = this.scope;
    const rows = await sql.db
      .selectFrom("marks")
      .innerJoin("entries", (join) =>
        join.onRef("entries.stream", "=", "marks.stream").onRef("entries.position", "=", "marks.position"),
      )
      .selectAll("entries")
      .select("mark")
      .where("marks.stream", "=", stream)
      .where("mark", "in", sql.list(marks))
      .execute();
    const found = new Map<string, StoredEntry[]>();
    for (const row of rows.sort((a, b) => b.clock - a.clock || compareText(b.id, a.id))) {
      const entries = found.get(row.mark) ?? [];
      entries.push(entryOf(row));
      found.set(row.mark, entries);
    }
    return found;
  }

  /** For each of these entries that has been replaced, the id of an entry that replaced it. */
  async successors(entries: Entry[]): Promise<Map<string, string>> {
    const edges = await successorsOf(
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
              await successorsOf(
                this.scope,
                step.map(({ id }) => id),
              )
            ).map(({ successor }) => successor);
      step = await entriesById(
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
