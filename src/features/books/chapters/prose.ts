import { countWords } from "../../../lib/text/words.ts";
import { readHeading } from "../importers/headings.ts";
import { findInlineLabel, isAssent, isOffer, isPreface } from "./asides.ts";
import { withoutComments } from "./markers.ts";

const MAX_ASIDE_CHARS = 400;

const RULE = /^(?:-{3,}|_{3,}|\* ?\* ?\*)$/;
const FRAME = /^(?:```\w*|<\/?(?:chapter|draft|passage)>)$/;
const ENDS_SENTENCE = /[.!?…"”][*_]*$/;

function isHeadingLine(line: string, next = ""): boolean {
  if (/^(?:#{1,6}\s|<h[1-6][\s>])/i.test(line) || /^={3,}$/.test(next)) return true;
  const heading = readHeading(line.replace(/^[*_]+|[*_]+$/g, ""));
  const isSetOff = /^([*_]+)[^*_]+\1$/.test(line) || /^-{3,}$/.test(next);
  return !ENDS_SENTENCE.test(line) && (isSetOff || (heading?.kind === "chapter" && heading.isLabelled === true));
}

/** Whether a text has any words besides headings and comments. */
export function holdsProse(text: string): boolean {
  const printed = withoutComments(text).trim();
  if (printed.length > MAX_ASIDE_CHARS) return true;
  const lines = printed.split("\n").map((line) => line.trim());
  return lines.some((line, index) => countWords(line) > 0 && !isHeadingLine(line, lines[index + 1]));
}

/**
 * A model's answer less what it says to whoever asked: "Here is the chapter:", a closing offer of help, a code fence.
 * A line that the `original` has too is the story's.
 */
export function extractProse(answer: string, original: string): { text: string; asides: string[] } {
  const lines = answer.split("\n");
  const asides: string[] = [];
  const findText = (from: number): number => lines.findIndex((line, index) => index >= from && line.trim() !== "");
  const isNew = (line: string): boolean => line.length <= MAX_ASIDE_CHARS && !original.includes(line);
  const opens = (line: string, at: number): boolean =>
    isPreface(line) || (isAssent(line) && isPreface(lines[findText(at + 1)]?.trim() ?? ""));
  for (const [isAside, find] of [
    [opens, () => findText(0)],
    [isOffer, () => lines.findLastIndex((line) => line.trim() !== "")],
  ] as const) {
    for (let hasCut = false; ; hasCut = true) {
      const at = find();
      const line = lines[at]?.trim() ?? "";
      if (isNew(line) && isAside(line, at)) asides.push(line);
      else if (!FRAME.test(line) && !(hasCut && RULE.test(line))) break;
      lines.splice(at, 1);
    }
  }
  const first = findText(0);
  const label = findInlineLabel(lines[first] ?? "");
  if (label && isNew(label.trim())) {
    asides.unshift(label.trim());
    lines[first] = lines[first]?.slice(label.length) ?? "";
  }
  const text = lines.join("\n");
  return { text: text === answer ? text : `${text.trim()}\n`, asides };
}
