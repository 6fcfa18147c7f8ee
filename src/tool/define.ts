import * as z from "zod";
import { readArguments } from "./arguments.ts";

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
  /** Taken off `max_tokens`, for what will be added to the answer. */
  reservedTokens?: number;
  /** Changes the arguments once they are read and within their limits. */
  rewrite?: <Input extends object>(input: Input) => Input;
}

export const UNHURRIED_CALL: Call = { signal: new AbortController().signal, progress: () => {}, waitsForJobs: true };

interface Declaration<Context, Input extends z.ZodObject> {
  name: string;
  description: string;
  effect: Effect;
  /** It may call a model. */
  isOpenWorld?: boolean;
  input: Input;
  /** The arguments that name files or folders on the server's machine. */
  paths?: (keyof Input["shape"] & string)[];
  run(input: z.output<Input>, context: Context, call: Call): Promise<Answer>;
}

/** A tool as MCP, the command line and the generated reference all see it. */
export interface Tool<Context> {
  name: string;
  description: string;
  effect: Effect;
  isOpenWorld: boolean;
  paths: string[];
  jsonSchema(): Record<string, unknown>;
  call: (raw: unknown, context: Context, call?: Call) => Promise<Answer>;
}

function publishSchema(input: z.ZodObject): Record<string, unknown> {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
  return schema;
}

export function defineTool<Context, Input extends z.ZodObject>(
  declaration: Declaration<Context, Input>,
): Tool<Context> {
  const { name, description, effect, input, paths = [], isOpenWorld = false } = declaration;
  let published: Record<string, unknown> | undefined;
  return {
    name,
    description,
    effect,
    isOpenWorld,
    paths,
    jsonSchema: () => {
      published ??= publishSchema(input);
      return published;
    },
    call: async (raw, context, call = UNHURRIED_CALL) => {
      const { reservedTokens = 0, rewrite } = call;
      const given = readArguments(input, raw, { next: `Correct that and call ${name} again.` });
      if (typeof given.max_tokens === "number") Object.assign(given, { max_tokens: given.max_tokens - reservedTokens });
      return declaration.run(rewrite?.(given) ?? given, context, call);
    },
  };
}

/** A family of Markdown documents, one for each `{id}` in its URI template. */
export interface Resource<Context> {
  name: string;
  description: string;
  uriTemplate: string;
  list: (context: Context) => Promise<{ id: string; title: string }[]>;
  read: (id: string, context: Context) => Promise<string>;
}
