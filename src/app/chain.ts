import type * as z from "zod";
import { parseArguments } from "../tool/arguments.ts";
import { type Answer, type Call, type Tool, UNHURRIED_CALL } from "../tool/define.ts";
import type { CommonFields } from "../tool/results.ts";
import { type BaseContext, type Context, completeContext } from "./context.ts";
import { runOperation } from "./operation.ts";
import { findTool } from "./registry/registry.ts";

/** Takes a tool through the chain of `operation.ts`, with its schema as the parser, and adds the notices to its result. */
export async function callTool<Input extends z.ZodObject, Output extends z.ZodType<Answer>>(
  tool: Tool<Context, Input, Output>,
  raw: unknown,
  context: BaseContext,
  call: Call = UNHURRIED_CALL,
): Promise<z.output<Output> & CommonFields> {
  const { name, effect, masked } = tool;
  const { result, notices } = await runOperation(
    {
      effect,
      masked,
      syncs: findTool(name)?.syncs,
      parse: () =>
        parseArguments(tool.input, raw, { next: `Correct that and call ${name} again.`, isWrite: effect !== "read" }),
      run: async (input) => {
        const agent = tool.callerName && input[tool.callerName];
        await context.holders.noteCall(context.journal, typeof agent === "string" ? agent : undefined);
        return tool.run(input, await completeContext(context), call);
      },
    },
    context,
  );
  // A tool may have more to add, as when it masks a model's reply.
  for (const notice of ["masked", "ignored"] as const) {
    const [common, own] = [notices[notice], result[notice]];
    if (common && Array.isArray(own)) notices[notice] = [...new Set([...common, ...own])];
  }
  return { ...result, ...notices };
}
