import { diffArrays } from "diff";
import { keepLetters, spanAt } from "../../../lib/text/quotation.ts";
import { isUnspaced } from "../../../lib/text/words.ts";
import { describeLook, identifyParagraph, pairParagraphs } from "./comparison.ts";
import type { Edition, MarginComment, PrintedChapter } from "./edition.ts";
import { type Paragraph, paragraphsIn, type Run, readRuns, xmlSafe } from "./paragraphs.ts";

const MAX_DIFFERENCES = 1000;

export type Change = "inserted" | "deleted" | undefined;

/** Words, or the start or end of the comment with that number. */
export type Piece = (Run & { change?: Change }) | { opens: number } | { closes: number };

/** A paragraph or a chapter's heading, as it is set in a Word file. */
export interface Line {
  kind: Paragraph["kind"] | "chapter";
  pieces: Piece[];
  /** Of the paragraph as a whole, with the mark that ends it. */
  change?: Change;
}

const toRun = (text: string): Run => ({ text: xmlSafe(text), isItalic: false, isBold: false, isStruck: false });
const mark = (runs: Run[], change: Change): Piece[] => runs.map((run) => ({ ...run, change }));

function splitIntoWords(runs: Run[]): Run[] {
  return runs.flatMap((run) => {
    const words = run.text.match(/[\p{L}\p{M}\p{N}'’]+|./gsu) ?? [];
    return words.flatMap((word) => (isUnspaced(word) ? [...word] : word)).map((text) => ({ ...run, text }));
  });
}

function joinRuns(runs: Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    if (last && describeLook(last) === describeLook(run) && last.text !== "\n" && run.text !== "\n")
      last.text += run.text;
    else joined.push({ ...run });
  }
  return joined;
}

/** A lone space between two changes goes into them, so that a rewritten phrase reads as one. */
function compareWords(before: Run[], after: Run[]): Piece[] {
  const comparator = (a: Run, b: Run): boolean => a.text === b.text && describeLook(a) === describeLook(b);
  const parts = diffArrays(splitIntoWords(before), splitIntoWords(after), {
    comparator,
    maxEditLength: MAX_DIFFERENCES,
  });
  if (!parts) return [...mark(before, "deleted"), ...mark(after, "inserted")];
  const pieces: Piece[] = [];
  const [deleted, inserted]: [Run[], Run[]] = [[], []];
  const flush = (): void =>
    void pieces.push(
      ...mark(joinRuns(deleted.splice(0)), "deleted"),
      ...mark(joinRuns(inserted.splice(0)), "inserted"),
    );
  for (const [index, { added, removed, value }] of parts.entries()) {
    const isBridge = readRuns(value) === " " && index > 0 && index < parts.length - 1;
    if (!added && !removed && !isBridge) {
      flush();
      pieces.push(...joinRuns(value));
      continue;
    }
    if (!added) deleted.push(...value);
    if (!removed) inserted.push(...value);
  }
  flush();
  return pieces;
}

/** Puts a marker after so many characters of the text that is not deleted. */
function insertMarker(pieces: Piece[], offset: number, marker: Piece): void {
  let left = offset;
  for (const [index, piece] of pieces.entries()) {
    if (!("text" in piece) || piece.change === "deleted") continue;
    if (left < piece.text.length) {
      const halves = [
        { ...piece, text: piece.text.slice(0, left) },
        marker,
        { ...piece, text: piece.text.slice(left) },
      ];
      pieces.splice(index, 1, ...halves.filter((half) => !("text" in half) || half.text));
      return;
    }
    left -= piece.text.length;
  }
  pieces.push(marker);
}

function addComment(text: string, lines: Map<Paragraph, Line>, { start, end }: MarginComment, number: number): void {
  const paragraphs = [...lines.keys()];
  const place = (at: number, side: "start" | "end", marker: Piece): void => {
    const paragraph = paragraphs.findLast(({ span }) => span.start < at + Number(side === "start")) ?? paragraphs[0];
    if (!paragraph) return;
    const [plain, before] = [readRuns(paragraph.runs), text.slice(paragraph.span.start, at)];
    const letters = keepLetters(before).length;
    const offset = plain.startsWith(before)
      ? before.length
      : spanAt(plain, letters, letters + Number(side === "start"))[side];
    insertMarker(lines.get(paragraph)?.pieces ?? [], offset, marker);
  };
  place(start, "start", { opens: number });
  place(end, end > start ? "end" : "start", { closes: number });
}

function setChapter(
  before: PrintedChapter | undefined,
  after: PrintedChapter | undefined,
  comments: MarginComment[],
): Line[] {
  const setLine = (kind: Line["kind"], old: Run[] | undefined, now: Run[] | undefined, isSame?: boolean): Line => {
    if (old && now) return { kind, pieces: isSame ? [...now] : compareWords(old, now) };
    const change = now ? "inserted" : "deleted";
    return { kind, pieces: mark(now ?? old ?? [], change), change };
  };
  const read = (chapter: PrintedChapter | undefined): Paragraph[] =>
    paragraphsIn(chapter?.text ?? "").map((paragraph) =>
      paragraph.kind === "break" ? { ...paragraph, runs: [toRun("#")] } : paragraph,
    );
  const news = read(after);
  const pairings =
    before === after
      ? news.map((same) => ({ before: same, after: same, isSame: true }))
      : pairParagraphs(read(before), news, (paragraph) => identifyParagraph(paragraph));
  const present = new Map<Paragraph, Line>();
  const lines = pairings.map((pairing) => {
    const line = setLine(
      (pairing.after ?? pairing.before)?.kind ?? "prose",
      pairing.before?.runs,
      pairing.after?.runs,
      pairing.isSame,
    );
    if (pairing.after) present.set(pairing.after, line);
    return line;
  });
  for (const [number, comment] of comments.entries())
    if (after && comment.chapterId === after.id) addComment(after.text, present, comment, number);
  const [old, now] = [before, after].map((chapter) => chapter && [toRun(chapter.heading)]);
  return [setLine("chapter", old, now, before?.heading === after?.heading), ...lines];
}

/** The body of an edition, with what has changed since the earlier one. A chapter that moved is deleted and inserted. */
export function setLines({ chapters, review }: Edition): Line[] {
  const { earlier = chapters, comments = [] } = review ?? {};
  const [olds, news] = [[...earlier], [...chapters]];
  return diffArrays(earlier, chapters, { comparator: (a, b) => a.id === b.id }).flatMap(({ added, removed, value }) =>
    value.flatMap(() => setChapter(added ? undefined : olds.shift(), removed ? undefined : news.shift(), comments)),
  );
}
