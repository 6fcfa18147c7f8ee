import * as z from "zod";
import { InputError } from "../lib/errors.ts";
import { isTypo } from "../lib/text/nearest.ts";
import { shorten } from "../lib/text/tokens.ts";
import {
  MAX_ANSWER_TOKENS,
  MAX_LIST_ITEMS,
  MAX_NAME_CHARS,
  MAX_PATH_CHARS,
  MAX_QUERY_CHARS,
  MAX_TEXT_BYTES,
} from "./limits.ts";

// Limits are refinements, which published schemas leave out: every host pays for those tokens in every conversation.
export function atMostChars(max: number): z.ZodString {
  return z.string().refine((text) => text.length <= max, `is over the limit of ${max} characters`);
}

/** Kept exactly as given. */
export const Text = z
  .string()
  .refine((text) => /\S/.test(text), "is empty")
  .refine((text) => Buffer.byteLength(text) <= MAX_TEXT_BYTES, `is over the limit of 1 MB (${MAX_TEXT_BYTES} bytes)`);
export const Name = atMostChars(MAX_NAME_CHARS)
  .trim()
  .refine((name) => name !== "", "is empty")
  .refine((name) => !/\p{Cc}/u.test(name), "must be one line of plain text");
export const Path = atMostChars(MAX_PATH_CHARS).refine((path) => !path.includes("\0"), "holds a NUL character");
/** Text in which nothing, or only a space, is a value and not an omitted option. */
export const Verbatim = atMostChars(MAX_TEXT_BYTES);
export const Query = atMostChars(MAX_QUERY_CHARS);
export const Cursor = atMostChars(MAX_NAME_CHARS).trim();
export const Count = z
  .number()
  .refine((count) => Number.isInteger(count) && count >= 1, "must be a whole number from 1");

const MIN_ANSWER_TOKENS = 50;

export const AnswerTokens = z
  .number()
  .refine((tokens) => tokens >= MIN_ANSWER_TOKENS, `must be at least ${MIN_ANSWER_TOKENS}`)
  .overwrite((tokens) => Math.min(Math.floor(tokens), MAX_ANSWER_TOKENS));

export const maxTokens = (byDefault: number): z.ZodDefault<z.ZodNumber> => AnswerTokens.default(byDefault);

export function limitedList(item: z.ZodString): z.ZodArray<z.ZodString> {
  return z.array(item).refine((list) => list.length <= MAX_LIST_ITEMS, `is over the limit of ${MAX_LIST_ITEMS} items`);
}

/** A list that is published as the comma-separated string that older clients send. */
export function commaSeparated(item: z.ZodString, description: string): z.ZodArray<z.ZodString> {
  return limitedList(item).meta({ type: "string", items: undefined, description });
}

const NO = /^\s*(?:false|no|0)\s*$/i;
/** The names by which a caller asks to see a change without making it. */
const TRIAL = /^(?:is)?(?:dryrun|preview)(?:only|mode)?$/;

function splitList(text: string): unknown {
  if (/^\s*\[\s*(?:".*)?\]\s*$/s.test(text)) {
    try {
      return JSON.parse(text);
    } catch {
      // Brackets that are not JSON are part of the first and last item.
    }
  }
  const items = text.match(/\s*"[^"]*"\s*(?=[,\n]|$)|[^,\n]+/g) ?? [];
  return items.map((item) => item.trim()).filter(Boolean);
}

function coerce(schema: z.core.$ZodType, value: unknown): unknown {
  if (typeof value === "string" && !value.isWellFormed()) return coerce(schema, value.toWellFormed());
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    if (schema.unwrap() === Verbatim && typeof value === "string") return value;
    const isBlank = value === null || value === undefined || (typeof value === "string" && value.trim() === "");
    return isBlank ? undefined : coerce(schema.unwrap(), value);
  }
  if (schema instanceof z.ZodArray) {
    const list = typeof value === "string" ? splitList(value) : value;
    if (!Array.isArray(list)) return list;
    return list.filter((item) => item !== "" && item !== null).map((item) => coerce(schema.element, item));
  }
  if (schema instanceof z.ZodString) return typeof value === "number" ? String(value) : value;
  if (schema instanceof z.ZodBoolean && /^\s*(?:true|yes|1)\s*$/i.test(String(value))) return true;
  if (schema instanceof z.ZodBoolean && NO.test(String(value))) return false;
  if (typeof value !== "string") return value;
  if (schema instanceof z.ZodEnum) return value.trim().toLowerCase();
  return schema instanceof z.ZodNumber && Number.isFinite(Number(value)) ? Number(value) : value;
}

const squash = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, "");

