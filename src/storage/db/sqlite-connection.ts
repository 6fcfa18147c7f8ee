import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { errorMessage, StoreError } from "../../lib/errors.ts";

/** Before this version, processes that share a write-ahead log can corrupt it. */
const SAFE_SQLITE = 3_051_003;
const LOCK_TIMEOUT_MS = 120_000;
const BUSY = "database is locked";

/** By SQLite's own fixed message for each result code: the Node 20 binding drops the code from a failed query. */
const REMEDIES = Object.entries({
  [BUSY]: "Another process has held it for two minutes. Stop that process, then try again.",
  "readonly database": "Make the file and its folder writable, then try again.",
  "disk I/O error": "The disk may be full or failing. Free some space, then try again.",
  malformed: "The file is damaged. Run throughline doctor, which says how to get your work back.",
  "disk is full": "Free some space, then try again.",
  "unable to open database":
    "Check that THROUGHLINE_HOME names a folder that you can write to, on a disk with free space.",
  "file is not a database":
    "The file is damaged, or is not a Throughline store. Run throughline doctor, or set THROUGHLINE_HOME to another folder.",
});

export function explainSqliteError(path: string, error: unknown): unknown {
  const [, next] = REMEDIES.find(([message]) => errorMessage(error).includes(message)) ?? [];
  return next ? new StoreError(`The store at ${path} failed: ${errorMessage(error)}.`, { next, cause: error }) : error;
}

export const isBusy = (error: unknown): boolean => error instanceof StoreError && errorMessage(error.cause) === BUSY;

export const isDamage = (error: unknown): error is StoreError =>
  error instanceof StoreError && /malformed|not a database/.test(errorMessage(error.cause));

export function locateDriver(): string {
  const builtIn = process.versions.sqlite?.split(".").reduce((number, part) => number * 1000 + Number(part), 0) ?? 0;
  return builtIn >= SAFE_SQLITE ? "node:sqlite" : createRequire(import.meta.url).resolve("@photostructure/sqlite");
}

export const loadDriver = (): typeof import("@photostructure/sqlite") => createRequire(import.meta.url)(locateDriver());

/** One SQLite connection that waits for locks without blocking the process, and explains its failures. */
export class SqliteConnection {
  readonly #path: string;
  readonly #database: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();

  constructor(path: string) {
    this.#path = path;
    try {
      this.#database = new (loadDriver().DatabaseSync)(path);
    } catch (error) {
      throw explainSqliteError(this.#path, error);
    }
  }

  get isInTransaction(): boolean {
    return this.#database.isTransaction;
  }

  /** Tries again for as long as another process holds a lock. */
  async whenFree<Result>(attempt: () => Result | Promise<Result>, timeoutMs = LOCK_TIMEOUT_MS): Promise<Result> {
    const deadline = Date.now() + timeoutMs;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw error;
        // SQLite's own wait backs off to 100 ms, which lets a busy process starve the others.
        await sleep(1 + Math.random() * 4);
      }
    }
  }

  /** Fails at once if another process holds a lock that it needs. */
  all<Row>(sql: string, values: readonly unknown[] = []): Row[] {
    try {
      return this.#prepare(sql).all(...values);
    } catch (error) {
      throw explainSqliteError(this.#path, error);
    }
  }

  /** Waits for any lock that it needs. */
  run<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return this.whenFree(() => this.all(sql, values));
  }

  /** A prepared pragma takes effect when it is prepared, and not when it is run. */
  setPragma(setting: string): void {
    try {
      this.#database.exec(`pragma ${setting}`);
    } catch (error) {
      throw explainSqliteError(this.#path, error);
    }
  }

  /** After a full disk, SQLite has rolled back already. */
  rollBack(): void {
    if (this.isInTransaction) this.all("rollback");
  }

  close(): void {
    this.#database.close();
  }

  #prepare(sql: string): StatementSyncInstance {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#database.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
