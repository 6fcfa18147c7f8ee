import { HTTPException } from "hono/http-exception";
import { LRUCache } from "lru-cache";
import { type Admission, Admissions, type Credential } from "../../app/access/admissions.ts";
import { Grants } from "../../app/access/grants.ts";
import { createSecret, hashSecret } from "../../app/access/secrets.ts";
import { toCaller } from "../../app/access/tokens.ts";
import { type Context, completeContext } from "../../app/context.ts";
import type { Engine } from "../../app/engine.ts";
import { explain, logIfDefect, ThroughlineError, UnexpectedError } from "../../lib/errors.ts";
import type { Visitor } from "./exchange.ts";

const LINK_MS = 10 * 60_000;

/** A request that is turned away, with what to tell its sender. */
export class HttpError extends HTTPException {
  readonly headers: Record<string, string>;

  constructor(status: HTTPException["status"], message: string, headers: Record<string, string> = {}) {
    super(status, { message });
    this.headers = headers;
  }
}

/** A failure that has a remedy, such as a store that is down, may pass. Any other is a defect. */
export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  const mayPass = error instanceof ThroughlineError && !(error instanceof UnexpectedError);
  return new HttpError(mayPass ? 503 : 500, explain(error));
}

/** The cause may name the database's address, and the sender may be anyone. */
export function refuseUnchecked(error: unknown): never {
  logIfDefect(error);
  throw new HttpError(
    503,
    `The server's store has failed. ${(error instanceof ThroughlineError && error.next) || ""}`.trim(),
  );
}

function refuseUnknown(secret: string | undefined, accepted: readonly Credential[]): never {
  const message =
    secret && accepted.includes("session")
      ? "You have been signed out. Sign in again to go on."
      : `${secret ? "That token is not valid" : "A token is needed"}. Get one with throughline token create.`;
  throw new HttpError(401, message, { "www-authenticate": 'Bearer realm="throughline"' });
}

/** Turns a secret into all that its holder can reach. */
export class Authenticator {
  /** The person who started the server. */
  readonly owner: Context;
  readonly grants: Grants;
  readonly #engine: Engine;
  readonly #admissions: Admissions;
  /** With `--no-auth`, everyone. */
  readonly #anyone: Context | undefined;
  /** Only for what a context remembers of the catalogue. Rights are read anew for each request. */
  readonly #contexts = new LRUCache<string, Context>({ max: 1000 });
  #link: { hash: string; until: number } | undefined;

  constructor(engine: Engine, owner: Context, anyone: Context | undefined) {
    this.#engine = engine;
    this.#admissions = new Admissions(owner.journal);
    this.owner = owner;
    this.grants = new Grants(owner.journal);
    this.#anyone = anyone;
  }

  static async create(engine: Engine, needsToken: boolean): Promise<Authenticator> {
    const owner = await completeContext(engine.contextFor());
    const anyone = engine.contextFor({ ...owner.journal.caller, isLocal: false });
    return new Authenticator(engine, owner, needsToken ? undefined : await completeContext(anyone));
  }

  get needsToken(): boolean {
    return !this.#anyone;
  }

  /** Stores the last counts of requests. */
  close(): Promise<void> {
    return this.#admissions.close();
  }

  /** A key that signs a browser in as the owner. It soon expires, since terminals and journals keep what is printed. */
  openLink(): string {
    const key = createSecret();
    this.#link = { hash: hashSecret(key), until: Date.now() + LINK_MS };
    return key;
  }

  isLinkKey(key: string): boolean {
    return this.#link?.hash === hashSecret(key) && Date.now() < this.#link.until;
  }

  /** `accepted` keeps each kind of secret to its place: a client's access token opens no page. */
  async admit(secret: string | undefined, accepted: readonly Credential[], requests = 1): Promise<Visitor> {
    if (this.#anyone) return { context: this.#anyone };
    const found = secret ? await this.#admissions.admit(secret, accepted, requests).catch(refuseUnchecked) : undefined;
    if (found?.admission) return { ...found, context: await this.#findContext(found.admission) };
    // The owner's session outlasts a restart, but counts only on a server that would give out another.
    return found && this.#link ? { ...found, context: this.owner } : refuseUnknown(secret, accepted);
  }

  async #findContext(admission: Admission): Promise<Context> {
    const { account, rights, retrySeconds } = admission;
    if (retrySeconds !== undefined) {
      const message = `This token may send ${rights.requests_per_minute} requests a minute. Try again in ${retrySeconds} seconds.`;
      throw new HttpError(429, message, { "retry-after": String(retrySeconds) });
    }
    const key = JSON.stringify([account, rights]);
    const context = this.#contexts.get(key) ?? (await completeContext(this.#engine.contextFor(toCaller(admission))));
    this.#contexts.set(key, context);
    return context;
  }
}
