import type { ModelMessage } from "ai";
import type { Failure } from "../failure.ts";

export interface Streamed {
  text: string;
  isTruncated: boolean;
  toolCalls: { toolCallId: string; toolName: string; input: unknown }[];
  /** The reply as it must be sent back with its tools' results: signed thinking and all. */
  replay: ModelMessage[];
  failure: Failure | undefined;
  /** As the provider reports them. The output is estimated where it does not; undefined if nothing came at all. */
  usage: { input: number | undefined; output: number } | undefined;
}

export const nothingStreamed = (): Streamed => ({
  text: "",
  isTruncated: false,
  toolCalls: [],
  replay: [],
  failure: undefined,
  usage: undefined,
});
