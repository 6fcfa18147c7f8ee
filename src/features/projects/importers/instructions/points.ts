import MarkdownIt from "markdown-it";
import { InputError } from "../../../../lib/errors.ts";
import { splitFrontMatter } from "../../../../lib/text/front-matter.ts";
import { shorten } from "../../../../lib/text/tokens.ts";

const MAX_POINTS = 2000;
const MAX_HEADING_TOKENS = 25;
/** A line of up to this length that introduces a list says nothing without it, and is read as its heading. */
const MAX_LEAD_IN_CHARS = 100;
/** A host's memory file of up to this length is one fact with its reasons. */
const MAX_MEMORY_CHARS = 2000;

/** An import of another file, a private passage, and the line with which Claude Code opens every file that it writes. */
const SAYS_NOTHING =
  /^(?:(?:@\S+|\[private\])(?:\s+|$))+$|^This file provides guidance to Claude Code\b[^\n]*$|^[^\p{L}\p{N}]*$/u;
/** A line of `MEMORY.md` that only points to a file beside it. */
const INDEX_LINE = /^[*_]*\[[^\]\n]*\]\([^:)\n]*\.md\)[^\n]*$/i;

const markdown = new MarkdownIt({ html: true });
markdown.core.ruler.enableOnly(["normalize", "block"]);

export interface Point {
  /** Those that it stands under, outermost first. */
  headings: string[];
  text: string;
}

interface Block {
  type: string;
  text: string;
  /** Of a heading. */
  level: number;
}

/** Without its marker, and without the indentation that the marker gave its other lines. */
function unwrapItem(text: string): string {
  const [marker = ""] = text.match(/^\s*(?:[-*+]|\d+[.)])[ \t]*/) ?? [];
  return text.slice(marker.length).replace(new RegExp(`\\n {1,${marker.length}}`, "g"), "\n");
}

/** The top-level blocks, with each list as its items. */
function splitBlocks(text: string): Block[] {
  const lines = text.split("\n");
  const tokens = markdown.parse(text, {});
  return tokens.flatMap(({ type, tag, level, map }, index): Block | [] => {
    const isItem = type === "list_item_open" && level === 1;
    if (!map || (level > 0 && !isItem) || type.endsWith("list_open") || type === "hr") return [];
    if (type === "heading_open") return { type, text: tokens[index + 1]?.content ?? "", level: Number(tag.slice(1)) };
    const source = lines.slice(...map).join("\n");
    const own = isItem ? unwrapItem(source) : source;
    const shown =
      type === "html_block" ? own.replace(/<!--.*?(?:-->|$)/gs, "").replace(/^\s*<\/?[\w-]+>\s*$/, "") : own;
    return shown.trim()
      ? {
          type,
          text: shown
            .replace(/(?<![ \t])[ \t]+$/gm, "")
            .replace(/^\n+/, "")
            .trimEnd(),
          level: 0,
        }
      : [];
  });
}

function tidyHeading(text: string): string {
  const plain = text
    .replace(/\*\*|`/g, "")
    .replace(/\s+/g, " ")
    .trim();
  return shorten(plain.replace(/ ?:$/, ""), MAX_HEADING_TOKENS);
}

const isLeadIn = ({ type, text }: Block, next: Block | undefined): boolean =>
  type === "paragraph_open" &&
  next?.type === "list_item_open" &&
  text.length <= MAX_LEAD_IN_CHARS &&
  /[:：]\**$|^\*\*[^*]+\*\*$/.test(text);

/** A list item with its sub-items, or a paragraph with the code or table that follows it. */
function splitPoints(text: string, outer: string[]): Point[] {
  // Pasted text has no-break spaces, after which a list marker would be none.
  const blocks = splitBlocks(text.replaceAll("\u00a0", " "));
  const points: Point[] = [];
  let headings: Block[] = [];
  let leadIn: string[] = [];
  let open: Point | undefined;
  // A lone title at the top says only what the file's name does.
  const title = blocks.filter(({ level }) => level === 1).length === 1 && blocks[0]?.level === 1 && blocks[0];
  for (const [index, block] of blocks.entries()) {
    if (block.type !== "list_item_open") leadIn = [];
    if (open && ["fence", "code_block", "table_open"].includes(block.type)) {
      open.text += `\n\n${block.text}`;
      continue;
    }
    open = undefined;
    if (block.level > 0) headings = [...headings.filter(({ level }) => level < block.level), block];
    else if (isLeadIn(block, blocks[index + 1])) leadIn = [block.text];
    else {
      const named = headings.filter((heading) => heading !== title || headings.length === 1).map(({ text }) => text);
      open = { headings: [...outer, ...named, ...leadIn].map(tidyHeading).filter(Boolean), text: block.text };
      points.push(open);
    }
  }
  if (points.length > MAX_POINTS) throw new InputError(`It is over the limit of ${MAX_POINTS} points.`);
  return points.filter((point) => !SAYS_NOTHING.test(point.text));
}

/** A Cursor rule's front matter says what it is about, and for which files. */
export function readInstructionPoints(source: string): Point[] {
  const { fields, text } = splitFrontMatter(source);
  const globs = fields.get("globs");
  return splitPoints(text, [fields.get("description") ?? "", globs ? `for ${globs}` : ""]);
}

export function readMemoryPoints(source: string): Point[] {
  const { fields, text } = splitFrontMatter(source);
  const [name = "", description = ""] = [fields.get("name"), fields.get("description")];
  const whole = [text.includes(description) ? "" : description, text.trim()].filter(Boolean).join("\n\n");
  if (fields.size > 0 && whole.length <= MAX_MEMORY_CHARS)
    return whole ? [{ headings: [tidyHeading(name)].filter(Boolean), text: whole }] : [];
  return splitPoints(whole, [name]).filter((point) => !INDEX_LINE.test(point.text));
}
