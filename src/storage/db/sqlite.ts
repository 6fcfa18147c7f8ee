import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql as raw, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import { errorMessage, StoreError } from "../../lib/errors.ts";
import type { Database, Sql } from "./database.ts";
import { createQueue, kyselyOver } from "./dialect.ts";
import { refuseNewerFormat } from "./migrations.ts";
import { SqliteConnection } from "./sqlite-connection.ts";

const FILE_NAME = "throughline.db";
const COUNTING_TIMEOUT_MS = 250;
const SCRUB_TIMEOUT_MS = 30_000;

export const sqlitePathIn = (home: string): string => join(home, FILE_NAME);

function createPrivately(home: string, path: string): void {
  if (existsSync(path)) return;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    // A folder that holds other things is not ours to close. The file is private either way, and its log follows it.
    if (readdirSync(home).every((name) => name === ".env" || name === "app" || name.startsWith(FILE_NAME)))
      chmodSync(home, 0o700);
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  } catch (cause) {
    const next = "Set THROUGHLINE_HOME to a folder that you can write to.";
    throw new StoreError(`The store cannot be created: ${errorMessage(cause)}.`, { next, cause });
  }
}

function sqlOver(connection: SqliteConnection): Sql {
  return {
    db: kyselyOver(connection, {
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    }),
    list: (values) => raw`(select value from json_each(${JSON.stringify(values)}))`,
    pairs(values) {
      const members = Array.from(values, ([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
      return raw`json_each(${`{${members.join()}}`})`;
    },
    async insertMany(table, rows) {
      if (!rows[0]) return;
      const columns = Object.keys(rows[0]);
      const insert = `insert into ${table} (${columns}) values (${columns.map(() => "?")}) on conflict do nothing`;
      connection.runMany(insert, rows.map(Object.values));
    },
    async define(statement) {
      await connection.run(statement);
    },
    async formatVersion() {
      const [row] = await connection.run<{ user_version: number }>("pragma user_version");
      return row?.user_version ?? 0;
    },
    async setFormatVersion(version) {
      await connection.run(`pragma user_version = ${version}`);
    },
  };
}

async function scrub(connection: SqliteConnection): Promise<void> {
  connection.exec("pragma synchronous = full");
  // Deleting leaves old bytes in free pages and in the log. Rewriting the file and emptying the log removes both.
  await connection.run("vacuum");
  for (const deadline = Date.now() + SCRUB_TIMEOUT_MS; Date.now() < deadline; await sleep(5)) {
    const [result] = await connection.run<{ busy: number }>("pragma wal_checkpoint(truncate)");
    if (result?.busy === 0) return;
  }
  throw new StoreError("The text is erased from the store, but another process keeps its log from being emptied.", {
    next: "Close other programs that read the store; the next Throughline process to start empties the log.",
  });
}

export async function openSqlite(home: string): Promise<Database> {
  const path = sqlitePathIn(home);
  createPrivately(home, path);
  const connection = new SqliteConnection(path);
  const sql = sqlOver(connection);
  try {
    refuseNewerFormat(await sql.formatVersion());
    await connection.run("pragma journal_mode = wal");
    // On macOS, only a full sync reaches the disk itself.
    for (const pragma of [
      "synchronous = full",
      "fullfsync = on",
      "cache_size = -32000",
      "journal_size_limit = 33554432",
    ]) {
      await connection.run(`pragma ${pragma}`);
    }
  } catch (error) {
    connection.close();
    throw error;
  }

  const [inTurn, inWritersTurn] = [createQueue(), createQueue()];
  const attempt: Database["transaction"] = (mode, work) =>
    inTurn(async () => {
      if (mode === "read") await connection.run("begin");
      else {
        // Through `exec`, since a prepared pragma takes effect when it is prepared and not when it is run.
        connection.exec(`pragma synchronous = ${mode === "write" ? "full" : "normal"}`);
        connection.beginWriting();
      }
      try {
        const result = await work(sql);
        await connection.run("commit");
        return result;
      } catch (error) {
        await connection.rollBack();
        throw error;
      }
    });

  return {
    // Writers wait for another process outside the turn, so that reads go on.
    transaction(mode, work) {
      if (mode === "read") return attempt(mode, work);
      if (mode === "counting") return connection.whenFree(() => attempt(mode, work), COUNTING_TIMEOUT_MS);
      return inWritersTurn(() => connection.whenFree(() => attempt(mode, work)));
    },
    scrub: () => inTurn(() => scrub(connection)),
    describe: () =>
      inTurn(async () => {
        const [row] = await connection.run<{ version: string }>("select sqlite_version() as version");
        const sizes = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0);
        return { kind: "sqlite", path, sqlite: row?.version, bytes: sizes.reduce((a, b) => a + b) };
      }),
    close: () =>
      inWritersTurn(() =>
        inTurn(async () => {
          // The Node 20 binding does not merge the log on closing, and people back up the one file that they see.
          await connection.run("pragma wal_checkpoint(truncate)").catch(() => {});
          connection.close();
        }),
      ),
  };
}
