import type { Model } from "./catalogue.ts";
import type { Failure } from "./failure.ts";
import type { Habits } from "./habits.ts";

const HOUR_MS = 60 * 60_000;
const MIN_OUTPUT_TOKENS = 256;
const COMMON_OUTPUT_TOKENS = 4096;
const MAX_OUTPUT_TOKENS = 64_000;
const THINKING_ROOM = 4;

/** A change to a request that its model has asked for. */
export interface Adjustment {
  /** Each is tried once in a call. */
  of: "output limit" | "limit's name" | "protocol" | "tools" | "images";
  habits: Habits;
  /** For the result. */
  note?: string;
  lastsMs?: number;
}

export type Protocol = "anthropic" | "gemini" | "responses" | "chat completions" | "workspace";

/** OpenAI's newer models take tools with reasoning only on `/responses`. Few other servers have it. */
export function chooseProtocol({ provider: { name, baseUrl } }: Model, { usesResponses }: Habits): Protocol {
  if (name === "foundry") return "responses";
  if (name !== "openai") return name === "anythingllm" ? "workspace" : name;
  return usesResponses || !baseUrl || /(?:^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname)
    ? "responses"
    : "chat completions";
}

/** OpenAI's own models reject `max_tokens`, also behind a gateway, and many other servers know nothing else. */
export const chooseLimitField = ({ id }: Model, { limitField }: Habits): NonNullable<Habits["limitField"]> =>
  limitField ?? (/^(?:gpt-\d|o\d)/.test(id) ? "max_completion_tokens" : "max_tokens");

const readNumber = (text: string, pattern: RegExp): number => Number(text.match(pattern)?.[1]?.replaceAll(",", ""));

/** Groq counts the prompt and the limit together against a minute's allowance, and a small model against its window. */
function fitTotal({ reason }: Failure, asked: number): Adjustment | undefined {
  const total = readNumber(reason, /(?:Limit:?|context length (?:is|of)) (\d[\d,]*)/i);
  const prompt =
    readNumber(reason, /(\d[\d,]*) in the messages/) || readNumber(reason, /Requested:? (\d[\d,]*)/i) - asked;
  if (!(prompt > 0 && total - prompt >= MIN_OUTPUT_TOKENS && total - prompt < asked)) return undefined;
  const note = `The output limit was lowered, since the provider allows ${total} tokens for the prompt and the reply together.`;
  return { of: "output limit", habits: { mostTotal: total }, note };
}

function lowerOutput({ reason }: Failure, asked: number): Adjustment | undefined {
  const afforded = readNumber(reason, /afford (\d[\d,]*)/i);
  const named = (reason.match(/(?<![\w.-])\d{3,6}(?![\w-])/g) ?? [])
    .map(Number)
    .filter((limit) => limit < asked && limit >= 2 * MIN_OUTPUT_TOKENS);
  const usual = named.length > 0 ? Math.max(...named) : Math.min(COMMON_OUTPUT_TOKENS, asked / 2);
  const isBalance = /^HTTP 402/.test(reason);
  // The balance falls with each call, and the next prompt may be longer.
  const most = Math.floor(afforded * 0.9 || usual);
  if (!(most >= MIN_OUTPUT_TOKENS && most < asked)) return undefined;
  const note = `The output limit was lowered to ${most} tokens, ${isBalance ? "which is what the balance allows" : "since the provider refused more"}.`;
  return { of: "output limit", habits: { mostOutput: most }, note, ...(isBalance && { lastsMs: HOUR_MS }) };
}

/** The output limit for one request, less what its prompt takes of a total. The provider may count more than we do. */
export const fitOutput = (
  { mostTotal = Number.POSITIVE_INFINITY }: Habits,
  wanted: number,
  promptTokens: number,
): number => Math.floor(Math.min(wanted, Math.max(MIN_OUTPUT_TOKENS, 0.8 * (mostTotal - 1.3 * promptTokens))));

/** What to change so that the same model may answer, if its failure says. */
export function adjust(model: Model, habits: Habits, failure: Failure, askedTokens: number): Adjustment | undefined {
  const { kind, reason } = failure;
  const isChat = chooseProtocol(model, habits) === "chat completions";
  const field = chooseLimitField(model, habits);
  const other = field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
  if (isChat && /^HTTP 4/.test(reason) && /\/responses\b|Responses API/.test(reason))
    return {
      of: "protocol",
      habits: { usesResponses: true },
      note: "It was asked through /responses, as it required.",
    };
  if (
    isChat &&
    reason.includes(field) &&
    /unsupported|not supported|unknown|unrecognized|not permitted|instead/i.test(reason)
  )
    return { of: "limit's name", habits: { limitField: other }, note: `The output limit was sent as ${other}.` };
  if (kind === "no_tools") return { of: "tools", habits: { lacksTools: true }, lastsMs: HOUR_MS };
  if (kind === "no_images") return { of: "images", habits: { lacksImages: true }, lastsMs: HOUR_MS };
  if (kind === "too_long") return fitTotal(failure, askedTokens);
  if (kind === "output_too_long") return lowerOutput(failure, askedTokens);
  if (kind !== "only_thinking") return undefined;
  const least = Math.min(askedTokens * THINKING_ROOM, habits.mostOutput ?? MAX_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS);
  const note = `The output limit was raised to ${least} tokens, since thinking had filled it.`;
  return least > askedTokens ? { of: "output limit", habits: { leastOutput: least }, note } : undefined;
}