function describeIssue(issue: z.core.$ZodIssue, given: Record<string, unknown>): string {
  const name = String(issue.path[0]);
  if (given[name] === undefined || given[name] === null) return `${name} is required`;
  if (issue.code === "invalid_value") return `${name} must be one of ${issue.values.join(", ")}`;
  if (issue.code === "invalid_type") return `${issue.path.join(".")} must be of type ${issue.expected}`;
  return `${name} ${issue.message}`;
}

interface Reading {
  /** What to do about a refusal. */
  next?: string;
  /** A record from another tool, which may have any other fields. */
  isForeign?: boolean;
  isWrite?: boolean;
}

const isOmitted = (value: unknown): boolean => value === null || value === undefined || value === "";

/** Sorts what was sent by the declared names. Of two spellings of one, the declared spelling wins, or else the last. */
function matchNames(
  shape: z.ZodObject["shape"],
  sent: object,
): { given: Record<string, unknown>; unused: [string, unknown][] } {
  const names = Object.keys(shape);
  const matched = new Map<string, [string, unknown]>();
  const unused: [string, unknown][] = [];
  for (const entry of Object.entries(sent)) {
    const [key, value] = entry;
    const name = Object.hasOwn(shape, key) ? key : names.find((declared) => squash(declared) === squash(key));
    const rival = name === undefined ? undefined : matched.get(name);
    if (name === undefined || (rival && (isOmitted(value) || (rival[0] === name && !isOmitted(rival[1]))))) {
      unused.push(entry);
      continue;
    }
    if (rival) unused.push(rival);
    matched.set(name, entry);
  }
  const given = Object.fromEntries([...matched].map(([name, [, value]]) => [name, coerce(shape[name], value)]));
  return { given, unused: unused.filter(([, value]) => !isOmitted(value)) };
}

/** Ignoring `project` would save a note in another project, and ignoring `dry_run` would make the change. */
function refuseHarmful([key, value]: [string, unknown], missing: string[], { next, isWrite }: Reading): void {
  if (key.length > MAX_NAME_CHARS) return;
  const meant = missing.find((name) => name === `${key}_id` || isTypo(key, name));
  const absence = `There is no argument "${shorten(key, 20)}".`;
  if (meant) throw new InputError(`${absence} Did you mean ${meant}?`, { next });
  if (isWrite && TRIAL.test(squash(key)) && !NO.test(String(value)))
    throw new InputError(`${absence} This call would make the change, so nothing was done.`, {
      next: "Leave it out to make the change.",
    });
}

export function readArguments<Schema extends z.ZodObject>(
  schema: Schema,
  raw: unknown,
  reading?: Reading,
): z.output<Schema> {
  return parseArguments(schema, raw, reading).input;
}

/** Reads arguments as models and people send them, and names those that had no effect. */
export function parseArguments<Schema extends z.ZodObject>(
  schema: Schema,
  raw: unknown,
  reading: Reading = {},
): { input: z.output<Schema>; ignored: string[] } {
  const { next, isForeign } = reading;
  const sent = raw ?? {};
  if (typeof sent !== "object" || Array.isArray(sent)) throw new InputError("Expected a JSON object.", { next });
  const { given, unused } = matchNames(schema.shape, sent);
  const missing = Object.keys(schema.shape).filter((name) => !(name in given));
  if (!isForeign) for (const entry of unused) refuseHarmful(entry, missing, reading);
  const parsed = schema.safeParse(given);
  if (parsed.success) return { input: parsed.data, ignored: unused.map(([key]) => key) };
  const problems = new Set(parsed.error.issues.slice(0, 8).map((issue) => describeIssue(issue, given)));
  throw new InputError(`${[...problems].join("; ")}.`, { next });
}

/** The word that clears a setting, since an empty text only leaves it as it is. */
export const isNone = (text: string): boolean => text.trim().toLowerCase() === "none";
