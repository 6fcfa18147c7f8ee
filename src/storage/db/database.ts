import sql, { type Sql } from "sql-template-tag";

export type DatabaseKind = "sqlite" | "postgresql";
export type Row = Record<string, string | number | null>;

/** SQLite compiles a statement anew at every run if its limit is a bare parameter. */
export const limitTo = (rows: number): Sql => sql`limit cast(${rows} as bigint)`;

/** One open transaction. Both databases run the same statements; what they spell differently is a method here. */
export interface Transaction {
  readonly kind: DatabaseKind;
  all<Found>(statement: Sql): Promise<Found[]>;
  /** Runs a change in its turn, without waiting for it. If it fails, so does the transaction. */
  send(statement: Sql): void;
  /** As `send`. A row whose key is there already is passed over. */
  insertMany(table: string, rows: readonly Row[]): void;
  /** Follows a column, and tests it against a list of any length. */
  isIn(values: readonly string[] | readonly number[]): Sql;
  /** A table of any size, with the columns `key` and `value`. */
  pairs(values: ReadonlyMap<string, string>): Sql;
  /** Selects a name and a value that belong with those in `meta`, but that only this database can tell. */
  readonly ownMeta: Sql;
  readFormatVersion(): Promise<number>;
  writeFormatVersion(version: number): void;
  /** Runs `action` once all that this transaction has seen is committed, and never if it is rolled back. */
  onCommit(action: () => void): void;
}

export type Access =
  | { mode: "read" }
  /** On disk when it resolves. It runs alone on its `streams` or, if it names none, alone among all writes. */
  | { mode: "write"; streams?: readonly string[] | undefined }
  /** Outlives its process, but a power cut may undo it. It runs alone among its kind. */
  | { mode: "bookkeeping" }
  /** Bookkeeping in one statement, which needs no lock. */
  | { mode: "counting" };

/** Work that runs several queries at once may still be at it when one has failed, and the connection has moved on. */
export function refuseEnded(hasEnded: boolean): void {
  if (hasEnded) throw new Error("A statement came after the end of its transaction");
}

export type Work<Result> = (tx: Transaction) => Promise<Result>;

export interface Database {
  transaction<Result>(access: Access, work: Work<Result>): Promise<Result>;
  /** Clears deleted rows from the files, as far as the database can. */
  scrub(): Promise<void>;
  describe(): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}
