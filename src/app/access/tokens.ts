import { hash, randomBytes } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import { threadsOpenTo } from "../../features/threads/thread.ts";
import { InputError } from "../../lib/errors.ts";
import type { Caller, Restriction } from "../../storage/log/caller.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Catalogue } from "../../storage/log/transaction.ts";
import type { TokenRow } from "../../storage/state/tokens.ts";
import { MINUTE_MS, RequestCounter } from "./request-counter.ts";

export const USUAL_QUOTAS = { requests_per_minute: 6000, daily_tokens: 20_000_000 };

const Rights = z.object({
  read_only: z.boolean(),
  /** Absent for all of them, and for books. */
  projects: z.array(z.string()).optional(),
  requests_per_minute: z.number(),
  daily_tokens: z.number(),
});
export type Rights = z.infer<typeof Rights>;

export type Admission = { name: string; account: string; rights: Rights; retrySeconds: number | undefined };

/** A token is 256 random bits, so a fast hash is enough. */
const hashToken = (token: string): string => hash("sha256", token);
export const createSecret = (): string => randomBytes(32).toString("base64url");
const newToken = (): string => `thl_${createSecret()}`;

export async function createToken(journal: Journal, name: string, rights: Rights): Promise<string> {
  const token = newToken();
  const row = { name, hash: hashToken(token), rights: JSON.stringify(rights), created: new Date().toISOString() };
  if (await journal.write(({ tokens }) => tokens.add(row))) return token;
  throw new InputError(`There is a token "${name}" already.`, {
    next: "Choose another name, or revoke that one first.",
  });
}

export async function listTokens(
  journal: Journal,
): Promise<(Rights & { name: string; created: string; last_used: string | null })[]> {
  return (await journal.read(({ tokens }) => tokens.all())).map(({ name, rights, created, minute }) => ({
    name,
    ...Rights.parse(JSON.parse(rights)),
    created,
    last_used: minute ? new Date(minute * MINUTE_MS).toISOString() : null,
  }));
}

const noToken = (name: string): InputError =>
  new InputError(`There is no token "${name}".`, { next: "See throughline token list." });

export async function revokeToken(journal: Journal, name: string): Promise<void> {
  if (!(await journal.write(({ tokens }) => tokens.remove(name)))) throw noToken(name);
  await journal.updateBackups();
}

/** A new secret for the same holder, who keeps their threads and jobs. */
export async function rotateToken(journal: Journal, name: string): Promise<string> {
  const token = newToken();
  if (!(await journal.write(({ tokens }) => tokens.rehash(name, hashToken(token))))) throw noToken(name);
  await journal.updateBackups();
  return token;
}

/** Checks the token of each request, and counts the request against its rate. */
export class Admissions {
  readonly #journal: Journal;
  readonly #counter: RequestCounter;
  /** The next read, which has not begun. */
  #lookup: { hashes: Set<string>; rows: Promise<TokenRow[]> } | undefined;

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#counter = new RequestCounter(journal);
  }

  async admit(token: string, requests: number): Promise<Admission | undefined> {
    const row = await this.#find(hashToken(token));
    if (!row) return undefined;
    const rights = Rights.parse(JSON.parse(row.rights));
    // A later token of this name is someone else.
    const account = `token:${row.name}:${row.created}`;
    const now = Date.now();
    const isOver = this.#counter.add(account, row, Math.floor(now / MINUTE_MS), requests) > rights.requests_per_minute;
    const retrySeconds = isOver ? Math.ceil((MINUTE_MS - (now % MINUTE_MS)) / 1000) : undefined;
    return { name: row.name, account, rights, retrySeconds };
  }

  /** Stores the last counts of requests. */
  close(): Promise<void> {
    return this.#counter.close();
  }

  /** Requests that arrive together share a read. It begins after each has arrived, so a revocation holds at once. */
  async #find(hash: string): Promise<TokenRow | undefined> {
    if (!this.#lookup) {
      const hashes = new Set<string>();
      const rows = nextTurn().then(() => {
        this.#lookup = undefined;
        return this.#journal.read(({ tokens }) => tokens.find([...hashes]));
      });
      this.#lookup = { hashes, rows };
    }
    this.#lookup.hashes.add(hash);
    return (await this.#lookup.rows).find((row) => row.hash === hash);
  }
}

function restrictTo(projects: string[], owner: string): Restriction {
  const known = new WeakMap<Catalogue, Set<string>>();
  return {
    projects,
    async streams(everything) {
      // Any change to a project's or a thread's catalogue makes this another object.
      const threads = await everything.catalogue("thread");
      let streams = known.get(threads);
      if (!streams) {
        const directory = await readDirectory(everything);
        const own = projects.flatMap((name) => directory.findByName(name)?.streamId ?? []);
        streams = new Set([...own, ...threadsOpenTo(threads, owner, own)]);
        known.set(threads, streams);
      }
      return streams;
    },
  };
}

export function toCaller({ name, account, rights: { read_only, projects, daily_tokens } }: Admission): Caller {
  return {
    name,
    account,
    canWrite: !read_only,
    isLocal: false,
    dailyTokens: daily_tokens,
    restriction: projects && restrictTo(projects, account),
  };
}
