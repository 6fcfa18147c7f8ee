import type { TranscriptEvent } from "../../../features/threads/capture/transcript.ts";

/** What all the events of one record share. */
export type Stamp = Pick<TranscriptEvent, "id" | "at" | "branch" | "folder">;

export interface Outcome {
  failed: boolean;
  text?: string | undefined;
}

/** A tool call, whose events depend on a result in a later record. */
export interface Call {
  type: "call";
  call: string;
  settle(outcome: Outcome): TranscriptEvent[];
}

export type Result = { type: "result"; call: string } & Outcome;

/** At a new `turn`, calls that are still open will get no result: the host was stopped before it had one. */
export type Step = TranscriptEvent | Call | Result | { type: "turn" };

export const toMessage = (
  stamp: Stamp,
  type: "prompt" | "reply" | "report",
  text: string | undefined,
  model?: string,
): TranscriptEvent[] => (text ? [{ ...stamp, type, text, ...(model && { model }) }] : []);

export const toCommand = (stamp: Stamp, command: string | undefined, failed: boolean): TranscriptEvent[] =>
  command?.trim() ? [{ ...stamp, type: "command", command, failed }] : [];

export function toEdit(stamp: Stamp, paths: (string | undefined)[], failed: boolean): TranscriptEvent[] {
  const files = [...new Set(paths.flatMap((path) => path || []))];
  return failed || files.length === 0 ? [] : [{ ...stamp, type: "edit", files }];
}

/** The files that a patch in the `apply_patch` format names. */
export const listPatchedFiles = (patch = ""): string[] =>
  Array.from(patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm), ([, path = ""]) => path.trim());

const EXCERPT_EVENTS = 200;
const EXCERPT_CHARS = 1_000_000;

/** Gathers events until they fill an excerpt. */
export class Batch {
  #events: TranscriptEvent[] = [];
  #chars = 0;

  get isFull(): boolean {
    return this.#events.length >= EXCERPT_EVENTS || this.#chars >= EXCERPT_CHARS;
  }

  add(events: TranscriptEvent[]): void {
    for (const event of events) {
      this.#events.push(event);
      if (event.type !== "edit") this.#chars += (event.type === "command" ? event.command : event.text).length;
    }
  }

  take(): TranscriptEvent[] {
    this.#chars = 0;
    return this.#events.splice(0);
  }
}
