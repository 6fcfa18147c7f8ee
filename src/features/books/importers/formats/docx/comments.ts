import { keepLetters, type Span, spanAt, widenToSentences } from "../../../../../lib/text/quotation.ts";
import { type Block, type EditorsMark, layOut } from "../../blocks.ts";
import type { Paragraph } from "../paragraphs.ts";
import type { WordParagraph } from "./body.ts";

const QUOTED_CHARS = 200;

export interface Remark {
  text: string;
  author: string;
}

/** A place in a paragraph, by the letters before it, which markup does not change. */
interface Point {
  source: symbol | undefined;
  letters: number;
}

interface Range {
  start: Point;
  end: Point;
  quote: string;
}

function findRanges(paragraphs: WordParagraph[]): Map<string, Range> {
  const ranges = new Map<string, Range>();
  const open = new Set<Range>();
  for (const { runs, source } of paragraphs) {
    let letters = 0;
    for (const { text, anchor, isHidden } of runs) {
      if (anchor?.kind.startsWith("comment")) {
        const range = ranges.get(anchor.id) ?? { start: { source, letters }, end: { source, letters }, quote: "" };
        ranges.set(anchor.id, range);
        if (anchor.kind === "commentRangeStart") open.add(range);
        else open.delete(range);
      }
      if (isHidden || !text) continue;
      letters += keepLetters(text).length;
      for (const range of open)
        Object.assign(range, { end: { source, letters }, quote: (range.quote + text).slice(0, QUOTED_CHARS) });
    }
  }
  return ranges;
}

/** For the book's `imported` folder. */
export function describeComments(paragraphs: WordParagraph[], comments: Map<string, Remark>): Paragraph[] {
  const ranges = findRanges(paragraphs);
  return Array.from(comments, ([id, { author, text }]) => {
    const quote = ranges.get(id)?.quote;
    return { runs: [{ text: `${author}${quote ? `, on "${quote}"` : ""}: ${text}` }], matter: "Comments" };
  });
}

/** A comment on a heading stands at the start of its chapter. `findPiece` says which that is. */
export function placeComments(
  paragraphs: WordParagraph[],
  comments: Map<string, Remark>,
  pieces: Block[][],
  findPiece: (source: symbol | undefined) => number,
): EditorsMark[] {
  const ranges = findRanges(paragraphs);
  const layouts = pieces.map(layOut);
  return Array.from(comments, ([id, { author, text: comment }]) => {
    const range = ranges.get(id);
    const piece = findPiece(range?.start.source);
    const { text = "", spans = new Map<Block, Span>() } = layouts[piece] ?? {};
    const findOffset = ({ source, letters }: Point, side: keyof Span): number | undefined => {
      const block = [...spans].find(([known]) => known.source === source)?.[1];
      return (
        block &&
        block.start + spanAt(text.slice(block.start, block.end), letters, letters + Number(side === "start"))[side]
      );
    };
    const start = range && findOffset(range.start, "start");
    if (!range || start === undefined) return { piece, start: 0, end: 0, author, comment };
    const quote = range.quote.trim();
    // With the punctuation at its ends, where no markup is in the way.
    const exact = text.indexOf(quote, start - quote.search(/[\p{L}\p{N}]/u));
    if (quote && range.quote.length < QUOTED_CHARS && exact >= 0 && exact <= start)
      return { piece, start: exact, end: exact + quote.length, author, comment };
    const end = findOffset(range.end, "end") ?? start;
    return {
      piece,
      ...(end > start ? { start, end } : widenToSentences(text, { start, end: start })),
      author,
      comment,
    };
  });
}
