import type { Span } from "../../../lib/text/quotation.ts";

/** One paragraph of a manuscript, in whatever format it came. */
export interface Block {
  /** As Markdown. */
  text: string;
  /** Without markup. */
  plain: string;
  /** Of a heading, from 1. */
  level?: number | undefined;
  isBold?: boolean | undefined;
  isCentred?: boolean | undefined;
  isQuotation?: boolean | undefined;
  /** What the file says that this heading opens. */
  opens?: "part" | "chapter" | undefined;
  opensPage?: boolean | undefined;
  /** It is the first of one of an EPUB's files. */
  opensFile?: boolean;
  /** It follows the block before as the next line of one paragraph, as in verse. */
  isNextLine?: boolean | undefined;
  /** The file says that it is no part of the story, and calls it this. */
  matter?: string | undefined;
  /** The paragraph of a Word file that it was made of. */
  source?: symbol | undefined;
}

/** A tracked change, or without `after` a comment, at a place in a chapter's text. */
export interface EditorsMark extends Span {
  /** The chapter's place among those of the file. */
  piece: number;
  author: string;
  after?: string;
  comment?: string;
  /** Shared by the two halves of a move. */
  move?: string | undefined;
  /** The comment stands for a chapter heading that was inserted. */
  isHeading?: boolean;
}

/** What a file holds besides its text. */
export interface Markup {
  /** The author of each tracked change. */
  changesBy: string[];
  exportId?: string | undefined;
  /** Given the blocks of the chapters that the manuscript was split into. Absent for a format whose changes cannot be held open. */
  listMarks?(pieces: Block[][]): EditorsMark[];
}

export interface Document {
  blocks: Block[];
  markup?: Markup | undefined;
  title?: string | undefined;
  author?: string | undefined;
  language?: string | undefined;
}

export const SCENE_BREAK = "* * *";

export const isSceneBreak = (plain: string): boolean =>
  /^(?:[#⁂§*❦❧◆◇※]|[*#~•·◆◇＊※_=–—-](?:\s*[*#~•·◆◇＊※_=–—-]){2,})$/.test(plain);

/** Whether a block reads as part of a sentence, and not as a title. */
export function isProse({ plain, level }: Pick<Block, "plain" | "level">): boolean {
  if (level !== undefined) return false;
  const isAllCapitals = plain !== plain.toLowerCase() && plain === plain.toUpperCase();
  return (
    plain.length > 200 ||
    (!isAllCapitals && (plain.length > 100 || /^["“‘«「—-]|[.!?…,:;"”’»」。！？，：]$/.test(plain)))
  );
}

const isBreak = (block: Block | undefined): boolean => block?.text === SCENE_BREAK;

function renderGap(before: Block | undefined, block: Block): string {
  if (!before) return "";
  if (block.isNextLine && !isBreak(before)) return "  \n";
  return block.isQuotation && before.isQuotation ? "\n>\n" : "\n\n";
}

function renderBlock({ text, level, isQuotation }: Block): string {
  if (level) return `${"#".repeat(Math.max(3, level))} ${text}`;
  return isQuotation ? text.replace(/^/gm, "> ") : text;
}

/** The text of some blocks, and where in it each one is. */
export function layOut(blocks: Block[]): { text: string; spans: Map<Block, Span> } {
  // A rule beside a heading is no scene break.
  const isText = (block: Block): boolean => !isBreak(block);
  const body = blocks.slice(Math.max(0, blocks.findIndex(isText)), blocks.findLastIndex(isText) + 1);
  const spans = new Map<Block, Span>();
  let text = "";
  for (const [index, block] of body.entries()) {
    text += renderGap(body[index - 1], block);
    const start = text.length;
    text += renderBlock(block);
    spans.set(block, { start, end: text.length });
  }
  return { text: text && `${text}\n`, spans };
}

export const renderMarkdown = (blocks: Block[]): string => layOut(blocks).text;
