import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod";
import { InputError } from "./errors.ts";
import { lineAt } from "./text/quotation.ts";

const NEXT = "Mend it in an editor. It has been left as it is.";

/** Reads a JSON file that a person may have edited. An error names the file, and the line or the field. */
export function parseJsonFile<Value>(path: string, text: string, schema: z.ZodType<Value>): Value {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    // The built-in parser does not always say where.
    const errors: ParseError[] = [];
    parse(text, errors, { disallowComments: true });
    const [first] = errors;
    const where = first ? `line ${lineAt(text, first.offset)} (${printParseErrorCode(first.error)})` : "line 1";
    throw new InputError(`${path} is not valid JSON at ${where}.`, { next: NEXT, cause });
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw new InputError(`${path} is wrong at ${issue?.path.join(".") || "its top"}: ${issue?.message}.`, { next: NEXT });
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
