import * as z from "zod";
import { randomId, shortId } from "../../storage/log/entry.ts";
import type { Journal } from "../../storage/log/journal.ts";
import {
  type GrantRow,
  GrantTable,
  type GrantWithSecret,
  type ListedGrant,
  type SecretRow,
} from "../../storage/state/grants.ts";
import { createBearerSecret, createSecret, hashSecret } from "./secrets.ts";
import { parseRights } from "./tokens.ts";

const DAY_SECONDS = 24 * 60 * 60;
/** How long each kind of secret is good. A refresh token's time starts anew whenever it is used. */
export const LIFETIME_SECONDS = { session: 30 * DAY_SECONDS, code: 5 * 60, access: 60 * 60, refresh: 90 * DAY_SECONDS };
/** Of sessions, and of clients' grants. Even a read-only token can make them. */
const MOST_PER_TOKEN = 100;
/** The name of no stream. These writes take turns with each other, and hold up no others. */
const LOCK = ["grants"];

const ApprovedClient = z.object({ id: z.string(), name: z.string(), redirectUri: z.string(), challenge: z.string() });
export type ApprovedClient = z.infer<typeof ApprovedClient>;

/** A code or a refresh token that is still good. */
export interface Redeemable {
  secret: string;
  grant: GrantWithSecret;
  client: ApprovedClient;
}

export interface Connection {
  id: string;
  /** Its token's name. Null for the owner's sign-in link. */
  token: string | null;
  /** What the client calls itself, and the origin that its approval went to. Null for a browser. */
  client: string | null;
  address: string | null;
  read_only: boolean;
  created: string;
  expires: string;
}

const findExpiry = (kind: SecretRow["kind"]): number => Date.now() + LIFETIME_SECONDS[kind] * 1000;
const parseClient = (json: string): ApprovedClient => ApprovedClient.parse(JSON.parse(json));

/** All the refresh tokens of a grant start alike, so that one row knows every spent one. */
const readFamily = (secret: string): string => secret.split(".", 1).join();

function toSecretRow(grantId: string, kind: SecretRow["kind"], secret: string): SecretRow {
  const [hash, proof] = [hashSecret(readFamily(secret)), hashSecret(secret)];
  return { hash, grant_id: grantId, kind, proof, expires: findExpiry(kind) };
}

function toConnection({ id, name, rights, client, read_only, created, expires }: ListedGrant): Connection {
  const approved = client === null ? undefined : parseClient(client);
  return {
    id,
    token: name,
    client: approved?.name ?? null,
    address: approved ? new URL(approved.redirectUri).origin : null,
    read_only: Boolean(read_only) || (rights !== null && parseRights({ rights }).read_only),
    created,
    expires: new Date(expires).toISOString(),
  };
}

/** A grant lends a token's rights to a browser or to an OAuth client, under secrets of its own. */
export class Grants {
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Answers the secret for the browser's cookie. With no token, the session is the owner's. */
  startSession(tokenHash: string | undefined): Promise<string> {
    const renewed = new Date().toISOString();
    return this.#start("session", { token: tokenHash ?? null, client: null, read_only: 0, renewed });
  }

  /** Answers the code that the client is to redeem. */
  approve(tokenHash: string, client: ApprovedClient, isReadOnly: boolean): Promise<string> {
    const grant = { token: tokenHash, client: JSON.stringify(client), read_only: Number(isReadOnly), renewed: null };
    return this.#start("code", grant);
  }

  /** One that was spent already ends its grant: two parties hold it, and either may be the thief. */
  async findRedeemable(kind: "code" | "refresh", secret: string): Promise<Redeemable | undefined> {
    const grant = await this.#find(secret);
    if (grant?.kind !== kind || grant.client === null) return undefined;
    if (grant.proof === hashSecret(secret)) return { secret, grant, client: parseClient(grant.client) };
    await this.end(grant.id);
    return undefined;
  }

  /** False if another request has spent it meanwhile. */
  spendCode({ grant }: Redeemable): Promise<boolean> {
    return this.#write((table) => table.replaceProof(grant, "", findExpiry("code")));
  }

  /** A refresh token is spent in the same write, so that a failure leaves it good. Undefined if it is no longer. */
  async issueTokens({ secret, grant }: Redeemable): Promise<{ access: string; refresh: string } | undefined> {
    const isFirst = grant.kind === "code";
    const access = createBearerSecret();
    const refresh = `${isFirst ? createBearerSecret() : readFamily(secret)}.${createSecret()}`;
    const row = toSecretRow(grant.id, "refresh", refresh);
    return this.#write(async (table) => {
      if (!isFirst && !(await table.replaceProof(grant, row.proof, row.expires))) return undefined;
      if (!(await table.renew(grant.id, row.expires))) return undefined;
      if (isFirst) table.addSecret(row);
      table.addSecret(toSecretRow(grant.id, "access", access));
      return { access, refresh };
    });
  }

  /** Those of one token, or else all. */
  async list(tokenHash?: string): Promise<Connection[]> {
    const grants = await this.#journal.read((reader) => reader.use(GrantTable).list());
    return grants.filter(({ token }) => tokenHash === undefined || token === tokenHash).map(toConnection);
  }

  /** False if there is none. */
  end(id: string): Promise<boolean> {
    return this.#write((table) => table.remove(id));
  }

  /** Ends the grant that a secret belongs to, if any. */
  async endBySecret(secret: string): Promise<void> {
    const grant = await this.#find(secret);
    if (grant) await this.end(grant.id);
  }

  async #start(kind: "session" | "code", fields: Omit<GrantRow, "id" | "created" | "expires">): Promise<string> {
    const secret = createBearerSecret();
    const grant = { ...fields, id: shortId(randomId()), created: new Date().toISOString(), expires: findExpiry(kind) };
    await this.#write(async (table) => {
      table.prune(grant, MOST_PER_TOKEN - 1);
      table.add(grant);
      table.addSecret(toSecretRow(grant.id, kind, secret));
    });
    return secret;
  }

  async #find(secret: string): Promise<GrantWithSecret | undefined> {
    const hashes = [hashSecret(readFamily(secret))];
    return (await this.#journal.read((reader) => reader.use(GrantTable).findBySecrets(hashes)))[0];
  }

  #write<Result>(work: (table: GrantTable) => Promise<Result>): Promise<Result> {
    return this.#journal.write((writer) => work(writer.use(GrantTable)), LOCK);
  }
}
