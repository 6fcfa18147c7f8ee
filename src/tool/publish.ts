import * as z from "zod";

declare module "zod" {
  interface GlobalMeta {
    /** What an argument means, for the reference alone. A `description` also goes to the model, and costs it tokens. */
    doc?: string;
  }
}

const published = new WeakMap<z.ZodObject, Record<string, unknown>>();

/** A tool's arguments as JSON Schema. */
export function publishArguments({ input }: { input: z.ZodObject }): Record<string, unknown> {
  if (!published.has(input)) {
    const { $schema: _, ...schema } = z.toJSONSchema(input, {
      io: "input",
      override: ({ jsonSchema }) => delete jsonSchema.doc,
    });
    published.set(input, schema);
  }
  return published.get(input) ?? {};
}
