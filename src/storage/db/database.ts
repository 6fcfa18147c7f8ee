import type { Generated, Kysely, RawBuilder } from "kysely";
import type { Entry, StreamType } from "../log/entry.ts";

export interface EntryRow {
  stream: number;
  position: number;
  id: string;
  key: string;
  clock: number;
  at: string;
  author: string;
  kind: string;
  replaces: string;
  /** JSON, which also keeps NUL and broken surrogates safe from the database's idea of text. */
  body: string | null;
}

export interface JobRow {
  id: string;
  caller: string;
  /** A hash of the call, while it runs. */
  call: string | null;
  stream: string | null;
  started: number;
  state: "running" | "done" | "failed" | "cancelled";
  /** JSON: the answer, or the text of the failure. */
  outcome: string | null;
}

export interface UsageRow {
  day: string;
  id: string;
  model: string;
  job: string;
  caller: string;
  input: number;
  output: number;
  reserved: number;
}

export interface TokenRow {
  name: string;
  hash: string;
  /** JSON: what it may do. */
  rights: string;
  created: string;
  /** The last minute, since 1970, in which it was used, and how often. */
  minute: number;
  requests: number;
}

export interface Tables {
  meta: { name: string; value: string };
  streams: {
    num: Generated<number>;
    id: string;
    type: StreamType;
    clock: number;
    position: number;
    updated_at: string;
  };
  entries: EntryRow;

  // The view: all derived from entries.
  successors: { stream: number; id: string; successor: string };
  forgotten: { stream: number; id: string };
  shelves: {
    num: Generated<number>;
    stream: number;
    name: string;
    entries: number;
    documents: number;
    terms: number;
    reach: number;
  };
  heads: { stream: number; key: string; position: number; shelf: number; place: string };
  marks: { stream: number; mark: string; position: number };
  postings: { segment: number; term: string; packed: string };
  turns: { stream: number; turn: number; position: number };

  // This store's own affairs: never exported or synced.
  jobs: JobRow;
  usage: UsageRow;
  tokens: TokenRow;
  leases: { name: string; holder: string; expires: number };
  remotes: { remote: string; kind: string; name: string; value: string };
}

/** One transaction, with the few operations that databases spell differently. */
export interface Sql {
  db: Kysely<Tables>;
  /** The right side of `in`, for a list of any length. */
  list<Value extends string | number>(values: readonly Value[]): RawBuilder<Value>;
  /** A table of any size, with the columns `key` and `value`. */
  pairs(values: ReadonlyMap<string, string>): RawBuilder<unknown>;
  insertMany<Table extends keyof Tables>(table: Table, rows: readonly Tables[Table][]): Promise<void>;
  /** Runs a statement of a migration, which is written as SQLite spells it. */
  define(statement: string): Promise<void>;
  formatVersion(): Promise<number>;
  setFormatVersion(version: number): Promise<void>;
}

/**
 * A `write` is on disk when it resolves. `bookkeeping` outlives its process, but a power cut may undo it. Each of
 * the two runs alone among its kind. `counting` is bookkeeping in one statement, which needs no lock.
 */
export type Mode = "read" | "write" | "bookkeeping" | "counting";

export interface Database {
  transaction<Result>(mode: Mode, work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Clears deleted rows from the files, as far as the database can. */
  scrub(): Promise<void>;
  describe(): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

/** An entry, with its order of arrival in this store. */
export interface StoredEntry extends Entry {
  position: number;
}

export function toEntry(row: Omit<EntryRow, "stream">): StoredEntry {
  const { position, id, clock, at, author, kind, key } = row;
  const body = row.body === null ? null : JSON.parse(row.body);
  return { position, id, clock, at, author, kind, key, replaces: JSON.parse(row.replaces), body };
}

export function toRow(stream: number, entry: StoredEntry): EntryRow {
  const { position, id, key, clock, at, author, kind } = entry;
  const body = entry.body && JSON.stringify(entry.body);
  return { stream, position, id, key, clock, at, author, kind, replaces: JSON.stringify(entry.replaces), body };
}
