import { setImmediate as nextTurn } from "node:timers/promises";
import type { Journal } from "../../storage/log/journal.ts";
import type { Reader } from "../../storage/log/transaction.ts";
import { type GrantRow, GrantTable, type SecretRow } from "../../storage/state/grants.ts";
import { nameAccount, type TokenRow } from "../../storage/state/tokens.ts";
import { MINUTE_MS, RequestCounter } from "./request-counter.ts";
import { hashSecret } from "./secrets.ts";
import { type Holder, parseRights } from "./tokens.ts";

/** What a request may carry: a token itself, an OAuth client's access token, or a browser's session. */
export type Credential = "token" | "access" | "session";

export interface Admission extends Holder {
  tokenHash: string;
  retrySeconds: number | undefined;
}

interface Match {
  kind: Credential | SecretRow["kind"];
  /** Undefined for the owner's session. */
  token: TokenRow | undefined;
  grant?: GrantRow;
}

/** By hash. Requests that carry tokens themselves cost one query. */
async function findMatches(reader: Reader, hashes: string[]): Promise<Map<string, Match>> {
  const direct = await reader.tokens.find(hashes);
  const matches = new Map<string, Match>(direct.map((token) => [token.hash, { kind: "token", token }]));
  if (matches.size === hashes.length) return matches;
  const grants = await reader.use(GrantTable).findBySecrets(hashes);
  const lenders = grants.length > 0 ? await reader.tokens.find(grants.flatMap(({ token }) => token ?? [])) : [];
  for (const grant of grants) {
    const token = lenders.find(({ hash }) => hash === grant.token);
    if (token || grant.token === null) matches.set(grant.hash, { kind: grant.kind, token, grant });
  }
  return matches;
}

/** Checks the secret of each request, and counts the request against its token's rate. */
export class Admissions {
  readonly #journal: Journal;
  readonly #counter: RequestCounter;
  /** The next read, which has not begun. */
  #lookup: { hashes: Set<string>; matches: Promise<Map<string, Match>> } | undefined;

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#counter = new RequestCounter(journal);
  }

  /** Undefined if the secret is not good. The owner's session is good, and has no admission. */
  async admit(
    secret: string,
    accepted: readonly Credential[],
    requests: number,
  ): Promise<{ admission: Admission | undefined; grantId: string | undefined } | undefined> {
    const match = await this.#find(hashSecret(secret));
    if (!match || !accepted.some((kind) => kind === match.kind)) return undefined;
    const { token, grant } = match;
    return { admission: token && this.#count(token, Boolean(grant?.read_only), requests), grantId: grant?.id };
  }

  /** Stores the last counts of requests. */
  close(): Promise<void> {
    return this.#counter.close();
  }

  #count(token: TokenRow, isReadOnlyGrant: boolean, requests: number): Admission {
    const rights = parseRights(token);
    rights.read_only ||= isReadOnlyGrant;
    const account = nameAccount(token);
    const now = Date.now();
    const sent = this.#counter.add(account, token, Math.floor(now / MINUTE_MS), requests);
    const retrySeconds =
      sent > rights.requests_per_minute ? Math.ceil((MINUTE_MS - (now % MINUTE_MS)) / 1000) : undefined;
    return { name: token.name, account, rights, tokenHash: token.hash, retrySeconds };
  }

  /** Requests that arrive together share a read. It begins after each has arrived, so a revocation holds at once. */
  async #find(hash: string): Promise<Match | undefined> {
    if (!this.#lookup) {
      const hashes = new Set<string>();
      const matches = nextTurn().then(() => {
        this.#lookup = undefined;
        return this.#journal.read((reader) => findMatches(reader, [...hashes]));
      });
      this.#lookup = { hashes, matches };
    }
    this.#lookup.hashes.add(hash);
    return (await this.#lookup.matches).get(hash);
  }
}
