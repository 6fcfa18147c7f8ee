import type { Sql } from "../db/database.ts";

/** What this store has last seen of one remote. All of it can be learned again. */
export class RemoteTable {
  readonly #db: Sql["db"];
  readonly #remote: string;

  constructor({ db }: Sql, remote: string) {
    this.#db = db;
    this.#remote = remote;
  }

  async all(kind: string): Promise<Map<string, string>> {
    const rows = await this.#db
      .selectFrom("remotes")
      .select(["name", "value"])
      .where("remote", "=", this.#remote)
      .where("kind", "=", kind)
      .execute();
    return new Map(rows.map(({ name, value }) => [name, value]));
  }

  /** Undefined removes it. */
  async set(kind: string, name: string, value: unknown): Promise<void> {
    const remote = this.#remote;
    if (value === undefined) {
      await this.#db
        .deleteFrom("remotes")
        .where((row) => row.and({ remote, kind, name }))
        .execute();
      return;
    }
    const change = { value: JSON.stringify(value) };
    await this.#db
      .insertInto("remotes")
      .values({ remote, kind, name, ...change })
      .onConflict((conflict) => conflict.columns(["remote", "kind", "name"]).doUpdateSet(change))
      .execute();
  }
}
