import type * as z from "zod";
import { refuseReadOnly } from "../storage/log/caller.ts";
import { readArguments } from "../tool/arguments.ts";
import { type Answer, type Call, type Tool, UNHURRIED_CALL } from "../tool/define.ts";
import type { Context } from "./context.ts";
import { withRemotes } from "./remote-access.ts";

/** The path that every call takes. */
export async function callTool<Input extends z.ZodObject, Output extends z.ZodType<Answer>>(
  tool: Tool<Context, Input, Output>,
  raw: unknown,
  context: Context,
  call: Call = UNHURRIED_CALL,
): Promise<z.output<Output>> {
  if (tool.effect !== "read") refuseReadOnly(context.journal.caller);
  const input = readArguments(tool.input, raw, { next: `Correct that and call ${tool.name} again.` });
  const masker = tool.masked && (await context.models.masker());
  return withRemotes(tool, raw, context, async (reservedTokens) => {
    if (typeof input.max_tokens === "number") Object.assign(input, { max_tokens: input.max_tokens - reservedTokens });
    const answer = await tool.run(masker?.fields(input, tool.masked ?? []) ?? input, context, call);
    return masker?.told(answer) ?? answer;
  });
}
