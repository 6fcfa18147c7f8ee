import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql as raw } from "kysely";
import pg from "pg";
import { ConfigError, errorCode, errorMessage, StoreError } from "../../lib/errors.ts";
import type { Database, Mode, Sql } from "./database.ts";
import { createQueue, kyselyOver } from "./dialect.ts";

const SCHEMA = "throughline";
const CONNECTIONS = 8;
const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 120_000;
const LOCK_SPACE = 0x74_68_72_75;

/*
 * Every query is written to walk an index, and statistics, which an import outdates, can only talk the planner out
 * of that. A replica that freezes inside a transaction is cut off, or it would hold the lock for good.
 */
const SETTINGS = Object.entries({
  search_path: SCHEMA,
  jit: "off",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  idle_in_transaction_session_timeout: "'60s'",
})
  .map(([name, value]) => `set local ${name} = ${value}`)
  .join("; ");

const UNSYNCED = "set local synchronous_commit = off";
const BEGIN: Record<Mode, string> = {
  read: `begin isolation level repeatable read read only; ${SETTINGS}`,
  write: `begin isolation level read committed; ${SETTINGS}; select pg_advisory_xact_lock(${LOCK_SPACE}, 1)`,
  bookkeeping: `begin isolation level read committed; ${SETTINGS}; ${UNSYNCED}; select pg_advisory_xact_lock(${LOCK_SPACE}, 2)`,
  counting: `begin isolation level read committed; ${SETTINGS}; ${UNSYNCED}`,
};

/** By the start of the SQLSTATE. Any other that the server gives is a defect of ours. */
const REMEDIES = Object.entries({
  "28": "Check the user and password in THROUGHLINE_DATABASE_URL.",
  "3D": "Create that database, or correct THROUGHLINE_DATABASE_URL.",
  "42501": "Make the user in THROUGHLINE_DATABASE_URL the owner of the database.",
  "25006": "Point THROUGHLINE_DATABASE_URL at the primary server.",
  "53": "It is out of disk, memory or connections. Free some, then try again.",
});
const WHEN_DOWN = "Check that it is running, then try again.";

function explained(error: unknown, doubt = ""): unknown {
  const state = error instanceof pg.DatabaseError ? (error.code ?? "") : "08";
  const next = /^(?:08|57|58|25P03)/.test(state) ? WHEN_DOWN : REMEDIES.find(([start]) => state.startsWith(start))?.[1];
  const cause = errorMessage(error) || errorCode(error);
  return next ? new StoreError(`The PostgreSQL database failed: ${cause}.${doubt}`, { next, cause: error }) : error;
}

type Run = (text: string, values?: readonly unknown[]) => Promise<pg.QueryResult>;

/** Text compares by bytes and integers have 64 bits, as in SQLite. */
const translated = (statement: string): string =>
  statement
    .replace(" without rowid", "")
    .replace("integer primary key", "bigint generated always as identity primary key")
    .replace(/\binteger\b/g, "bigint")
    .replace(/\btext\b/g, 'text collate "C"');

function sqlOver(run: Run): Sql {
  let isSetUp = false;
  const connection = {
    // `in` takes no array, and a subquery in its place would hide the values from the index.
    executeQuery: ({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) =>
      run(sql.replaceAll(" in any(", " = any("), parameters),
    streamQuery(): never {
      throw new Error("The journal reads in pages, not streams");
    },
  };
  return {
    db: kyselyOver(connection, {
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db) => new PostgresIntrospector(db),
    }),
    list: (values) => raw`any(${values})`,
    pairs: (values) =>
      raw`unnest(${[...values.keys()]}::text[], ${[...values.values()]}::text[]) as pairs (key, value)`,
    async insertMany(table, rows) {
      if (rows.length === 0) return;
      const insert = `insert into ${table} select * from json_populate_recordset(null::${table}, $1) on conflict do nothing`;
      await run(insert, [
        JSON.stringify(rows, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
      ]);
    },
    async define(statement) {
      if (!(await run("select from pg_namespace where nspname = $1", [SCHEMA])).rowCount)
        await run(`create schema ${SCHEMA}`);
      await run(translated(statement));
    },
    async formatVersion() {
      isSetUp ||= Boolean(
        (await run("select from pg_tables where schemaname = $1 and tablename = 'meta'", [SCHEMA])).rowCount,
      );
      return isSetUp ? Number((await run("select value from meta where name = 'format'")).rows[0]?.value ?? 0) : 0;
    },
    async setFormatVersion(version) {
      await run("insert into meta values ('format', $1) on conflict (name) do update set value = $1", [version]);
    },
  };
}

export function openPostgres(url: string): Database {
  // The address is never quoted, since it holds a password.
  if (!/^postgres(?:ql)?:\/\//i.test(url)) {
    throw new ConfigError("THROUGHLINE_DATABASE_URL is not a PostgreSQL address.", {
      next: "Start it with postgres://.",
    });
  }
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
    keepAlive: true,
    application_name: "throughline",
    types,
  });
  // A connection that breaks between queries is dropped by the pool, or fails its next query.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const sqls = new WeakMap<pg.PoolClient, Sql>();
  const fail = (error: unknown): never => {
    throw explained(error);
  };

  const transaction: Database["transaction"] = async (mode, work) => {
    const client = await pool.connect().catch(fail);
    const run: Run = (text, values) => client.query(text, values && [...values]).catch(fail);
    const sql = sqls.get(client) ?? sqlOver(run);
    sqls.set(client, sql);
    let isBroken = false;
    try {
      await run(BEGIN[mode]);
      const result = await work(sql);
      await client.query("commit").catch((error: unknown) => {
        throw explained(error, mode === "write" ? " The write may have been stored." : "");
      });
      return result;
    } catch (error) {
      // Dropping a connection rolls back too, and does not wait for one that hangs.
      isBroken =
        error instanceof StoreError ||
        (await client.query("rollback").then(
          () => false,
          () => true,
        ));
      throw error;
    } finally {
      client.release(isBroken);
    }
  };

  // Those that would wait for the lock wait here, and leave the connections to readers.
  const queues = { write: createQueue(), bookkeeping: createQueue() };
  return {
    transaction: (mode, work) =>
      mode === "write" || mode === "bookkeeping"
        ? queues[mode](() => transaction(mode, work))
        : transaction(mode, work),
    async scrub() {
      await pool.query(`vacuum ${["entries", "postings", "jobs"].map((table) => `${SCHEMA}.${table}`)}`).catch(fail);
    },
    async describe() {
      const about = "select current_database() as database, current_setting('server_version') as postgresql";
      const { rows } = await pool.query(`${about}, pg_database_size(current_database()) as bytes`).catch(fail);
      return { kind: "postgresql", ...rows[0] };
    },
    close: () => pool.end(),
  };
}
