import type * as z from "zod";
import type { Context } from "../../app/context.ts";
import type { Answer, Tool } from "../../tool/define.ts";
import type { Paged } from "../../tool/results.ts";

/** A tool's arguments. Any of them may come straight from a URL or a form, since the call reads and checks them. */
type Arguments<Input extends z.ZodObject> = {
  [Name in keyof z.input<Input>]: z.input<Input>[Name] | string | undefined;
};

/** One request for a page. */
export interface Visit {
  query: Record<string, string | undefined>;
  context: Context;
  /** Calls a tool as the visitor. */
  call<Input extends z.ZodObject, Output extends z.ZodType<Answer>>(
    tool: Tool<Context, Input, Output>,
    input: Arguments<NoInfer<Input>>,
  ): Promise<z.output<Output>>;
}

/** A tool's pages, from the first. */
export async function readPages<Input extends z.ZodObject, Output extends z.ZodType<Pick<Paged, "next_cursor">>>(
  { call }: Visit,
  tool: Tool<Context, Input, Output>,
  input: Arguments<NoInfer<Input>>,
  most = 200,
): Promise<[z.output<Output>, ...z.output<Output>[]]> {
  const first = await call(tool, input);
  const rest: z.output<Output>[] = [];
  for (let cursor = first.next_cursor; cursor && rest.length + 1 < most; cursor = rest.at(-1)?.next_cursor)
    rest.push(await call(tool, { ...input, cursor }));
  return [first, ...rest];
}
