import type { TranscriptEvent } from "../../../features/threads/capture/transcript.ts";
import type { JsonLine } from "./lines.ts";
import type { Call, Step } from "./steps.ts";

const MAX_OPEN_CALLS = 100;

/** A call's id, and where its line starts and ends. A cursor keeps this, and so none of the call's text. */
export type CallPosition = [call: string, start: number, end: number];

/** Pairs tool calls with their results. A call that will never get one counts as failed. */
export class OpenCalls {
  readonly #calls = new Map<string, { call: Call; position: CallPosition }>();

  get positions(): CallPosition[] {
    return Array.from(this.#calls.values(), ({ position }) => position);
  }

  /** The events that this step completes. */
  apply(step: Step, { start, end }: Omit<JsonLine, "record">): TranscriptEvent[] {
    switch (step.type) {
      case "call":
        this.#calls.set(step.call, { call: step, position: [step.call, start, end] });
        return this.#abandonAllBut(MAX_OPEN_CALLS);
      case "result": {
        const open = this.#calls.get(step.call);
        this.#calls.delete(step.call);
        return open?.call.settle(step) ?? [];
      }
      case "turn":
        return this.#abandonAllBut(0);
      default:
        return [step];
    }
  }

  #abandonAllBut(newest: number): TranscriptEvent[] {
    const abandoned = [...this.#calls].slice(0, Math.max(0, this.#calls.size - newest));
    for (const [id] of abandoned) this.#calls.delete(id);
    return abandoned.flatMap(([, { call }]) => call.settle({ failed: true }));
  }
}
