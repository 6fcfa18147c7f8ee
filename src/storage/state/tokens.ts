import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";

export interface TokenRow {
  name: string;
  hash: string;
  /** JSON: what it may do. */
  rights: string;
  created: string;
  /** The last minute, since 1970, in which it was used, and how often. */
  minute: number;
  requests: number;
}

/** In `meta`, followed by the hash of a secret that has ended. Backups are cleared of these. */
export const REVOKED = "revoked ";

const ACCOUNT_PREFIX = "token:";

/** A later token of this name is someone else. */
export const nameAccount = ({ name, created }: TokenRow): string => `${ACCOUNT_PREFIX}${name}:${created}`;

/** Who may use the server. Only a token's hash is here. Never exported or synced. */
export class TokenTable {
  readonly #tx: Transaction;

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  /** False if the name is taken. */
  async add({ name, hash, rights, created }: Omit<TokenRow, "minute" | "requests">): Promise<boolean> {
    const added = await this.#tx.all(sql`
      insert into tokens (name, hash, rights, created, minute, requests) values (${name}, ${hash}, ${rights}, ${created}, 0, 0)
      on conflict do nothing returning name`);
    return added.length > 0;
  }

  all(): Promise<TokenRow[]> {
    return this.#tx.all(sql`select * from tokens order by name`);
  }

  find(hashes: string[]): Promise<TokenRow[]> {
    return this.#tx.all(sql`select * from tokens where hash ${this.#tx.isIn(hashes)}`);
  }

  /** Whether an account was that of a token which is gone. Rotating a token keeps its account. */
  async isRevoked(account: string): Promise<boolean> {
    if (!account.startsWith(ACCOUNT_PREFIX)) return false;
    const named = account.slice(ACCOUNT_PREFIX.length);
    return (await this.#tx.all(sql`select 1 from tokens where name || ':' || created = ${named}`)).length === 0;
  }

  async rehash(name: string, hash: string): Promise<boolean> {
    this.#markRevoked(name);
    return (await this.#tx.all(sql`update tokens set hash = ${hash} where name = ${name} returning name`)).length > 0;
  }

  async remove(name: string): Promise<boolean> {
    this.#markRevoked(name);
    return (await this.#tx.all(sql`delete from tokens where name = ${name} returning name`)).length > 0;
  }

  /** One statement, so that replicas need no lock to share the count. */
  async count(hash: string, minute: number, requests: number): Promise<void> {
    // Another replica's clock may be in the next minute already.
    await this.#tx.all(sql`
      update tokens set
        requests = case when minute in (${minute}, ${minute + 1}) then requests else 0 end + ${requests},
        minute = case when minute = ${minute + 1} then minute else ${minute} end
      where hash = ${hash} returning name`);
  }

  #markRevoked(name: string): void {
    this.#tx.send(
      sql`insert into meta select cast(${REVOKED} as text) || hash, '' from tokens where name = ${name} on conflict do nothing`,
    );
  }
}
