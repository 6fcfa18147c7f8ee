import { setTimeout as sleep } from "node:timers/promises";
import { localCaller } from "./log/caller.ts";
import type { Journal } from "./log/journal.ts";
import { withLease } from "./state/lease-renewal.ts";
import type { Store } from "./store.ts";

const LEASE = "rebuild";
/** The first reads wait this long, in which a small store is done, so that it is never seen half rebuilt. */
const HEAD_START_MS = 400;
/** Lets calls in, and other processes' writes. */
const PAUSE_MS = 6;
/** While another process holds the lease, or the store fails. */
const RETRY_MS = 1000;
const FIRST_LOOK_MS = 1000;
const PROGRESS_MS = 100;
const BACKUP_LOOK_MS = 60 * 60_000;

/** A store's background work: backing it up, rebuilding its view, and finishing a `forget` that was cut short. Hooks have none. */
export class Upkeep {
  readonly #store: Store;
  readonly #journal: Journal;
  readonly #onFailure: (error: unknown) => void;
  readonly #closing = new AbortController();
  #scrubbing: Promise<void> | undefined;
  #rebuilding: Promise<void> | undefined;
  #backingUp: Promise<void> | undefined;
  #backupTimer: NodeJS.Timeout | undefined;
  /** Why the last step of a rebuild failed. */
  #failure: unknown;

  constructor(store: Store, onFailure: (error: unknown) => void) {
    this.#store = store;
    this.#journal = store.journalFor(localCaller(""));
    this.#onFailure = onFailure;
    store.onOpen = () => this.#start();
    store.onOutdatedView = () => this.#rebuildSoon();
  }

  /** Opens the store once a server's start is over, and so finds any work that is due. Looking creates none. */
  watch(hasStore: () => boolean): void {
    this.#backupTimer = setInterval(() => hasStore() && this.#backUpSoon(), BACKUP_LOOK_MS).unref();
    if (!hasStore()) return;
    sleep(FIRST_LOOK_MS, undefined, { ref: false, signal: this.#closing.signal })
      .then(() => this.#journal.read(async () => {}).catch(this.#onFailure))
      .catch(() => {});
  }

  /** Waits until the view is up to date, whichever process rebuilds it. Answers how many entries were outdated. */
  async finishRebuild(isWhole: boolean, onProgress: (done: number, total: number) => void): Promise<number> {
    await this.#store.startRebuild(isWhole);
    const total = await this.#store.countOutdated();
    for (let left = total; this.#journal.isIndexing; left = await this.#store.countOutdated()) {
      if (this.#failure) throw this.#failure;
      onProgress(total - left, total);
      await sleep(PROGRESS_MS);
    }
    return total;
  }

  /** Stops after the step in hand. The next process goes on from there. */
  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#backupTimer);
    await this.#scrubbing;
    await this.#backingUp;
    await this.#rebuilding;
  }

  async #start(): Promise<void> {
    // A failure must not lock the user out: the next start tries again.
    this.#scrubbing = this.#journal.scrub().catch(this.#onFailure);
    this.#backUpSoon();
    const done = this.#scrubbing.then(() => this.#rebuilding);
    await Promise.race([done, sleep(HEAD_START_MS, undefined, { ref: false })]);
  }

  #backUpSoon(): void {
    const { backups } = this.#store;
    const backUp = async (): Promise<void> => {
      await this.#scrubbing;
      // An empty store's backup would take the day's place, and in time push out those of a store that was lost.
      if (!(await this.#journal.read((reader) => reader.isEmpty()))) await backups?.takeDaily();
    };
    if (!backups?.isDue) return;
    this.#backingUp ??= backUp()
      .catch(this.#onFailure)
      .finally(() => {
        this.#backingUp = undefined;
      });
  }

  #rebuildSoon(): void {
    this.#rebuilding ??= this.#rebuild().finally(() => {
      this.#rebuilding = undefined;
    });
  }

  async #rebuild(): Promise<void> {
    const { signal } = this.#closing;
    const takeSteps = async (): Promise<void> => {
      while (!signal.aborted && (await this.#store.continueRebuild())) await sleep(PAUSE_MS);
    };
    while (!signal.aborted && this.#journal.isIndexing) {
      const hasRun = await withLease(this.#journal, LEASE, takeSteps).catch((error: unknown) => {
        // It is tried again each second, and need not be logged as often.
        if (!this.#failure) this.#onFailure(error);
        this.#failure = error;
      });
      if (!hasRun) await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}
