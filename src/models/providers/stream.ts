import { APICallError, type FinishReason, jsonSchema, type ModelMessage, streamText, type ToolSet } from "ai";
import * as z from "zod";
import { errorMessage, explain, isMissingCode, ThroughlineError } from "../../lib/errors.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import { publishArguments } from "../../tool/publish.ts";
import { chooseProtocol } from "../adjustments.ts";
import type { Model } from "../catalogue.ts";
import { classify, type Failure, type ProviderError } from "../failure.ts";
import type { Habits } from "../habits.ts";
import { alternating, type Prompt, type Toolbox, withoutThinking } from "../prompt.ts";
import { loadLanguageModel } from "./providers.ts";
import { nothingStreamed, type Streamed } from "./streamed.ts";
import { Watchdog } from "./watchdog.ts";

// The SDK's warnings would go to standard output, which carries the protocol.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface StreamRequest {
  model: Model;
  habits: Habits;
  prompt: Prompt;
  /** Tool calls and their results so far. */
  toolSteps: ModelMessage[];
  tools: Toolbox["tools"];
  mayCallTools: boolean;
  maxOutputTokens: number;
  silenceMs: number;
  signal: AbortSignal;
  onText(chars: number): void;
}

const ErrorEvent = z.object({ message: z.string(), code: z.unknown().optional() });

function toProviderError(error: unknown): ProviderError {
  if (APICallError.isInstance(error)) {
    const { statusCode, message, responseBody = "", responseHeaders = {} } = error;
    // A connection can break under a 200.
    const status = statusCode && statusCode >= 400 ? statusCode : undefined;
    return { status, message: message || responseBody, body: responseBody, headers: responseHeaders };
  }
  if (error instanceof ThroughlineError || isMissingCode(error))
    return { status: 401, message: explain(error), body: "", headers: {} };
  const event = ErrorEvent.safeParse(error).data;
  const status = Number(event?.code) >= 400 && Number(event?.code) < 600 ? Number(event?.code) : undefined;
  return { status, message: event?.message ?? errorMessage(error), body: JSON.stringify(error) ?? "", headers: {} };
}

function toModelMessages({ model, prompt, toolSteps }: StreamRequest): ModelMessage[] {
  const [system, recalled] = [prompt.system.toWellFormed(), prompt.recalled?.toWellFormed()];
  const images =
    prompt.images?.map(({ mediaType, bytes }) => ({ type: "image" as const, image: bytes, mediaType })) ?? [];
  const turns = alternating(prompt.messages).map(({ role, content }, index, all): ModelMessage => {
    const text = content.toWellFormed();
    return images.length > 0 && index === all.length - 1
      ? { role: "user", content: [...images, { type: "text", text }] }
      : { role, content: text };
  });
  if (model.provider.name !== "anthropic") {
    return [{ role: "system", content: [system, recalled].filter(Boolean).join("\n\n") }, ...turns, ...toolSteps];
  }
  // Anthropic caches only up to a mark. Writing to its cache costs extra, so only what will recur is marked.
  const cached = { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };
  const recurs = (index: number): boolean => !recalled && index > 0 && index === turns.length - 1;
  return [
    { role: "system", content: system, ...cached },
    ...(recalled ? [{ role: "system" as const, content: recalled }] : []),
    ...turns.map((turn, index) => (recurs(index) ? { ...turn, ...cached } : turn)),
    ...toolSteps,
  ];
}

function failureAtEnd(finish: { reason: FinishReason; raw: string | undefined } | undefined): Failure | undefined {
  if (finish?.reason === "content-filter")
    return { kind: "refused", reason: `It refused (${finish.raw ?? "filtered"}).` };
  // Servers have their own words for a proper end, which the SDK calls "other", as it does no end at all.
  const isCut =
    !finish ||
    finish.reason === "error" ||
    (finish.reason === "other" &&
      /^(?:other|error|abort|language|continuation|unexpected_tool_call|.*prohibited.*)?$/i.test(finish.raw ?? ""));
  return isCut ? { kind: "cut", reason: "Its stream was cut short." } : undefined;
}

/** One streamed request. Whatever goes wrong is in the result, with what had arrived by then. */
export async function stream(request: StreamRequest): Promise<Streamed> {
  const { model, habits, maxOutputTokens, silenceMs, signal } = request;
  const watchdog = new Watchdog(silenceMs);
  let failure: Failure | undefined;
  const tools: ToolSet = Object.fromEntries(
    request.tools.map((tool) => [
      tool.name,
      { description: tool.description, inputSchema: jsonSchema(publishArguments(tool)) },
    ]),
  );

  const streamed = nothingStreamed();
  let written = "";
  let finish: Parameters<typeof failureAtEnd>[0];
  try {
    const result = streamText({
      model: await loadLanguageModel(model, habits, watchdog.fetch),
      // The provider would otherwise keep every prompt, out of the reach of forget.
      ...(chooseProtocol(model, habits) === "responses" && { providerOptions: { openai: { store: false } } }),
      messages: toModelMessages(request),
      allowSystemInMessages: true,
      ...(request.tools.length > 0 && { tools, toolChoice: request.mayCallTools ? "auto" : "none" }),
      maxOutputTokens,
      maxRetries: 0,
      abortSignal: AbortSignal.any([signal, watchdog.signal]),
      onError: () => {},
    });
    for await (const part of result.fullStream) {
      watchdog.noteProgress();
      if (part.type === "text-delta") streamed.text += part.text;
      if (part.type === "text-delta" || part.type === "reasoning-delta") written += part.text;
      if (part.type === "tool-input-delta") written += part.delta;
      if (part.type === "tool-call") streamed.toolCalls.push(part);
      if (part.type === "error") throw part.error;
      if (part.type === "finish") {
        finish = { reason: part.finishReason, raw: part.rawFinishReason };
        const { inputTokens, outputTokens } = part.totalUsage;
        streamed.usage = { input: inputTokens || undefined, output: outputTokens || Math.ceil(countTokens(written)) };
      }
      request.onText(written.length);
    }
    failure = watchdog.failure ?? failureAtEnd(finish);
    // The SDK answers a malformed call itself. We answer all of them.
    if (!failure && streamed.toolCalls.length > 0)
      streamed.replay = (await result.response).messages.filter(({ role }) => role === "assistant");
  } catch (error) {
    failure = watchdog.failure ?? classify(toProviderError(error));
    if (written && failure.kind !== "silent")
      failure = { kind: "cut", reason: `Its stream was cut short: ${failure.reason}` };
  } finally {
    watchdog.stop();
  }
  const mayBeBilled = written || signal.aborted || failure?.kind === "silent";
  streamed.usage ??= mayBeBilled ? { input: undefined, output: Math.ceil(countTokens(written)) } : undefined;
  return { ...streamed, text: withoutThinking(streamed.text), isTruncated: finish?.reason === "length", failure };
}
