import * as z from "zod";

const published = new WeakMap<z.ZodObject, Record<string, unknown>>();

/** A tool's arguments as JSON Schema. */
export function publishArguments({ input }: { input: z.ZodObject }): Record<string, unknown> {
  if (!published.has(input)) {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
    published.set(input, schema);
  }
  return published.get(input) ?? {};
}
