import type { ModelMessage, ToolResultPart } from "ai";
import { explain, InputError } from "../lib/errors.ts";
import { countJsonTokens, shorten } from "../lib/text/tokens.ts";
import { publishArguments } from "../tool/publish.ts";
import { chooseProtocol } from "./adjustments.ts";
import type { Model } from "./catalogue.ts";
import type { Failure } from "./failure.ts";
import type { Habits } from "./habits.ts";
import { type Prompt, promptTokens, type Toolbox } from "./prompt.ts";
import type { StreamRequest } from "./providers/stream.ts";
import type { Streamed } from "./providers/streamed.ts";
import type { Reservation } from "./usage.ts";

const MAX_TOOL_STEPS = 8;
/** How far tool steps may take a prompt past its budget, where nothing can be taken out. */
const MAX_GROWTH = 2;
const ABRIDGED_TOKENS = 40;
const WORDLESS_REPLY = "(The model used its tools and said nothing more.)";

export interface Attempt {
  model: Model;
  habits: Habits;
  prompt(maxTokens: number): Prompt;
  maxPromptTokens: number;
  maxOutputTokens: number;
  toolbox: Toolbox | undefined;
  silenceMs: number;
  signal: AbortSignal;
  onText(chars: number): void;
  redact(text: string): string;
  reserve(inputTokens: number): Promise<Reservation>;
}

export type Outcome = { promptTokens: number } & (
  | { text: string; isTruncated: boolean; prompt: Prompt; hadTools: boolean }
  | { failure: Failure }
);

/** A model's slip is told to the model, which can put it right. */
async function runToolCall(
  { toolbox, redact }: Attempt,
  { toolCallId, toolName, input }: Streamed["toolCalls"][number],
): Promise<ToolResultPart> {
  const result = { type: "tool-result" as const, toolCallId, toolName };
  try {
    const answer = await toolbox?.call(toolName, JSON.parse(redact(JSON.stringify(input ?? {}))));
    return { ...result, output: { type: "text", value: JSON.stringify(answer) } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...result, output: { type: "error-text", value: explain(error) } };
  }
}

/** Cuts what the model has written to its tools and read from them, oldest first, until the steps fit. */
function abridge(steps: ModelMessage[], maxTokens: number): void {
  const cut = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? shorten(value, ABRIDGED_TOKENS) : value;
  for (const { content } of steps) {
    for (const part of typeof content === "string" ? [] : content) {
      if (countJsonTokens(steps) <= maxTokens) return;
      if (part.type === "tool-call") part.input = JSON.parse(JSON.stringify(part.input, cut));
      if (part.type === "tool-result") part.output = JSON.parse(JSON.stringify(part.output, cut));
    }
  }
}

/** Loaded here, so that a server that calls no model never pays for the SDK. */
async function loadStreamer({ provider }: Model): Promise<(request: StreamRequest) => Promise<Streamed>> {
  if (provider.name !== "anythingllm") return (await import("./providers/stream.ts")).stream;
  const { askWorkspace } = await import("./providers/workspace.ts");
  return (request) => askWorkspace(provider.settings, request);
}

/** Asks one model, through as many requests as its tool calls take. */
export async function attempt(request: Attempt): Promise<Outcome> {
  const stream = await loadStreamer(request.model);
  const { maxPromptTokens, signal } = request;
  let tools = request.toolbox?.tools ?? [];
  const toolSteps: ModelMessage[] = [];
  const toolTokens = (): number =>
    countJsonTokens([
      tools.map(({ name, description, input }) => ({
        type: "function",
        function: { name, description, parameters: publishArguments({ input }) },
      })),
      toolSteps,
    ]);
  const texts: string[] = [];
  // Thinking is signed over all that came before it. Only the servers that sign nothing may also have small windows.
  const mayRepack = chooseProtocol(request.model, request.habits) === "chat completions";
  let prompt = request.prompt(maxPromptTokens - toolTokens());

  for (let step = 1; ; step++) {
    if (step > 1 && mayRepack) {
      abridge(toolSteps, maxPromptTokens / 2);
      prompt = request.prompt(maxPromptTokens - toolTokens());
    }
    if (step === 1 && promptTokens(prompt) + toolTokens() > maxPromptTokens) tools = [];
    const size = Math.ceil(promptTokens(prompt) + toolTokens());
    const mayCallTools =
      tools.length > 0 && step < MAX_TOOL_STEPS && size <= maxPromptTokens * (mayRepack ? 1 : MAX_GROWTH);
    const { maxOutputTokens, settle } = await request.reserve(size);
    const streamed = await stream({ ...request, prompt, toolSteps, tools, mayCallTools, maxOutputTokens });
    const { usage, failure, isTruncated, toolCalls } = streamed;
    await settle(usage ? (usage.input ?? size) : 0, usage?.output ?? 0);
    signal.throwIfAborted();

    if (streamed.text.trim()) texts.push(streamed.text);
    const text = texts.join("\n\n");
    if (failure)
      return { promptTokens: size, failure: { ...failure, text, isBilled: step > 1 || (usage?.output ?? 0) > 0 } };
    if (!mayCallTools || isTruncated || toolCalls.length === 0) {
      // Some models take a tool call that worked for the whole of their answer.
      if (text || (step > 1 && !isTruncated))
        return { promptTokens: size, text: text || WORDLESS_REPLY, isTruncated, prompt, hadTools: tools.length > 0 };
      // Near a daily limit, more room would not be granted.
      if (isTruncated && maxOutputTokens === request.maxOutputTokens)
        return {
          promptTokens: size,
          failure: {
            kind: "only_thinking",
            reason: `Its thinking filled the limit of ${maxOutputTokens} tokens.`,
            isBilled: true,
          },
        };
      return { promptTokens: size, failure: { kind: "empty", reason: "Its reply was empty, or only thinking." } };
    }
    const results: ToolResultPart[] = [];
    for (const call of toolCalls) results.push(await runToolCall(request, call));
    toolSteps.push(...streamed.replay, { role: "tool", content: results });
  }
}
