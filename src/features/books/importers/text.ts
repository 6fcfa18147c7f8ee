import { countTokens } from "../../../lib/text/tokens.ts";
import { isUnspaced } from "../../../lib/text/words.ts";
import { type Block, type Document, isSceneBreak, SCENE_BREAK } from "./blocks.ts";
import { readHeading } from "./headings.ts";

const MAX_WRAP_COLUMNS = 130;
const MIN_WRAP_COLUMNS = 30;
/** A line shorter than this share of the wrap was ended by its author. */
const FULL_SHARE = 0.7;
const SHORT_LINE_COLUMNS = 60;
const SENTENCE_END = /[.!?…"”’»。！？」]$/;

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
  const [, hashes, title = text] = text.match(/^(#{1,6})[ \t]+(.*?)(?:[ \t]+#+|\s*\{[#.-][^}]*\})?$/) ?? [];
  return {
    text: title,
    plain: title,
    level: hashes?.length,
    isBold: /^(\*\*|__)[^*_]+\1$/.test(text),
    opensPage: line.includes("\f"),
  };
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
  const lines = typed.map((line) => line.replace(/[^\S\f]+$/, ""));
  // Markdown's line break, unless nearly every line has it.
  const marksBreaks = typed.filter((line) => line.endsWith("  ")).length < lines.filter(Boolean).length * 0.8;
  const wrap = detectWrapWidth(lines);
  const usesBlankLines = lines.filter((line, index) => !line && lines[index - 1]).length >= lines.length / 40;
  const blocks: Block[] = [];
  let pageBreak = false;
  for (const [index, line] of lines.entries()) {
    pageBreak ||= line.includes("\f");
    if (!line.trim()) continue;
    const above = lines[index - 1]?.trim() ? (lines[index - 1] ?? "") : "";
    const last = above ? blocks.at(-1) : undefined;
    const block = { ...toBlock(line), opensPage: pageBreak };
    pageBreak = false;
    if (
      last?.plain &&
      last.text === above.trim() &&
      last.text.length < 80 &&
      /^(?:={3,}|-{3,})$/.test(line) &&
      !SENTENCE_END.test(last.text)
    ) {
      last.level = line.startsWith("=") ? 1 : 2;
      continue;
    }
    const isHeading = ({ level, text }: Block): boolean =>
      level !== undefined || (text.length < SHORT_LINE_COLUMNS && readHeading(text)?.isLabelled === true);
    const follows = last?.plain && block.plain && block.level === undefined && last.level === undefined;
    const isFull = wrap !== undefined && measureWidth(above) >= wrap * FULL_SHARE;
    const opensParagraph =
      !usesBlankLines && (measureIndent(line) > measureIndent(above) || (SENTENCE_END.test(above) && isHeading(block)));
    if (follows && marksBreaks && typed[index - 1]?.endsWith("  ")) blocks.push({ ...block, isNextLine: true });
    else if (
      last &&
      follows &&
      ((isFull && !opensParagraph) ||
        (/^\p{Ll}/u.test(block.text) && measureIndent(line) === 0 && !isHeading(last) && !isHeading(block)))
    ) {
      last.text += (isUnspaced(last.text.slice(-1)) || isUnspaced(block.text.charAt(0)) ? "" : " ") + block.text;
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

/** Plain text or Markdown. Wrapped lines are joined, and lines of verse are kept. */
export function readPlainText(whole: string): Document {
  const [head = ""] = whole.match(/^\s*---\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*)+(?:---|\.\.\.)\n/) ?? [];
  const field = (name: string): string | undefined =>
    whole.slice(0, 2000).match(new RegExp(`^${name}: *["']?(.+?)["']?$`, "im"))?.[1];
  const lines = whole.slice(head.length).split("\n");
  const blocks = [...(head ? [{ text: head.trim(), plain: head, matter: "Metadata" }] : []), ...toBlocks(lines)];
  return { blocks, title: field("title"), author: field("author"), language: field("lang(?:uage)?") };
}
