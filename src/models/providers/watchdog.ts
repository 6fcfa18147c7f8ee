import type { Failure } from "../failure.ts";

/** A queued request is given this many times as long as a silent one. */
const QUEUE_PATIENCE = 5;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Ends a request that sends nothing, or nothing but signs of life. */
export class Watchdog {
  failure: Failure | undefined;
  readonly #stop = new AbortController();
  readonly #silence: NodeJS.Timeout;
  readonly #idleness: NodeJS.Timeout;

  constructor(silenceMs: number) {
    const startTimer = (ms: number, reason: string): NodeJS.Timeout =>
      setTimeout(
        () => {
          this.failure = { kind: "silent", reason: `${reason} for ${ms / 1000} seconds.` };
          this.stop();
        },
        Math.min(ms, MAX_TIMER_MS),
      );
    this.#silence = startTimer(silenceMs, "It was silent");
    this.#idleness = startTimer(QUEUE_PATIENCE * silenceMs, "It sent nothing but keep-alives");
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** The SDK drops a stream's comments, so life is looked for in the bytes. */
  readonly fetch: typeof fetch = async (url, init) => {
    const response = await fetch(url, init);
    const reader = response.body?.getReader();
    if (!reader) return response;
    const watched = new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await reader.read();
        if (!this.signal.aborted) this.#silence.refresh();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
    return new Response(watched, response);
  };

  noteProgress(): void {
    if (!this.signal.aborted) this.#idleness.refresh();
  }

  stop(): void {
    clearTimeout(this.#silence);
    clearTimeout(this.#idleness);
    this.#stop.abort();
  }
}
