import type { Occasion } from "../app/recall/at-start.ts";

/** What a host tells a hook, in the same words for every host. */
export interface HookCall {
  /** As `install` names it. Undefined where neither the command nor its input tells. */
  host: string | undefined;
  folder: string | undefined;
  /** The host's id for the conversation. */
  conversation: string | undefined;
  /** The file in which the host records it. */
  transcript: string | undefined;
  /** The subagent's id, where the call is about one. */
  subagent: string | undefined;
  occasion: Occasion;
  /** What the person has just typed. */
  prompt: string | undefined;
  /** The files that a tool reads or edits, as absolute paths. */
  files: string[];
}
