import sql from "sql-template-tag";
import { limitTo, type Transaction } from "../db/database.ts";
import type { StoreScope } from "../log/scope.ts";

export interface GrantRow {
  id: string;
  /** The hash of the token whose rights it lends, so that it ends when that is revoked or rotated. Null for the owner. */
  token: string | null;
  /** JSON: the OAuth client that was approved. Null for a browser's session. */
  client: string | null;
  read_only: number;
  created: string;
  /** When it was last given a secret to send with its requests. Null until a client has redeemed its code. */
  renewed: string | null;
  expires: number;
}

export interface SecretRow {
  hash: string;
  grant_id: string;
  kind: "session" | "code" | "access" | "refresh";
  /** The hash of the one text that is good now. Empty once a code is spent. */
  proof: string;
  expires: number;
}

export type GrantWithSecret = GrantRow & Pick<SecretRow, "hash" | "kind" | "proof">;

export type ListedGrant = GrantRow & { name: string | null; rights: string | null };

const HAS_TOKEN = sql`(grants.token is null or grants.token in (select hash from tokens))`;

/** Browsers' sessions and OAuth clients' grants, with the hashes of their secrets. Never exported or backed up. */
export class GrantTable {
  readonly #tx: Transaction;

  constructor({ tx }: StoreScope) {
    this.#tx = tx;
  }

  add(grant: GrantRow): void {
    this.#tx.insertMany("grants", [{ ...grant }]);
  }

  addSecret(secret: SecretRow): void {
    this.#tx.insertMany("grant_secrets", [{ ...secret }]);
  }

  findBySecrets(hashes: string[]): Promise<GrantWithSecret[]> {
    return this.#tx.all(sql`
      select grants.*, secrets.hash, secrets.kind, secrets.proof
      from grant_secrets as secrets join grants on grants.id = secrets.grant_id
      where secrets.hash ${this.#tx.isIn(hashes)} and secrets.expires > ${Date.now()} and ${HAS_TOKEN}`);
  }

  /** Newest first, each with its token's name and rights. */
  list(): Promise<ListedGrant[]> {
    return this.#tx.all(sql`
      select grants.*, tokens.name, tokens.rights from grants left join tokens on tokens.hash = grants.token
      where renewed is not null and expires > ${Date.now()} and ${HAS_TOKEN} order by grants.created desc, id`);
  }

  /** False if another request has changed it since it was read. */
  async replaceProof(old: Pick<SecretRow, "hash" | "proof">, proof: string, expires: number): Promise<boolean> {
    const changed = await this.#tx.all(sql`
      update grant_secrets set proof = ${proof}, expires = ${expires}
      where hash = ${old.hash} and proof = ${old.proof} returning hash`);
    return changed.length > 0;
  }

  /** Of its access tokens only the newest stays, for requests that are under way. False if the grant has ended. */
  async renew(id: string, expires: number): Promise<boolean> {
    const own = sql`grant_id = ${id} and kind = 'access'`;
    this.#tx.send(sql`
      delete from grant_secrets where ${own}
        and hash not in (select hash from grant_secrets where ${own} order by expires desc limit 1)`);
    const renewed = await this.#tx.all(
      sql`update grants set renewed = ${new Date().toISOString()}, expires = ${expires} where id = ${id} returning id`,
    );
    return renewed.length > 0;
  }

  async remove(id: string): Promise<boolean> {
    this.#tx.send(sql`delete from grant_secrets where grant_id = ${id}`);
    return (await this.#tx.all(sql`delete from grants where id = ${id} returning id`)).length > 0;
  }

  /** Drops all that has ended, and all but the `kept` last renewed of those that have this one's token and kind. */
  prune({ token, client }: GrantRow, kept: number): void {
    const alike = sql`coalesce(token, '') = ${token ?? ""} and ${client ? sql`client is not null` : sql`client is null`}`;
    this.#tx.send(sql`delete from grants where expires <= ${Date.now()} or not ${HAS_TOKEN}`);
    this.#tx.send(sql`
      delete from grants where ${alike} and id not in (
        select id from grants where ${alike} order by coalesce(renewed, created) desc ${limitTo(kept)})`);
    this.#tx.send(sql`delete from grant_secrets where not exists (select 1 from grants where id = grant_id)`);
  }
}
