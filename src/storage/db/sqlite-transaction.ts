import sql, { type Sql } from "sql-template-tag";
import { type Row, refuseEnded, type Transaction, type Work } from "./database.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";

export class SqliteTransaction implements Transaction {
  readonly kind = "sqlite";
  readonly ownMeta = sql`select 'format', user_version from pragma_user_version`;
  readonly commitActions: (() => void)[] = [];
  readonly #connection: SqliteConnection;
  #hasEnded = false;

  constructor(connection: SqliteConnection) {
    this.#connection = connection;
  }

  perform<Result>(work: Work<Result>): Promise<Result> {
    return work(this).finally(() => {
      this.#hasEnded = true;
    });
  }

  all<Found>(statement: Sql): Promise<Found[]> {
    refuseEnded(this.#hasEnded);
    return this.#connection.run(statement.sql, statement.values);
  }

  send(statement: Sql): void {
    refuseEnded(this.#hasEnded);
    this.#connection.all(statement.sql, statement.values);
  }

  insertMany(table: string, rows: readonly Row[]): void {
    refuseEnded(this.#hasEnded);
    if (!rows[0]) return;
    const columns = Object.keys(rows[0]);
    const insert = `insert into ${table} (${columns}) values (${columns.map(() => "?")}) on conflict do nothing`;
    for (const row of rows) this.#connection.all(insert, Object.values(row));
  }

  isIn(values: readonly string[] | readonly number[]): Sql {
    return values.length === 1 ? sql`= ${values[0]}` : sql`in (select value from json_each(${JSON.stringify(values)}))`;
  }

  pairs(values: ReadonlyMap<string, string>): Sql {
    const members = Array.from(values, ([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
    return sql`json_each(${`{${members.join()}}`})`;
  }

  async readFormatVersion(): Promise<number> {
    const [row] = await this.#connection.run<{ user_version: number }>("pragma user_version");
    return row?.user_version ?? 0;
  }

  writeFormatVersion(version: number): void {
    this.#connection.setPragma(`user_version = ${version}`);
  }

  onCommit(action: () => void): void {
    this.commitActions.push(action);
  }
}
