import { countTokens } from "../lib/text/tokens.ts";
import type { Answer, Tool } from "../tool/define.ts";

/** What a message costs besides its text. */
export const MESSAGE_FRAME_TOKENS = 8;

export interface PromptMessage {
  role: "user" | "assistant";
  content: string;
}

/** Providers count an image by its size, up to about this. */
export const IMAGE_TOKENS = 1600;

export interface Image {
  mediaType: string;
  bytes: Uint8Array;
}

/** The model that a prompt is packed for. */
export interface Addressee {
  model: string;
  takesImages: boolean;
}

export interface Prompt {
  /** Stays the same from call to call, so providers can cache it. */
  system: string;
  /** Follows `system`, and changes with each call. */
  recalled?: string | undefined;
  messages: PromptMessage[];
  /** They go with the last message. */
  images?: Image[];
  /** For the caller: what was to go in by name, and did or did not. */
  contents?: { sent: string[]; omitted: { name: string; reason: string }[] };
}

/** Tools for one model's attempt. They must change nothing that outlasts it, since the attempt may fail. */
export interface Toolbox {
  tools: Pick<Tool<never>, "name" | "description" | "input">[];
  call(name: string, input: unknown): Promise<Answer>;
}

export function promptTokens({ system, recalled = "", messages, images = [] }: Prompt): number {
  const texts = [system, recalled, ...messages.map(({ content }) => content)];
  return texts.reduce((sum, text) => sum + countTokens(text) + MESSAGE_FRAME_TOKENS, images.length * IMAGE_TOKENS);
}

/** Some models insist that the user speaks first, that the two take turns, and that nobody says nothing. */
export function alternating(messages: PromptMessage[]): PromptMessage[] {
  const merged: PromptMessage[] = [];
  for (const { role, content } of messages.filter((message) => message.content.trim())) {
    const last = merged.at(-1);
    if (last?.role === role) last.content += `\n\n${content}`;
    else merged.push({ role, content });
  }
  return merged[0]?.role === "assistant" ? [{ role: "user", content: "…" }, ...merged] : merged;
}

const CODE = /```.*?```|`[^`\n]*`/gs;
const THINKING =
  /<(think|thinking|thought)>.*?<\/\1>\s*|^\s*<(?:think|thinking|thought)>(?!.*<\/(?:think|thinking|thought)>).*|^(?:(?!<think>).)*?<\/think>\s*/gis;

/** Open models write their thinking into the reply. Some templates supply the opening tag themselves. Code may quote the tags. */
export function withoutThinking(reply: string): string {
  if (!/<\/?th(?:ink|ought)/i.test(reply)) return reply;
  const outsideCode = reply.replace(CODE, (code) => "`".repeat(code.length));
  const spans = [...outsideCode.matchAll(THINKING)].reverse();
  return spans
    .reduce((text, { 0: thinking, index }) => text.slice(0, index) + text.slice(index + thinking.length), reply)
    .trimStart();
}
