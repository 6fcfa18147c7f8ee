import { logIfDefect } from "../../lib/errors.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { TokenRow } from "../../storage/state/tokens.ts";

export const MINUTE_MS = 60_000;
const FLUSH_MS = 1000;

interface Count {
  hash: string;
  minute: number;
  /** The requests of every replica in this minute, as far as this one knows. */
  total: number;
  unflushed: number;
}

/** Counts each token's requests in memory, so that a read never writes. Replicas share their counts each second. */
export class RequestCounter {
  readonly #journal: Journal;
  readonly #counts = new Map<string, Count>();
  readonly #timer = setInterval(() => this.#flushOnce(), FLUSH_MS).unref();
  #flushing: Promise<void> | undefined;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Answers how many requests the account has sent in this minute, these included. */
  add(account: string, row: TokenRow, minute: number, requests: number): number {
    const known = this.#counts.get(account);
    const count = known?.minute === minute ? known : { hash: row.hash, minute, total: 0, unflushed: 0 };
    // Another replica's clock may be in the next minute already.
    const stored = row.minute === minute || row.minute === minute + 1 ? row.requests : 0;
    count.hash = row.hash;
    count.total = Math.max(count.total, stored + count.unflushed) + requests;
    count.unflushed += requests;
    this.#counts.set(account, count);
    return count.total;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#flushing;
    await this.#flush();
  }

  #flushOnce(): void {
    this.#flushing ??= this.#flush().finally(() => {
      this.#flushing = undefined;
    });
  }

  async #flush(): Promise<void> {
    for (const [account, count] of this.#counts) {
      const { hash, minute, unflushed } = count;
      if (unflushed === 0) {
        if ((minute + 1) * MINUTE_MS < Date.now()) this.#counts.delete(account);
        continue;
      }
      count.unflushed = 0;
      try {
        await this.#journal.count(({ tokens }) => tokens.count(hash, minute, unflushed));
      } catch (error) {
        // A store that is locked or full can still be read, and takes the count later.
        count.unflushed += unflushed;
        return logIfDefect(error);
      }
    }
  }
}
