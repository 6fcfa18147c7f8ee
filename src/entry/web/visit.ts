import type * as z from "zod";
import type { Context } from "../../app/context.ts";
import type { Answer, Tool } from "../../tool/define.ts";
import type { Paged } from "../../tool/results.ts";
import type { Page } from "./ui/document.ts";

/** A tool's arguments. Any of them may come straight from a URL or a form, since the call reads and checks them. */
type Arguments<Input extends z.ZodObject> = {
  [Name in keyof z.input<Input>]: z.input<Input>[Name] | string | undefined;
};

/** One request for a page, or one form that is sent. */
export interface Visit {
  /** The fields of its address or, for a POST, of its form. */
  query: Record<string, string | undefined>;
  upload: File | undefined;
  /** The page's own path and query. */
  address: string;
  context: Context;
  canWrite: boolean;
  /** Calls a tool as the visitor. */
  call<Input extends z.ZodObject, Output extends z.ZodType<Answer>>(
    tool: Tool<Context, Input, Output>,
    input: Arguments<NoInfer<Input>>,
  ): Promise<z.output<Output>>;
}

/** One part of the site. Its first page is its home. */
export interface Part {
  pages: Record<string, (visit: Visit) => Promise<Page | Response>>;
  /** A form answers where to go next, or a page that reports on it. With neither, it leads back to where it was. */
  forms?: Record<string, (visit: Visit) => Promise<string | Page | undefined>>;
}

/** For a form that has nothing to report. */
export const andGoBack =
  (act: (visit: Visit) => Promise<unknown>) =>
  async (visit: Visit): Promise<undefined> =>
    void (await act(visit));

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
