import { sql as raw } from "kysely";
import type { Sql, TokenRow } from "../db/database.ts";

/** Who may use the server. Only a token's hash is here. Never exported or synced. */
export class TokenTable {
  readonly #db: Sql["db"];

  constructor({ db }: Sql) {
    this.#db = db;
  }

  /** False if the name is taken. */
  async add(token: Omit<TokenRow, "minute" | "requests">): Promise<boolean> {
    const insert = this.#db.insertInto("tokens").values({ ...token, minute: 0, requests: 0 });
    return (
      (
        await insert
          .onConflict((conflict) => conflict.doNothing())
          .returning("name")
          .execute()
      ).length > 0
    );
  }

  all(): Promise<TokenRow[]> {
    return this.#db.selectFrom("tokens").selectAll().orderBy("name").execute();
  }

  find(hash: string): Promise<TokenRow | undefined> {
    return this.#db.selectFrom("tokens").selectAll().where("hash", "=", hash).executeTakeFirst();
  }

  async rehash(name: string, hash: string): Promise<boolean> {
    return (
      (await this.#db.updateTable("tokens").set({ hash }).where("name", "=", name).returning("name").execute()).length >
      0
    );
  }

  async remove(name: string): Promise<boolean> {
    return (await this.#db.deleteFrom("tokens").where("name", "=", name).returning("name").execute()).length > 0;
  }

  /** Finds a token and counts its requests in one statement, so that replicas need no lock to share the count. */
  count(hash: string, minute: number, requests: number): Promise<TokenRow | undefined> {
    return (
      this.#db
        .updateTable("tokens")
        // Another replica's clock may be in the next minute already.
        .set({
          requests: raw`case when minute in (${minute}, ${minute + 1}) then requests else 0 end + ${requests}`,
          minute: raw`case when minute = ${minute + 1} then minute else ${minute} end`,
        })
        .where("hash", "=", hash)
        .returningAll()
        .executeTakeFirst()
    );
  }
}
