import { countWords } from "../../../lib/text/words.ts";
import { readHeading } from "../importers/headings.ts";
import { withoutComments } from "./markers.ts";

const MAX_ASIDE_CHARS = 400;

const WORK = "(?:chapter|draft|passage|scene|paragraph|sentence|revis|rewrit|version|text)";
const ASSENT = "(?:sure|certainly|of course|absolutely|okay|ok|got it|understood)[!,.:]";
const PREFACE = new RegExp(
  String.raw`^[*_]*(?:(?:${ASSENT} *)?(?:here(?: is|['’]s| it is)|below is) .*${WORK}.*:|${ASSENT} *(?:here|I(?:['’]ve| have|['’]ll)) .*${WORK}.*|(?:here(?: is|['’]s)|below is) (?:the|your|my|a) (?:(?:full|complete|first|new|revised|rewritten) )*${WORK}\w*(?: \w+)?\.|(?:revised|rewritten) ${WORK}:)[*_]*$`,
  "i",
);
const OFFER = new RegExp(
  String.raw`^[*_([]*(?:I hope (?:this|that)\b[^.!]*[.!] *)?(?:(?:please )?let me know|would you like|do you want me|want me to|shall I|should I|feel free|if you(?:['’]d| would) like|(?:I['’]m )?happy to|I hope this)\b.*\b(?:${WORK}|adjust|tweak|changes|edits|continue|expand|shorten|tone|pacing|anything else)`,
  "i",
);
const RULE = /^(?:-{3,}|_{3,}|\* ?\* ?\*)$/;

function isHeadingLine(line: string): boolean {
  const heading = readHeading(line.replace(/^[*_]+|[*_]+$/g, ""));
  return /^#{1,6}\s/.test(line) || (heading?.kind === "chapter" && heading.isLabelled === true && !/[.!?]$/.test(line));
}

/** Whether a text has any words besides headings and comments. */
export function holdsProse(text: string): boolean {
  const printed = withoutComments(text).trim();
  if (printed.length > MAX_ASIDE_CHARS) return true;
  return printed.split("\n").some((line) => countWords(line) > 0 && !isHeadingLine(line.trim()));
}

/**
 * A model's answer less what it says to whoever asked: "Here is the chapter:", a closing offer of help, a code fence.
 * A line that the `original` has too is the story's.
 */
export function extractProse(answer: string, original: string): { text: string; asides: string[] } {
  const lines = answer.split("\n");
  const asides: string[] = [];
  for (const [pattern, side] of [
    [PREFACE, "findIndex"],
    [OFFER, "findLastIndex"],
  ] as const) {
    for (let hasCut = false; ; hasCut = true) {
      const at = lines[side]((line) => line.trim() !== "");
      const line = lines[at]?.trim() ?? "";
      const isAside = line.length <= MAX_ASIDE_CHARS && pattern.test(line) && !original.includes(line);
      const isFrame = /^(?:```\w*|<\/?(?:chapter|draft|passage)>)$/.test(line) || (hasCut && RULE.test(line));
      if (!isAside && !isFrame) break;
      if (isAside) asides.push(line);
      lines.splice(at, 1);
    }
  }
  const text = lines.join("\n");
  return { text: text === answer ? text : `${text.trim()}\n`, asides };
}
