import * as v from "valibot";

// No host promises a stable format, so a field of an unexpected type costs that field and not its record.

export const lenient = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);

export const Text = lenient(v.string());
export const Flag = lenient(v.boolean());

/** Any date that a host writes, in ISO 8601. */
export const Time = lenient(
  v.pipe(
    v.union([v.string(), v.number()]),
    v.transform((time) => new Date(time)),
    v.date(),
    v.transform((date) => date.toISOString()),
  ),
);

export function parseAs<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
): v.InferOutput<Schema> | undefined {
  const result = v.safeParse(schema, value);
  return result.success ? result.output : undefined;
}

/** The members of a list that fit the schema. */
export const listOf = <Schema extends v.GenericSchema>(schema: Schema, list: unknown): v.InferOutput<Schema>[] =>
  Array.isArray(list) ? list.flatMap((member) => parseAs(schema, member) ?? []) : [];

export function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

const TextBlock = v.object({
  type: v.optional(v.picklist(["text", "Text", "input_text", "output_text"])),
  text: v.string(),
  thought: v.optional(v.literal(false)),
});

/** The texts of a message's content, which is one string or a list of blocks. */
export const listTexts = (content: unknown): string[] =>
  typeof content === "string" ? [content] : listOf(TextBlock, content).map(({ text }) => text);
