import type * as z from "zod";
import { readArguments } from "../../tool/arguments.ts";
import type { Answer } from "../../tool/define.ts";
import type { BaseContext } from "../context.ts";
import { runOperation } from "../operation.ts";
import type { Policy } from "../steps/request.ts";

/* This folder holds what people do, at a terminal or in the browser, that no tool does. */

/** As `defineTool`, for something that no model is offered. It takes the same steps. */
export function defineOperation<Input extends z.ZodObject, Context extends BaseContext, Result>(
  declaration: Policy & { input: Input; run(input: z.output<Input>, context: Context): Promise<Result> },
): (context: Context, given: { [Name in keyof z.input<Input>]: unknown }) => Promise<Result> {
  const { input, run, ...policy } = declaration;
  return async (context, given) => {
    const parse = (): { input: z.output<Input> & Answer } => ({ input: readArguments(input, given) });
    return (await runOperation({ ...policy, parse, run: (parsed) => run(parsed, context) }, context)).result;
  };
}
