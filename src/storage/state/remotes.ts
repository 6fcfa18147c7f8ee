import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";

/** What this store has last seen of one remote. All of it can be learned again. */
export class RemoteTable {
  readonly #tx: Transaction;
  readonly #remote: string;

  constructor(tx: Transaction, remote: string) {
    this.#tx = tx;
    this.#remote = remote;
  }

  async all(kind: string): Promise<Map<string, string>> {
    const rows = await this.#tx.all<{ name: string; value: string }>(
      sql`select name, value from remotes where remote = ${this.#remote} and kind = ${kind}`,
    );
    return new Map(rows.map(({ name, value }) => [name, value]));
  }

  /** Undefined removes it. */
  async set(kind: string, name: string, value: unknown): Promise<void> {
    await this.#tx.all(
      value === undefined
        ? sql`delete from remotes where remote = ${this.#remote} and kind = ${kind} and name = ${name}`
        : sql`
          insert into remotes (remote, kind, name, value) values (${this.#remote}, ${kind}, ${name}, ${JSON.stringify(value)})
          on conflict (remote, kind, name) do update set value = excluded.value`,
    );
  }
}
