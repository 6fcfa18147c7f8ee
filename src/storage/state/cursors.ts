import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";

/** What this store alone knows of outside things: how far a source is read, a model's habits, a thread's files. */
export class CursorTable {
  readonly #tx: Transaction;

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  async find(source: string): Promise<string | undefined> {
    return (await this.#tx.all<{ value: string }>(sql`select value from cursors where source = ${source}`))[0]?.value;
  }

  save(source: string, value: string): void {
    this.#tx.send(
      sql`insert into cursors values (${source}, ${value}) on conflict (source) do update set value = excluded.value`,
    );
  }
}
