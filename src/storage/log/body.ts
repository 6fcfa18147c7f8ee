import * as v from "valibot";

/*
 * Stored bodies are described with Valibot, and tools with Zod, which the protocol's SDK brings. Hooks read bodies
 * too, and loading Zod alone would take them longer than all their other work.
 */

/** Undefined for a body that does not fit, such as one that has been erased. */
export function readBody<Schema extends v.GenericSchema>(
  schema: Schema,
  body: unknown,
): v.InferOutput<Schema> | undefined {
  const parsed = v.safeParse(schema, body, { abortEarly: true });
  return parsed.success ? parsed.output : undefined;
}
