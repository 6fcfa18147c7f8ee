import type * as z from "zod";

/** `write` only ever adds to the journal. `destructive` takes something away. */
export type Effect = "read" | "write" | "destructive";
export type Answer = Record<string, unknown>;

/** The one who waits for a tool's answer. */
export interface Call {
  /** They have stopped waiting. */
  signal: AbortSignal;
  progress(message: string): void;
  /** They wait for a job however long it takes. */
  waitsForJobs: boolean;
  /** What their host calls itself, if it has said. */
  client?: string | undefined;
}

export const UNHURRIED_CALL: Call = { signal: new AbortController().signal, progress: () => {}, waitsForJobs: true };

/** A tool as every way in, and the generated reference, see it. */
export interface Tool<
  Context,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType<Answer> = z.ZodType<Answer>,
> {
  name: string;
  description: string;
  effect: Effect;
  /** It may call a model. */
  isOpenWorld?: boolean;
  input: Input;
  /** For the type checker, the reference and the snapshots. It is not published, and no result is parsed with it. */
  output: Output;
  /** The arguments that name files or folders on the server's machine. */
  paths?: string[];
  /** The arguments from which credentials are taken out, before the store or a model sees them. */
  masked?: string[];
  /** The argument by which one of several agents behind a caller says who it is. */
  callerName?: string;
  run(input: z.output<Input>, context: Context, call: Call): Promise<z.output<Output>>;
}

interface Declaration<Context, Input extends z.ZodObject, Output extends z.ZodType<Answer>>
  extends Tool<Context, Input, Output> {
  paths?: (keyof Input["shape"] & string)[];
  masked?: (keyof Input["shape"] & string)[];
  callerName?: keyof Input["shape"] & string;
}

export function defineTool<Context, Input extends z.ZodObject, Output extends z.ZodType<Answer>>(
  tool: Declaration<Context, Input, Output>,
): Tool<Context, NoInfer<Input>, NoInfer<Output>> {
  return tool;
}

/** A family of Markdown documents, one for each `{id}` in its URI template. */
export interface Resource<Context> {
  name: string;
  description: string;
  uriTemplate: string;
  list: (context: Context) => Promise<{ id: string; title: string }[]>;
  read: (id: string, context: Context) => Promise<string>;
}
