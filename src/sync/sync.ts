import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { explain } from "../lib/errors.ts";
import { ServiceError } from "../lib/http-client.ts";
import type { Journal } from "../storage/log/journal.ts";
import { withLease } from "../storage/state/lease-renewal.ts";
import type { Exchange, Wanted } from "./exchange.ts";

const POLL_MS = 60_000;
const BRIEF_MS = 2000;
/** On a new machine there is nothing to answer from. */
const FIRST_PULL_MS = 8000;
const FIRST_BACKOFF_MS = 2000;
const MAX_BACKOFF_MS = 5 * 60_000;
/** Writes wait a moment, to share a push. A busy agent's wait longer: GitHub allows about 160 commits an hour. */
const GATHER_MS = 700;
const BUSY_GATHER_MS = 30_000;
const BUSY = { pushes: 20, withinMs: 15 * 60_000 };
const MAX_PROBLEMS = 10;
const TROUBLE = "trouble";

const Trouble = z.object({ error: z.string(), retryAt: z.number().optional() });
type Direction = "pull" | "push";

export interface RemoteStatus {
  name: string;
  destination?: string;
  pending: number | null;
  last_error: string | null;
  /** Text in the remote that could not be read. */
  problems?: string[] | undefined;
}

/** Decides when one remote is pulled and pushed, and remembers what went wrong. */
export class Sync {
  readonly exchange: Exchange;
  readonly #journal: Journal;
  readonly #redact: (text: string) => string;
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  readonly #backoff = { pull: { failures: 0, until: 0 }, push: { failures: 0, until: 0 } };
  #pushedAt: number[] = [];
  #pushing: Promise<boolean> | undefined;
  #pushTimer: NodeJS.Timeout | undefined;
  #pollTimer: NodeJS.Timeout | undefined;
  /** Pulls that a caller has given up waiting for. While there is one, nobody else waits. */
  #overdue = 0;

  constructor(exchange: Exchange, journal: Journal, redact: (text: string) => string) {
    this.exchange = exchange;
    this.#journal = journal;
    this.#redact = redact;
  }

