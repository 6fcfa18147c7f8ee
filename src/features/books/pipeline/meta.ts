import { jsonrepair } from "jsonrepair";
import * as z from "zod";
import { MAX_NAME_CHARS } from "../../../tool/limits.ts";

const START = /-*[ \t]*STORYWRIGHT\\?_META\\?_START[ \t]*-*/gi;
const END = /-*[ \t]*STORYWRIGHT\\?_META\\?_END[ \t]*-*|^[ \t]*-+END-+[ \t]*$/im;
const MAX_BLOCK_CHARS = 200_000;

function withLowerCaseKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name.toLowerCase(), item ?? undefined]));
}

/** Fences, comments and trailing commas are forgiven. JSON that stops short is not: its end might have objected. */
function readJsonLoosely(block: string): unknown {
  const json = block.slice(block.search(/[[{]|$/)).replace(/[\s`*]+$/, "");
  const count = (pattern: RegExp): number => json.replace(/"(?:[^"\\\n]|\\.)*"/g, "").match(pattern)?.length ?? 0;
  if (json.length > MAX_BLOCK_CHARS || !/[\]}]$/.test(json) || count(/[[{]/g) !== count(/[\]}]/g)) return undefined;
  try {
    return JSON.parse(jsonrepair(json), withLowerCaseKeys);
  } catch {
    return undefined;
  }
}

/** Only the last block counts: an earlier one may be quoted from the chapter or the instructions. */
export function splitMeta(report: string): { prose: string; meta: unknown } {
  const start = [...report.matchAll(START)].at(-1);
  if (!start) return { prose: report, meta: undefined };
  const rest = report.slice(start.index + start[0].length);
  const end = rest.search(END);
  const prose = report
    .slice(0, start.index)
    .replace(/```\w*\s*$/, "")
    .trimEnd();
  // A further end closes a block whose start is damaged, and that block was the last word.
  const isLast = end >= 0 && rest.split(END).length === 2;
  const verdicts = new Set(
    rest
      .slice(0, end)
      .toLowerCase()
      .match(/(?<=(?<!\\)"verdict"\s*:\s*")\w+/g),
  );
  return { prose, meta: isLast && verdicts.size <= 1 ? readJsonLoosely(rest.slice(0, end)) : undefined };
}

export const Phrase = z
  .string()
  .trim()
  .transform((text) => text || undefined)
  .optional()
  .catch(undefined);
export const Names = z
  .union([z.string().transform((text) => text.split(",")), z.array(z.string())])
  .transform((names) => names.map((name) => name.trim()).filter(Boolean))
  .catch([]);

/** One bad item does not spoil the others. */
export function lenientList<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .unknown()
    .optional()
    .transform((items) => [items ?? []].flat().flatMap((value) => item.safeParse(value).data ?? []));
}

const Finding = z.union([
  z.string().transform((problem) => ({ problem, quote: undefined, fix: undefined })),
  z
    .object({ quote: Phrase, problem: Phrase, issue: Phrase, comment: Phrase, fix: Phrase })
    .transform(({ quote, problem, issue, comment, fix }) => ({
      quote,
      problem: problem ?? issue ?? comment ?? "",
      fix,
    })),
]);

const Yes = z.union([z.boolean(), z.stringbool()]).optional().catch(undefined);

export const StatedFacts = lenientList(
  z
    .object({
      fact: z.string().trim().min(1),
      quote: z.string().catch(""),
      about: Names,
      secret: Yes,
      open: Yes,
      status: Phrase,
      replaces: Phrase,
      known_by: Names,
      time: Phrase,
    })
    .transform(({ secret, open, status, known_by, ...fact }) => ({
      ...fact,
      secret: secret || undefined,
      status: open || status?.toLowerCase() === "open" ? ("open" as const) : undefined,
      // Models fill in an empty list where they have nothing to say.
      known_by: known_by.length > 0 ? known_by : undefined,
    })),
);

export const Title = z
  .string()
  .transform((text) => text.replace(/\s+/g, " ").trim())
  .pipe(z.string().min(1).max(MAX_NAME_CHARS));

/** The block at the end of an answer or, since that is all some models give, its JSON. */
export function readAnswer(text: string): { prose: string; meta: unknown } {
  const { prose, meta = readJsonLoosely(text.match(/```json([^`]*)```\s*$/i)?.[1] ?? text) } = splitMeta(text);
  return { prose, meta };
}

export const ReviewMeta = z.object({
  verdict: z
    .string()
    .trim()
    .toLowerCase()
    .transform((word) => word.replace(/^approved$/, "approve"))
    .pipe(z.enum(["approve", "revise"])),
  findings: lenientList(Finding),
  liked: lenientList(z.string().trim().min(1)),
  facts: StatedFacts,
});
