import { setTimeout as sleep } from "node:timers/promises";
import { logIfDefect } from "../lib/errors.ts";

/** The work of this process that outlives the call that started it. Closing aborts it, so it never delays an exit. */
export class Background {
  readonly #closing = new AbortController();
  readonly #tasks = new Map<string, Promise<unknown>>();

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** Resolves when the task of this name has ended, however it did. */
  task(name: string): Promise<unknown> | undefined {
    return this.#tasks.get(name);
  }

  /** Does nothing while a task of this name runs. A task deals with the failures that it expects. */
  start(name: string, work: (signal: AbortSignal) => Promise<unknown>, delayMs = 0): void {
    if (this.#tasks.has(name)) return;
    const { signal } = this;
    const task = delayMs > 0 ? sleep(delayMs, undefined, { signal }).then(() => work(signal)) : work(signal);
    this.#tasks.set(
      name,
      task.catch((error: unknown) => signal.aborted || logIfDefect(error)).finally(() => this.#tasks.delete(name)),
    );
  }

  get isIdle(): boolean {
    return this.#tasks.size === 0;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#tasks.values());
  }
}
