import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import type { Span } from "../../../lib/text/quotation.ts";
import { isUnspaced } from "../../../lib/text/words.ts";
import { isSceneBreak } from "../importers/blocks.ts";

export interface Run {
  /** A line break is a run of its own. */
  text: string;
  isItalic: boolean;
  isBold: boolean;
  isStruck: boolean;
}

export interface Paragraph {
  kind: "prose" | "quotation" | "heading" | "break";
  runs: Run[];
  /** Where it is in the text, in whole lines. */
  span: Span;
}

// Only what prose uses. HTML, entities, links, lists and indented code stay the text that the author typed.
const markdown = new MarkdownIt("zero")
  .enable(["emphasis", "escape", "newline", "heading", "hr", "blockquote", "strikethrough"])
  .use(cjkFriendly);

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/gu;

/** By most of its letters, since a Hebrew sentence may open with an English name. Undefined if it has none. */
export function isRightToLeft(text: string): boolean | undefined {
  const letters = text.match(/\p{L}/gu)?.join("");
  return letters ? (letters.match(RIGHT_TO_LEFT)?.length ?? 0) > letters.length / 2 : undefined;
}

/** Control characters that XML cannot hold. */
export const xmlSafe = (text: string): string => text.replace(/(?![\t\n])[\p{Cc}\ufffe\uffff]/gu, "");

export function paragraphsIn(text: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  const source = xmlSafe(text).replace(/^.{1,40}$/gm, (line) => (isSceneBreak(line.trim()) ? "* * *" : line));
  const tokens = markdown.parse(source, {});
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  for (const [index, { type, level, children, map }] of tokens.entries()) {
    const span = { start: lineStarts[map?.[0] ?? 0] ?? 0, end: (lineStarts[map?.[1] ?? 0] ?? text.length + 1) - 1 };
    if (type === "hr") paragraphs.push({ kind: "break", runs: [], span });
    if (type !== "inline") continue;
    const depth = { em: 0, strong: 0, s: 0 };
    const runs: Run[] = [];
    for (const { type: part, tag, nesting, content } of children ?? []) {
      if (tag === "em" || tag === "strong" || tag === "s") depth[tag] += nesting;
      const wrap = isUnspaced(runs.at(-1)?.text.slice(-1) ?? "") ? "" : " ";
      const shown = part === "hardbreak" ? "\n" : part === "softbreak" ? wrap : content;
      if (shown) runs.push({ text: shown, isItalic: depth.em > 0, isBold: depth.strong > 0, isStruck: depth.s > 0 });
    }
    paragraphs.push({
      kind: tokens[index - 1]?.type === "heading_open" ? "heading" : level > 1 ? "quotation" : "prose",
      runs,
      span,
    });
  }
  return paragraphs;
}

export const readRuns = (runs: Run[]): string => runs.map(({ text }) => text).join("");

export const isBookRightToLeft = (chapters: { text: string }[]): boolean =>
  isRightToLeft(chapters.map(({ text }) => text.slice(0, 2000)).join("")) === true;
