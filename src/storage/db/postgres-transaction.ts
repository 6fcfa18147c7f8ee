import type pg from "pg";
import sql, { raw, type Sql } from "sql-template-tag";
import { type Access, type Row, refuseEnded, type Transaction, type Work } from "./database.ts";
import { POSTGRES_SCHEMA } from "./format.ts";
import { explainFailure } from "./postgres-errors.ts";

/** By their text, of which there are a few dozen: no statement has a value in it. */
const statementNames = new Map<string, string>();

function nameStatement(text: string): string {
  const name = statementNames.get(text) ?? `s${statementNames.size}`;
  statementNames.set(text, name);
  return name;
}

/** Statements are pipelined: each is sent at once, and those of one tick share a packet. */
export class PostgresTransaction implements Transaction {
  readonly kind = "postgresql";
  readonly ownMeta = sql`select 'incarnation', concat(pg_postmaster_start_time(), 'entries'::regclass::oid)`;
  readonly #client: pg.PoolClient;
  readonly #canPrepare: boolean;
  readonly #commitActions: (() => void)[] = [];
  /** Every later statement fails too, but only this says why. */
  #firstFailure: unknown;
  #hasEnded = false;

  constructor(client: pg.PoolClient, canPrepare: boolean) {
    this.#client = client;
    this.#canPrepare = canPrepare;
  }

  async all<Found>(statement: Sql): Promise<Found[]> {
    refuseEnded(this.#hasEnded);
    try {
      return (await this.#query(statement)).rows;
    } catch {
      throw explainFailure(this.#firstFailure);
    }
  }

  send(statement: Sql): void {
    refuseEnded(this.#hasEnded);
    // The next answer that is waited for reports the failure.
    this.#query(statement).catch(() => {});
  }

  insertMany(table: string, rows: readonly Row[]): void {
    if (rows.length === 0) return;
    const json = JSON.stringify(rows, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
    this.send(
      sql`insert into ${raw(table)} select * from json_populate_recordset(null::${raw(table)}, ${json}) on conflict do nothing`,
    );
  }

  isIn(values: readonly string[] | readonly number[]): Sql {
    // A subquery would hide the values from the index.
    return sql`= any(${values})`;
  }

  pairs(values: ReadonlyMap<string, string>): Sql {
    return sql`unnest(${[...values.keys()]}::text[], ${[...values.values()]}::text[]) as pairs (key, value)`;
  }

  async readFormatVersion(): Promise<number> {
    const tables = await this.all(
      sql`select from pg_tables where schemaname = ${POSTGRES_SCHEMA} and tablename = 'meta'`,
    );
    const [row] =
      tables.length > 0 ? await this.all<{ value: string }>(sql`select value from meta where name = 'format'`) : [];
    return Number(row?.value ?? 0);
  }

  writeFormatVersion(version: number): void {
    this.send(
      sql`insert into meta values ('format', ${version}) on conflict (name) do update set value = excluded.value`,
    );
  }

  onCommit(action: () => void): void {
    this.#commitActions.push(action);
  }

  /** Does the work and commits. */
  async perform<Result>(work: Work<Result>, mode: Access["mode"]): Promise<Result> {
    const result = await work(this).finally(() => {
      this.#hasEnded = true;
    });
    // After a failed statement, PostgreSQL takes `commit` for a rollback and reports no error.
    const committed = this.#query(sql`commit`).catch(() => {});
    // A read has its answers, and its commit can share a packet with the connection's next transaction.
    if (mode !== "read") await committed;
    const doubt = mode === "write" ? " The write may have been stored." : "";
    if (this.#firstFailure) throw explainFailure(this.#firstFailure, doubt);
    for (const action of this.#commitActions) action();
    return result;
  }

  #query({ text, values }: Sql): Promise<pg.QueryResult> {
    const { stream } = this.#client.connection;
    if (!stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    const name = this.#canPrepare && !text.includes(";") ? nameStatement(text) : undefined;
    return this.#client.query({ name, text, values }).catch((error: unknown) => {
      this.#firstFailure ??= error;
      throw error;
    });
  }
}
