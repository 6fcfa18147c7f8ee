import MarkdownIt from "markdown-it";
import { isUnspaced } from "../../../lib/text/words.ts";
import { isSceneBreak } from "../importers/blocks.ts";

export interface Run {
  /** A line break is a run of its own. */
  text: string;
  isItalic: boolean;
  isBold: boolean;
}

export interface Paragraph {
  kind: "prose" | "quotation" | "heading" | "break";
  runs: Run[];
}

// Only what prose uses. HTML, entities, links, lists and indented code stay the text that the author typed.
const markdown = new MarkdownIt("zero").enable(["emphasis", "escape", "newline", "heading", "hr", "blockquote"]);

/** Control characters that XML cannot hold. */
export const xmlSafe = (text: string): string => text.replace(/(?![\t\n])[\p{Cc}\ufffe\uffff]/gu, "");

export function paragraphsIn(text: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  const source = xmlSafe(text).replace(/^.{1,40}$/gm, (line) => (isSceneBreak(line.trim()) ? "* * *" : line));
  const tokens = markdown.parse(source, {});
  for (const [index, { type, level, children }] of tokens.entries()) {
    if (type === "hr") paragraphs.push({ kind: "break", runs: [] });
    if (type !== "inline") continue;
    const depth = { em: 0, strong: 0 };
    const runs: Run[] = [];
    for (const { type: part, tag, nesting, content } of children ?? []) {
      if (tag === "em" || tag === "strong") depth[tag] += nesting;
      const wrap = isUnspaced(runs.at(-1)?.text.slice(-1) ?? "") ? "" : " ";
      const shown = part === "hardbreak" ? "\n" : part === "softbreak" ? wrap : content;
      if (shown) runs.push({ text: shown, isItalic: depth.em > 0, isBold: depth.strong > 0 });
    }
    paragraphs.push({
      kind: tokens[index - 1]?.type === "heading_open" ? "heading" : level > 1 ? "quotation" : "prose",
      runs,
    });
  }
  return paragraphs;
}
