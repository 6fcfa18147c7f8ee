import { FRONT_MATTER } from "../../../../lib/text/front-matter.ts";
import { countTokens } from "../../../../lib/text/tokens.ts";
import { isUnspaced } from "../../../../lib/text/words.ts";
import { type Block, type Document, isSceneBreak, SCENE_BREAK } from "../blocks.ts";
import { readHeading } from "../headings.ts";

const MAX_WRAP_COLUMNS = 130;
const MIN_WRAP_COLUMNS = 30;
/** A line shorter than this share of the wrap was ended by its author. */
const FULL_SHARE = 0.7;
const SHORT_LINE_COLUMNS = 60;
const MAX_HEADING_CHARS = 400;
const SENTENCE_END = /[.!?…"”’»。！？」]$/;
const PARAGRAPH_END = /[.!?…:"'”“’»«。！？：」』—)][*_]{0,3}$/;
const FIELD = /^[\w-]+:/;
const BOOK_FIELD = /^(?:title|author|lang(?:uage)?):/m;
const QUOTATION_MARK = /^ {0,3}>+(?: |$)/;

/** A Chinese character is two columns wide. */
const measureWidth = (line: string): number => line.length + (4 * countTokens(line) - line.length) / 3;
const measureIndent = (line: string): number => line.length - line.trimStart().length;

/** The width at which a text was wrapped, if it was: its longest lines then stop in mid-sentence, and go on below. */
function detectWrapWidth(lines: string[]): number | undefined {
  const widths = lines
    .filter(Boolean)
    .map(measureWidth)
    .sort((a, b) => a - b);
  const wrap = widths[Math.floor(widths.length * 0.9)] ?? 0;
  const full = [...lines.keys()].filter((index) => measureWidth(lines[index] ?? "") >= wrap * FULL_SHARE);
  const broken = full.filter((index) => lines[index + 1] && !SENTENCE_END.test(lines[index] ?? ""));
  return wrap >= MIN_WRAP_COLUMNS && wrap <= MAX_WRAP_COLUMNS && broken.length >= full.length / 4 ? wrap : undefined;
}

function toBlock(line: string): Block {
  const text = line.trim();
  if (isSceneBreak(text)) return { text: SCENE_BREAK, plain: "" };
  const [, hashes, gap, title = ""] =
    (text.length < MAX_HEADING_CHARS && text.match(/^(#{1,6})(\s*)(.+?)(?:[ \t]+#+|\s*\{[#.:-][^}]*\})?$/)) || [];
  // "#Chapter 1" lacks only a space, but "#1 fan" is prose.
  if (hashes && (gap || readHeading(title)?.isLabelled)) return { text: title, plain: title, level: hashes.length };
  return { text, plain: text, isBold: /^(\*\*|__)[^*_]+\1$/.test(text) };
}

/** Dashes under a sentence may as well be a scene break. */
function isUnderlined(title: string, line: string, standsAlone: boolean, isHabit: boolean): boolean {
  if (title.length >= 80 || !/^(?:={3,}|-{3,})$/.test(line)) return false;
  if (!SENTENCE_END.test(title)) return true;
  const isQuestion = /^\p{Lu}\S*(?: (?:\p{Lu}\S*|\p{Ll}{1,3}))*[?!…]$/u.test(title);
  const isMeasured = line.length > 3 && Math.abs(line.length - title.length) <= 2;
  return (
    standsAlone &&
    (isHabit || line.startsWith("=") || isQuestion || isMeasured || readHeading(title)?.isLabelled === true)
  );
}

const isHeading = ({ level, text }: Pick<Block, "level" | "text">): boolean =>
  level !== undefined || (text.length < SHORT_LINE_COLUMNS && readHeading(text)?.isLabelled === true);

/** So it is where lines end as paragraphs do, and blank lines are rare or stand only beside headings. */
function isEachLineAParagraph(lines: string[]): boolean {
  const isEnded = (line = ""): boolean => PARAGRAPH_END.test(line.slice(-4));
  const followed = lines.filter((line, index) => line && lines[index + 1] && !isHeading({ text: line }));
  const gaps = lines.filter(
    (line, index) => isEnded(line) && lines[index + 1] === "" && isEnded(lines[index + 2]),
  ).length;
  return followed.length > gaps && followed.filter((line) => isEnded(line)).length >= followed.length * 0.8;
}

function withPlainText(block: Block): Block {
  return {
    ...block,
    plain: block.plain
      .replace(/\\([^\w\s]|_)|[*_]/g, "$1")
      .replace(/\s+/g, " ")
      .trim(),
  };
}

function toBlocks(typed: string[]): Block[] {
  const lines = typed.map((line) => line.replace(QUOTATION_MARK, "").trimEnd());
  // Markdown's line break, unless nearly every line has it.
  const marksBreaks = typed.filter((line) => line.endsWith("  ")).length < lines.filter(Boolean).length * 0.8;
  const isUnwrapped = isEachLineAParagraph(lines);
  const wrap = isUnwrapped ? undefined : detectWrapWidth(lines);
  const usesBlankLines =
    !isUnwrapped && lines.filter((line, index) => !line && lines[index - 1]).length >= lines.length / 40;
  // No book opens with one line and a scene break.
  const opensUnderlined = /^-{3,}$/.test(lines[lines.findIndex(Boolean) + 1] ?? "");
  const blocks: Block[] = [];
  let pageBreak = false;
  for (const [index, line] of lines.entries()) {
    pageBreak ||= typed[index]?.includes("\f") === true;
    if (!line) continue;
    const above = lines[index - 1] ?? "";
    const last = above ? blocks.at(-1) : undefined;
    const own = toBlock(line);
    const isQuotation = (own.plain !== "" && QUOTATION_MARK.test(typed[index] ?? "")) || undefined;
    const block = { ...own, opensPage: pageBreak, isQuotation };
    pageBreak = false;
    if (
      last?.plain &&
      isUnderlined(last.text, line, !/\p{L}/u.test(lines[index - 2] ?? ""), opensUnderlined) &&
      last.text === above.trim()
    ) {
      last.level = line.startsWith("=") ? 1 : 2;
      continue;
    }
    const follows =
      last?.plain &&
      block.plain &&
      block.level === undefined &&
      last.level === undefined &&
      last.isQuotation === isQuotation;
    const isFull = wrap !== undefined && measureWidth(above) >= wrap * FULL_SHARE;
    const opensParagraph =
      !usesBlankLines && (measureIndent(line) > measureIndent(above) || (SENTENCE_END.test(above) && isHeading(block)));
    const goesOn =
      /^\p{Ll}/u.test(block.text) && measureIndent(line) === 0 && !(isUnwrapped && PARAGRAPH_END.test(above));
    if (follows && marksBreaks && typed[index - 1]?.endsWith("  ")) blocks.push({ ...block, isNextLine: true });
    else if (last && follows && ((isFull && !opensParagraph) || (goesOn && !isHeading(last) && !isHeading(block)))) {
      // Reading the joined text here would copy all of it for each line.
      last.text += (isUnspaced(above.slice(-1)) || isUnspaced(block.text.charAt(0)) ? "" : " ") + block.text;
      last.plain = last.text;
    } else {
      blocks.push({
        ...block,
        isNextLine: Boolean(follows) && usesBlankLines && measureWidth(above) < (wrap ?? SHORT_LINE_COLUMNS),
      });
    }
  }
  return blocks.map(withPlainText);
}

/** A comment is one line however many it takes, so that a heading in it opens no chapter. */
function splitLines(text: string): string[] {
  const lines: string[] = [];
  const lastEnd = text.lastIndexOf("-->");
  let [offset, isInComment] = [0, false];
  for (const line of text.split("\n")) {
    if (isInComment) lines[lines.length - 1] += `\n${line}`;
    else lines.push(line);
    offset += line.length + 1;
    const [start, end] = [line.lastIndexOf("<!--"), line.lastIndexOf("-->")];
    if (start !== end) isInComment = start > end && offset <= lastEnd;
  }
  return lines;
}

/** Prose between two scene breaks looks much like front matter. Only a book's own fields excuse blank lines and comments. */
function findFrontMatter(whole: string): string {
  const [matched = "", yaml = ""] = whole.match(FRONT_MATTER) ?? [];
  const namesBook = BOOK_FIELD.test(yaml);
  const lines = yaml.split("\n").filter((line) => !namesBook || !/^(?:#|\s*$)/.test(line));
  return FIELD.test(lines[0] ?? "") && lines.every((line) => FIELD.test(line) || /^[ \t-]/.test(line)) ? matched : "";
}

/** Plain text or Markdown. Wrapped lines are joined, and lines of verse are kept. */
export function readPlainText(whole: string): Document {
  const head = findFrontMatter(whole);
  const field = (name: string): string | undefined =>
    whole.slice(0, 2000).match(new RegExp(`^${name}: *(?!""|'')["']?(\\S.*?)["']?[ \\t]*$`, "im"))?.[1];
  const lines = splitLines(whole.slice(head.length));
  const blocks = [...(head ? [{ text: head.trim(), plain: head, matter: "Metadata" }] : []), ...toBlocks(lines)];
  return { blocks, title: field("title"), author: field("author"), language: field("lang(?:uage)?") };
}
