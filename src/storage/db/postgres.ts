import { hash } from "node:crypto";
import pLimit from "p-limit";
import pg from "pg";
import sql, { raw, type Sql } from "sql-template-tag";
import { ConfigError, StoreError } from "../../lib/errors.ts";
import type { Access, Database, Work } from "./database.ts";
import { POSTGRES_SCHEMA } from "./format.ts";
import { explainFailure } from "./postgres-errors.ts";
import { PostgresTransaction } from "./postgres-transaction.ts";

const CONNECTIONS = 8;
/** Writers may all be waiting for a lock, and must leave connections to readers. */
const WRITING_CONNECTIONS = 4;
const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 120_000;

/** Advisory locks have two numbers. Those of the whole store share the first, and those of streams another. */
const LOCK_SPACES = { store: 0x74_68_72_75, streams: 0x74_68_72_76 };
const STORE_LOCKS = { writes: 1, bookkeeping: 2 };

/*
 * Every query is written to walk an index, and statistics, which an import outdates, can only talk the planner out
 * of that. A replica that freezes inside a transaction is cut off, or it would hold its locks for good.
 */
const SETTINGS = Object.entries({
  search_path: POSTGRES_SCHEMA,
  jit: "off",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_hashjoin: "off",
  enable_mergejoin: "off",
  plan_cache_mode: "force_generic_plan",
  idle_in_transaction_session_timeout: "'60s'",
});
const applySettings = (scope: "session" | "local"): string =>
  SETTINGS.map(([name, value]) => `set ${scope} ${name} = ${value};`).join("");

/** In one order for every writer, so that no two can wait for each other. */
function listStreamLocks(streams: readonly string[]): number[] {
  return [...new Set(streams.map((id) => hash("sha256", id, "buffer").readInt32BE()))].sort((a, b) => a - b);
}

function listLocks(access: Access): Sql[] {
  const { store, streams } = LOCK_SPACES;
  if (access.mode === "bookkeeping") return [sql`select pg_advisory_xact_lock(${store}, ${STORE_LOCKS.bookkeeping})`];
  if (access.mode !== "write") return [];
  if (!access.streams) return [sql`select pg_advisory_xact_lock(${store}, ${STORE_LOCKS.writes})`];
  return [
    sql`select pg_advisory_xact_lock_shared(${store}, ${STORE_LOCKS.writes})`,
    ...listStreamLocks(access.streams).map((lock) => sql`select pg_advisory_xact_lock(${streams}, ${lock})`),
  ];
}

class PostgresDatabase implements Database {
  readonly #pool: pg.Pool;
  readonly #isDirect = new WeakMap<pg.PoolClient, boolean>();
  readonly #asWriter = pLimit(WRITING_CONNECTIONS);
  /** The last transaction in line for each lock. The others wait here, where they hold no connection. */
  readonly #lines = new Map<string, Promise<unknown>>();

  constructor(pool: pg.Pool) {
    this.#pool = pool;
  }

  transaction<Result>(access: Access, work: Work<Result>): Promise<Result> {
    const run = (): Promise<Result> => this.#run(access, work);
    if (access.mode === "bookkeeping") return this.#inLine("bookkeeping", run);
    return access.mode === "write" ? this.#inLine(access.streams?.join() ?? "all", () => this.#asWriter(run)) : run();
  }

  async scrub(): Promise<void> {
    const tables = ["entries", "postings", "jobs"].map((table) => `${POSTGRES_SCHEMA}.${table}`);
    await this.#pool.query(`vacuum ${tables}`).catch(fail);
  }

  async describe(): Promise<Record<string, unknown>> {
    const about = "select current_database() as database, current_setting('server_version') as postgresql";
    const { rows } = await this.#pool.query(`${about}, pg_database_size(current_database()) as bytes`).catch(fail);
    return { kind: "postgresql", ...rows[0] };
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  #inLine<Result>(line: string, run: () => Promise<Result>): Promise<Result> {
    const result = (this.#lines.get(line) ?? Promise.resolve()).then(run);
    const leave = (): boolean => this.#lines.get(line) === last && this.#lines.delete(line);
    const last: Promise<unknown> = result.then(leave, leave);
    this.#lines.set(line, last);
    return result;
  }

  async #run<Result>(access: Access, work: Work<Result>): Promise<Result> {
    const client = await this.#pool.connect().catch(fail);
    let isBroken = false;
    try {
      const tx = await this.#begin(client, access);
      return await tx.perform(work, access.mode);
    } catch (error) {
      // Dropping a connection rolls back too, and does not wait for one that hangs.
      isBroken = error instanceof StoreError || !(await client.query("rollback").catch(() => false));
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  async #begin(client: pg.PoolClient, access: Access): Promise<PostgresTransaction> {
    const isDirect = this.#isDirect.get(client) ?? (await this.#setUp(client).catch(fail));
    const tx = new PostgresTransaction(client, isDirect);
    const { mode } = access;
    tx.send(
      mode === "read"
        ? sql`begin isolation level repeatable read read only`
        : sql`begin isolation level read committed`,
    );
    if (!isDirect) tx.send(raw(applySettings("local")));
    if (mode === "bookkeeping" || mode === "counting") tx.send(sql`set local synchronous_commit = off`);
    for (const lock of listLocks(access)) tx.send(lock);
    return tx;
  }

  /**
   * Answers whether a connection leads to a server process of its own. Behind a pooler such as PgBouncer it may not,
   * and neither settings nor prepared statements can be left on it. A pooler makes up the process id that it reports.
   */
  async #setUp(client: pg.PoolClient): Promise<boolean> {
    const { rows } = await client.query("select pg_backend_pid() as pid");
    const isDirect = "processID" in client && client.processID === rows[0]?.pid;
    if (isDirect) await client.query(applySettings("session"));
    this.#isDirect.set(client, isDirect);
    return isDirect;
  }
}

function fail(error: unknown): never {
  throw explainFailure(error);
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
    pipeline: true,
    application_name: "throughline",
    types,
  });
  // A connection that breaks between queries is dropped by the pool, or fails its next query.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  return new PostgresDatabase(pool);
}
