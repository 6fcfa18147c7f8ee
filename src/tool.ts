import * as z from "zod";
import { readArguments } from "./arguments.ts";

/** `write` only ever adds to the journal. `destructive` takes something away. */
export type Effect = "read" | "write" | "destructive";
export type Answer = Record<string, unknown>;

interface Declaration<Context, Input extends z.ZodObject> {
  name: string;
  description: string;
  effect: Effect;
  input: Input;
  /** The arguments that name files or folders on the server's machine. */
  paths?: (keyof Input["shape"] & string)[];
  run(input: z.output<Input>, context: Context): Promise<Answer>;
}

/** A tool as MCP, the command line and the generated reference all see it. */
export interface Tool<Context> {
  name: string;
  description: string;
  effect: Effect;
  paths: string[];
  jsonSchema(): Record<string, unknown>;
  call: (raw: unknown, context: Context) => Promise<Answer>;
}

export function defineTool<Context, Input extends z.ZodObject>(
  declaration: Declaration<Context, Input>,
): Tool<Context> {
  const { name, description, effect, input, paths = [] } = declaration;
  return {
    name,
    description,
    effect,
    paths,
    jsonSchema: () => {
      const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
      return schema;
    },
    call: async (raw, context) =>
      declaration.run(readArguments(input, raw, { next: `Correct that and call ${name} again.` }), context),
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
