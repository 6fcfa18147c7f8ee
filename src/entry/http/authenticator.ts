import { hash } from "node:crypto";
import { HTTPException } from "hono/http-exception";
import { LRUCache } from "lru-cache";
import { Admissions, createSecret, toCaller } from "../../app/access/tokens.ts";
import { type Context, completeContext } from "../../app/context.ts";
import type { Engine } from "../../app/engine.ts";
import { explain, logIfDefect, ThroughlineError, UnexpectedError } from "../../lib/errors.ts";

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
function refuseUnchecked(error: unknown): never {
  logIfDefect(error);
  throw new HttpError(
    503,
    `The server's store has failed. ${(error instanceof ThroughlineError && error.next) || ""}`.trim(),
  );
}

/** Hashes are compared, so that timing tells nothing of a secret. */
const isSame = (given: string, secret: string): boolean => hash("sha256", given) === hash("sha256", secret);

/** Turns a token into all that its holder can reach. */
export class Authenticator {
  /** The person who started the server. */
  readonly owner: Context;
  readonly #engine: Engine;
  readonly #admissions: Admissions;
  /** With `--no-auth`, everyone. */
  readonly #anyone: Context | undefined;
  /** Only for what a context remembers of the catalogue. Rights are read anew for each request. */
  readonly #contexts = new LRUCache<string, Context>({ max: 1000 });
  readonly #ownerSession = createSecret();
  #link: { key: string; until: number } | undefined;

  constructor(engine: Engine, owner: Context, anyone: Context | undefined) {
    this.#engine = engine;
    this.#admissions = new Admissions(owner.journal);
    this.owner = owner;
    this.#anyone = anyone;
  }

  static async create(engine: Engine, needsToken: boolean): Promise<Authenticator> {
    const owner = await completeContext(engine.contextFor());
    const anyone = engine.contextFor({ ...owner.journal.caller, isLocal: false });
    return new Authenticator(engine, owner, needsToken ? undefined : await completeContext(anyone));
  }

  /** Stores the last counts of requests. */
  close(): Promise<void> {
    return this.#admissions.close();
  }

  /** A key that signs a browser in as the owner. It soon expires, since terminals and journals keep what is printed. */
  openLink(): string {
    this.#link = { key: createSecret(), until: Date.now() + LINK_MS };
    return this.#link.key;
  }

  sessionForLink(key: string): string | undefined {
    return this.#link && Date.now() < this.#link.until && isSame(key, this.#link.key) ? this.#ownerSession : undefined;
  }

  admitBrowser(token: string | undefined): Promise<Context> {
    return token && isSame(token, this.#ownerSession) ? Promise.resolve(this.owner) : this.admit(token);
  }

  async admit(token: string | undefined, requests = 1): Promise<Context> {
    if (this.#anyone) return this.#anyone;
    const admission = token ? await this.#admissions.admit(token, requests).catch(refuseUnchecked) : undefined;
    if (!admission) {
      const message = `${token ? "That token is not valid" : "A token is needed"}. Get one with throughline token create.`;
      throw new HttpError(401, message, { "www-authenticate": 'Bearer realm="throughline"' });
    }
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
