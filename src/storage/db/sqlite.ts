import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { DEFECT_LOG } from "../../lib/defects.ts";
import { errorMessage, StoreError } from "../../lib/errors.ts";
import type { Access, Database, Work } from "./database.ts";
import { refuseNewerFormat, SQLITE_FILE, sqlitePathIn } from "./format.ts";
import { commitGroup, type PendingWrite } from "./group-commit.ts";
import { SqliteConnection } from "./sqlite-connection.ts";
import { SqliteTransaction } from "./sqlite-transaction.ts";

const COUNTING_TIMEOUT_MS = 250;
const SCRUB_TIMEOUT_MS = 30_000;

const PRAGMAS = [
  // On macOS, only a full sync reaches the disk itself.
  "fullfsync = on",
  "cache_size = -32000",
  "journal_size_limit = 33554432",
  // What undoes one statement or one savepoint would otherwise go to a new file on nearly every write.
  "temp_store = memory",
];

function createPrivately(home: string, path: string): void {
  if (existsSync(path)) return;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    // A folder that holds other things is not ours to close. The file is private either way, and its log follows it.
    if (
      readdirSync(home).every(
        (name) => [".env", "app", "backups", "cache", DEFECT_LOG].includes(name) || name.startsWith(SQLITE_FILE),
      )
    )
      chmodSync(home, 0o700);
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  } catch (cause) {
    const next = "Set THROUGHLINE_HOME to a folder that you can write to.";
    throw new StoreError(`The store cannot be created: ${errorMessage(cause)}.`, { next, cause });
  }
}

/** One connection, on which transactions take turns. */
class SqliteDatabase implements Database {
  readonly #path: string;
  readonly #connection: SqliteConnection;
  readonly #inTurn = pLimit(1);
  readonly #writes: PendingWrite[] = [];
  #draining: Promise<void> | undefined;
  /** Undefined until this connection first writes. */
  #isSynced: boolean | undefined;

  constructor(path: string, connection: SqliteConnection) {
    this.#path = path;
    this.#connection = connection;
  }

  transaction<Result>({ mode }: Access, work: Work<Result>): Promise<Result> {
    if (mode === "read") return this.#inTurn(() => this.#read(work));
    return new Promise((resolve, fail) => {
      const perform: PendingWrite["perform"] = async (tx) => {
        const result = await work(tx);
        return () => resolve(result);
      };
      const write = { needsSync: mode === "write", perform, fail };
      if (mode === "counting") void this.#commitWhenFree([write], COUNTING_TIMEOUT_MS);
      else {
        this.#writes.push(write);
        this.#draining ??= this.#drain();
      }
    });
  }

  scrub(): Promise<void> {
    return this.#inTurn(async () => {
      this.#setSynced(true);
      // Deleting leaves old bytes in free pages and in the log. Rewriting the file and emptying the log removes both.
      this.#connection.setPragma("temp_store = file");
      await this.#connection.run("vacuum").finally(() => this.#connection.setPragma("temp_store = memory"));
      for (const deadline = Date.now() + SCRUB_TIMEOUT_MS; Date.now() < deadline; await sleep(5)) {
        const [result] = await this.#connection.run<{ busy: number }>("pragma wal_checkpoint(truncate)");
        if (result?.busy === 0) return;
      }
      throw new StoreError("The text is erased from the store, but another process keeps its log from being emptied.", {
        next: "Close other programs that read the store; the next Throughline process to start empties the log.",
      });
    });
  }

  describe(): Promise<Record<string, unknown>> {
    return this.#inTurn(async () => {
      const [row] = await this.#connection.run<{ version: string }>("select sqlite_version() as version");
      const sizes = [this.#path, `${this.#path}-wal`].map(
        (file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0,
      );
      return { kind: "sqlite", path: this.#path, sqlite: row?.version, bytes: sizes.reduce((a, b) => a + b) };
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    await this.#inTurn(async () => {
      // The Node 20 binding does not merge the log on closing, and people back up the one file that they see.
      if (this.#isSynced !== undefined) await this.#connection.run("pragma wal_checkpoint(truncate)").catch(() => {});
      this.#connection.close();
    });
  }

  async #read<Result>(work: Work<Result>): Promise<Result> {
    const tx = new SqliteTransaction(this.#connection);
    this.#connection.all("begin");
    const result = await tx.perform(work).finally(() => this.#connection.rollBack());
    for (const action of tx.commitActions) action();
    return result;
  }

  async #drain(): Promise<void> {
    while (this.#writes.length > 0) {
      // Requests that have arrived already get to join the group.
      await nextTurn();
      await this.#commitWhenFree(this.#writes);
    }
    this.#draining = undefined;
  }

  /** Waits for another process's lock outside the turn, so that reads go on. */
  async #commitWhenFree(queue: PendingWrite[], timeoutMs?: number): Promise<void> {
    const attempt = (): Promise<void> => {
      const isSynced = queue.some(({ needsSync }) => needsSync);
      this.#setSynced(isSynced);
      // A deferred transaction would meet the lock only at its first write.
      this.#connection.all("begin immediate");
      return commitGroup(this.#connection, queue, isSynced);
    };
    await this.#connection
      .whenFree(() => this.#inTurn(attempt), timeoutMs)
      .catch((error: unknown) => queue.shift()?.fail(error));
  }

  #setSynced(isSynced: boolean): void {
    if (isSynced !== this.#isSynced) this.#connection.setPragma(`synchronous = ${isSynced ? "full" : "normal"}`);
    this.#isSynced = isSynced;
  }
}

export async function openSqlite(home: string): Promise<Database> {
  const path = sqlitePathIn(home);
  createPrivately(home, path);
  const connection = new SqliteConnection(path);
  try {
    refuseNewerFormat(await new SqliteTransaction(connection).readFormatVersion());
    await connection.run("pragma journal_mode = wal");
    for (const pragma of PRAGMAS) await connection.run(`pragma ${pragma}`);
  } catch (error) {
    connection.close();
    throw error;
  }
  return new SqliteDatabase(path, connection);
}