  /** For a server: keeps both directions up to date until it is closed. */
  start(): void {
    const poll = async (): Promise<void> => {
      if (Date.now() >= this.#backoff.pull.until) await this.#pull({});
      this.pushSoon();
      if (!this.#closing.signal.aborted) this.#pollTimer = setTimeout(poll, POLL_MS).unref();
    };
    this.#pollTimer = setTimeout(poll, 0).unref();
  }

  pushSoon(): void {
    if (this.#pushTimer || this.#closing.signal.aborted) return;
    this.#pushedAt = this.#pushedAt.filter((at) => at > Date.now() - BUSY.withinMs);
    const gatherMs = this.#pushedAt.length >= BUSY.pushes ? BUSY_GATHER_MS : GATHER_MS;
    this.#pushTimer = setTimeout(
      async () => {
        await this.#push();
        this.#pushTimer = undefined;
        if (await this.#track(this.#isOwed())) this.pushSoon();
      },
      Math.max(gatherMs, this.#backoff.push.until - Date.now()),
    ).unref();
  }

  /** Whether the store is now known to be up to date. The pull goes on if it is slow. */
  async catchUp(wanted: Wanted, waitMs?: number): Promise<boolean> {
    if (this.#overdue > 0 || Date.now() < this.#backoff.pull.until) return false;
    const isNew = await this.#journal.read((reader) => reader.isEmpty()).catch(() => false);
    const pull = this.#pull(wanted);
    const isCurrent = await within(waitMs ?? (isNew ? FIRST_PULL_MS : BRIEF_MS), pull);
    if (isCurrent !== undefined) return isCurrent;
    this.#overdue++;
    void pull.then(() => this.#overdue--);
    return false;
  }

  /** Pulls and pushes now, and waits for another process that is pushing. */
  async now(): Promise<void> {
    await this.#pull({ isThorough: true });
    while ((await this.#isOwed()) && (await this.#push())) await sleep(100);
  }

  async status(): Promise<RemoteStatus> {
    const { name, destination } = this.exchange.remote;
    const { pending, problems } = await this.exchange.status();
    const troubles = await this.#troubles();
    const trouble = troubles.get("pull") ?? (pending > 0 ? troubles.get("push") : undefined);
    const last_error =
      trouble?.error ?? (this.#overdue > 0 ? `${name} is slow to answer. It is still being read.` : null);
    return {
      name,
      destination,
      pending,
      last_error,
      problems: problems.length > 0 ? problems.slice(0, MAX_PROBLEMS) : undefined,
    };
  }

  async close(waitMs: number): Promise<void> {
    const flush = async (): Promise<void> => {
      await this.#pushing;
      if (!this.#closing.signal.aborted) await this.#push();
    };
    if (waitMs > 0) await within(waitMs, flush());
    this.#closing.abort();
    clearTimeout(this.#pushTimer);
    clearTimeout(this.#pollTimer);
    await Promise.all(this.#running);
  }

  #isOwed(): Promise<boolean> {
    if (this.#closing.signal.aborted) return Promise.resolve(false);
    return this.exchange.status().then(
      ({ pending }) => pending > 0,
      () => false,
    );
  }

  #pull(wanted: Wanted): Promise<boolean> {
    return this.#attempt("pull", (signal) => this.exchange.pull(wanted, signal));
  }

  #push(): Promise<boolean> {
    const push = async (signal: AbortSignal): Promise<void> => {
      if (await this.exchange.push(signal)) this.#pushedAt.push(Date.now());
    };
    this.#pushing ??= this.#attempt("push", (signal) =>
      withLease(this.#journal, `push ${this.exchange.remote.destination}`, () => push(signal)),
    ).finally(() => {
      this.#pushing = undefined;
    });
    return this.#pushing;
  }

  async #troubles(): Promise<Map<string, z.infer<typeof Trouble>>> {
    const rows = await this.#journal.read((reader) => reader.remote(this.exchange.remote.destination).all(TROUBLE));
    return new Map([...rows].map(([direction, value]) => [direction, Trouble.parse(JSON.parse(value))]));
  }

  #track<Result>(work: Promise<Result>): Promise<Result> {
    this.#running.add(work);
    return work.finally(() => this.#running.delete(work));
  }

  /** Never throws. A rate limit binds every process on the store; any other failure only makes this one back off. */
  #attempt(direction: Direction, work: (signal: AbortSignal) => Promise<unknown>): Promise<boolean> {
    const { signal } = this.#closing;
    const backoff = this.#backoff[direction];
    const record = (trouble: z.infer<typeof Trouble> | undefined): Promise<void> =>
      this.#journal.bookkeep((reader) =>
        reader.remote(this.exchange.remote.destination).set(TROUBLE, direction, trouble),
      );
    const run = async (): Promise<boolean> => {
      const troubles = await this.#troubles();
      const limitedUntil = Math.max(0, ...[...troubles.values()].map(({ retryAt }) => retryAt ?? 0));
      backoff.until = Math.max(backoff.until, limitedUntil);
      if (Date.now() < limitedUntil) return false;
      await work(signal);
      Object.assign(backoff, { failures: 0, until: 0 });
      if (troubles.has(direction)) await record(undefined);
      return true;
    };
    const fail = async (error: unknown): Promise<boolean> => {
      if (signal.aborted) return false;
      backoff.until = Date.now() + Math.min(FIRST_BACKOFF_MS * 2 ** backoff.failures++, MAX_BACKOFF_MS);
      // If the store is what failed, its callers will say so.
      await record({
        error: this.#redact(explain(error)),
        retryAt: error instanceof ServiceError ? error.retryAt : undefined,
      }).catch(() => {});
      return false;
    };
    return signal.aborted ? Promise.resolve(false) : this.#track(run().catch(fail));
  }
}

/** Undefined if the work takes longer. It is not stopped. */
async function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  const done = new AbortController();
  return Promise.race([work, sleep(ms, undefined, { signal: done.signal }).catch(() => undefined)]).finally(() =>
    done.abort(),
  );
}
