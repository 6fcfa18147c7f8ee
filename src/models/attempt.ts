import type { ModelMessage, ToolResultPart } from "ai";
import { explain, InputError } from "../errors.ts";
import { jsonTokensOf } from "../text/tokens.ts";
import type { Model } from "./catalogue.ts";
import type { Failure } from "./failure.ts";
import { type Prompt, promptTokens, type Toolbox } from "./prompt.ts";
import type { Streamed } from "./stream.ts";
import type { Reservation } from "./usage.ts";

const MAX_TOOL_STEPS = 8;

export interface Attempt {
  model: Model;
  prompt(maxTokens: number): Prompt;
  maxPromptTokens: number;
  maxOutputTokens: number;
  toolbox: Toolbox | undefined;
  silenceMs: number;
  signal: AbortSignal;
  onText(chars: number): void;
  reserve(inputTokens: number): Promise<Reservation>;
}

export type Outcome = { promptTokens: number } & ({ text: string; isTruncated: boolean } | { failure: Failure });

/** A model's slip is told to the model, which can put it right. */
async function resultOf(
  toolbox: Toolbox,
  { toolCallId, toolName, input }: Streamed["toolCalls"][number],
): Promise<ToolResultPart> {
  const result = { type: "tool-result" as const, toolCallId, toolName };
  try {
    return { ...result, output: { type: "text", value: JSON.stringify(await toolbox.call(toolName, input)) } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...result, output: { type: "error-text", value: explain(error) } };
  }
}

/** Asks one model, through as many requests as its tool calls take. */
export async function attempt(request: Attempt): Promise<Outcome> {
  // Loaded here, so that a server that calls no model never pays for the SDK.
  const { stream } = await import("./stream.ts");
  const { toolbox, signal } = request;
  const tools = toolbox?.tools ?? [];
  const declarations = tools.map(({ name, description, jsonSchema }) => ({
    name,
    description,
    input_schema: jsonSchema(),
  }));
  const toolSteps: ModelMessage[] = [];
  const texts: string[] = [];

  for (let step = 1; ; step++) {
    const toolTokens = jsonTokensOf([declarations, toolSteps]);
    const prompt = request.prompt(request.maxPromptTokens - toolTokens);
    const size = Math.ceil(promptTokens(prompt) + toolTokens);
    const mayCallTools = step < MAX_TOOL_STEPS && size <= request.maxPromptTokens;
    const { maxOutputTokens, settle } = await request.reserve(size);
    const streamed = await stream({ ...request, prompt, toolSteps, tools, mayCallTools, maxOutputTokens });
    const { usage, failure, isTruncated, toolCalls } = streamed;
    await settle(usage ? (usage.input ?? size) : 0, usage?.output ?? 0);
    signal.throwIfAborted();

    if (streamed.text.trim()) texts.push(streamed.text);
    const text = texts.join("\n\n");
    if (failure) return { promptTokens: size, failure: { ...failure, text } };
    if (!toolbox || !mayCallTools || isTruncated || toolCalls.length === 0) {
      if (text) return { promptTokens: size, text, isTruncated };
      return { promptTokens: size, failure: { kind: "empty", reason: "Its reply was empty, or only thinking." } };
    }
    const results: ToolResultPart[] = [];
    for (const call of toolCalls) results.push(await resultOf(toolbox, call));
    toolSteps.push(...streamed.replay, { role: "tool", content: results });
  }
}
