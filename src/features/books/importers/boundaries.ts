import { countWords } from "../../../lib/text/words.ts";
import { type Block, isProse } from "./blocks.ts";
import { type Heading, readHeading } from "./headings.ts";

/** Below every real heading: a bold or centred line that opens a page. */
const PAGE_LEVEL = 7;
/** More than a list of contents says of a chapter, or a part's epigraph. */
export const BRIEF_WORDS = 80;
/** Authors drop chapters without renumbering. */
const MAX_STEP = 3;

/** A block that may be a heading. */
export interface Mark {
  index: number;
  block: Block;
  heading: Heading | undefined;
  level: number | undefined;
  /** The words of prose between it and the next mark. */
  words: number;
}

const isChapter = ({ heading }: Mark): boolean => heading?.kind === "chapter";
const isLabelledChapter = (mark: Mark): boolean => isChapter(mark) && mark.heading?.isLabelled === true;

function levelOf(block: Block, index: number): number | undefined {
  const { opensPage, isBold, isCentred, plain } = block;
  const isLine =
    plain !== "" &&
    (isBold || isCentred
      ? !isProse({ plain: plain.replace(/[?!]$/, "") })
      : index > 0 && plain.length < 60 && !isProse(block));
  return block.level ?? (opensPage && isLine ? PAGE_LEVEL : undefined);
}

const candidatesOf = (blocks: Block[]): Mark[] =>
  blocks.map((block, index) => ({
    index,
    block,
    heading: readHeading(block.plain),
    level: levelOf(block, index),
    words: 0,
  }));

function marksWhere(candidates: Mark[], isMark: (mark: Mark) => boolean): Mark[] {
  const marks: Mark[] = [];
  for (const mark of candidates) {
    const { block } = mark;
    const last = marks.at(-1);
    if (isMark(mark)) marks.push({ ...mark });
    else if (last && last.words <= BRIEF_WORDS && (isProse(block) || /^\p{Ll}|\b\p{Ll}{4,} \p{Ll}/u.test(block.plain)))
      last.words += countWords(block.plain) || 1;
  }
  return marks;
}

/** A line that reads like a sentence is a chapter's heading only where that chapter is due. */
function withoutSentences(marks: Mark[]): Set<number> {
  const isDoubtful = ({ heading, block, level }: Mark): boolean =>
    level === undefined && (heading?.isDoubtful === true || (isProse(block) && /\p{Ll} \p{Ll}/u.test(block.plain)));
  const chapters = marks.filter(isLabelledChapter);
  const rejected = new Set<number>();
  let last = 0;
  for (const [at, mark] of chapters.entries()) {
    const number = mark.heading?.number ?? last + 1;
    const next = chapters.slice(at + 1, at + 20).find((other) => !isDoubtful(other))?.heading?.number;
    const isDue =
      (number === last + 1 ||
        (number === 1 &&
          chapters[at + 1]?.heading?.number === 2 &&
          marks[marks.indexOf(mark) - 1]?.heading?.kind === "part")) &&
      (next !== number || mark.words === 0);
    const isRestart =
      number === 1 &&
      mark.heading?.isDoubtful !== true &&
      mark.heading?.title !== undefined &&
      chapters[at + 1]?.heading?.number === 2;
    if (isDoubtful(mark) && !isDue && !isRestart) rejected.add(mark.index);
    else last = number;
  }
  return rejected;
}

/** A line of the contents has next to no prose under it. Without a heading to say so, it must come again later. */
function withoutContents(marks: Mark[]): Mark[] {
  const keyOf = ({ heading, block }: Mark): string => heading?.key ?? block.plain.toLowerCase();
  const lastOf = new Map(marks.map((mark) => [keyOf(mark), mark]));
  let listed = new Set<string>();
  let isUnderContents = false;
  return marks.filter((mark, at) => {
    const [key, next] = [keyOf(mark), marks[at + 1]];
    const recurs = lastOf.get(key) !== mark;
    // A chapter's number has no prose of its own either, if a title or a section's number follows it.
    const isEmpty =
      mark.words === 0 &&
      next?.heading !== undefined &&
      (next.heading.isLabelled || next.heading.number === (mark.heading?.number ?? 0) + 1);
    // The last line of the list has the book's first prose under it, and some lists summarise each chapter.
    const goesOn =
      recurs &&
      !listed.has(key) &&
      (isUnderContents || listed.size > 1) &&
      (mark.words <= BRIEF_WORDS || listed.size > 0);
    const isLastUnwritten =
      isUnderContents && mark.words === 0 && listed.size > 0 && next !== undefined && listed.has(keyOf(next));
    const isEntry =
      mark.heading?.kind !== "contents" &&
      (goesOn || isLastUnwritten || (isEmpty && (isUnderContents || (recurs && mark.heading?.kind !== "part"))));
    if (isEntry) listed.add(key);
    else
      [listed, isUnderContents] = [
        new Set(),
        mark.heading?.kind === "contents" && mark.words === 0 && (next?.index ?? 0) <= mark.index + 2,
      ];
    return !isEntry;
  });
}

export function marksOf(blocks: Block[]): Mark[] {
  const isMark = ({ heading, level }: Mark): boolean => heading !== undefined || level !== undefined;
  const candidates = candidatesOf(blocks);
  const sentences = withoutSentences(marksWhere(candidates, isMark));
  return withoutContents(marksWhere(candidates, (mark) => isMark(mark) && !sentences.has(mark.index)));
}

/** Bare numbers are chapters only if they count upwards, from 1 again after a part. Sections inside them start later. */
function countingRun(marks: Mark[]): Mark[] {
  const styleOf = ({ block, heading }: Mark): string =>
    `${/^\d/.test(block.plain)} ${/^[IVXLC]+\b/.test(block.plain)} ${!heading?.title}`;
  const runs = new Map<string, Mark[]>();
  let lastPart = -1;
  for (const [at, mark] of marks.entries()) {
    const { kind, isLabelled, number = 0, title = "" } = mark.heading ?? {};
    if (kind === "part") lastPart = mark.index;
    const isInList = [marks[at - 1], marks[at + 1]].some(
      (other) =>
        other && Math.abs(other.index - mark.index) === 1 && isChapter(other) && styleOf(other) === styleOf(mark),
    );
    if (kind !== "chapter" || isLabelled || isInList || (isProse(mark.block) && title.split(" ").length > 6)) continue;
    const run = runs.get(styleOf(mark)) ?? [];
    const last = run.at(-1);
    const isFollowed = marks
      .slice(at + 1, at + 4)
      .some((other) => other.heading?.number === number + 1 && styleOf(other) === styleOf(mark));
    const step = number - (last?.heading?.number ?? 0);
    const counts = step >= 1 && (step <= (last ? MAX_STEP : 1) || isFollowed);
    if (counts || (number <= 1 && (!last || last.index < lastPart))) runs.set(styleOf(mark), [...run, mark]);
  }
  return [...runs.values()].find((run) => run.length >= 2) ?? [];
}

/** The highest level at which several headings have prose of their own. */
function styledRun(marks: Mark[], least: number): Mark[] {
  const free = marks.filter((mark) => !mark.heading || isChapter(mark));
  for (let level = 1; level <= PAGE_LEVEL; level++) {
    const same = free.filter((mark) => mark.level === level && (mark !== marks[0] || mark.words > 0));
    const below = free.filter((mark) => mark.level === level + 1);
    const areParts = same.filter(({ words }) => words > 0).length < same.length / 2 && below.length > same.length;
    if (same.length >= least && !areParts) return same;
  }
  return [];
}

/** Lines in capitals, each with a chapter's worth of prose under it. */
function capitalsRun(blocks: Block[]): Mark[] {
  const isCapitals = ({ block: { plain, matter } }: Mark): boolean =>
    !matter && /^\p{Lu}[^\p{Ll}]{2,80}$/u.test(plain) && !/[!?”"]$/.test(plain);
  const run = marksWhere(candidatesOf(blocks), isCapitals).filter(
    ({ words, block }) => words > BRIEF_WORDS && !/[.,]$/.test(block.plain),
  );
  return run.length >= 3 ? run : [];
}

/** The chapters' headings, by the surest sign that the manuscript gives. */
export function chapterMarks(blocks: Block[], marks: Mark[]): Mark[] {
  const labelled = marks.filter(isLabelledChapter);
  // Where most headings are styled, a plain line that names a chapter is prose.
  const styled = labelled.filter(({ block }) => block.level);
  const isProminent = ({ level, block }: Mark): boolean => Boolean(level ?? (block.isBold || block.isCentred));
  const families = [
    () => (styled.length >= labelled.length / 2 ? labelled.filter(isProminent) : labelled),
    () => styledRun(marks, 2),
    () => countingRun(marks),
    () => marks.filter(({ heading, block }) => heading?.kind === "part" && !isProse(block)),
    () => capitalsRun(blocks),
    () => styledRun(marks, 1).filter(({ block }) => block.level),
  ];
  for (const family of families) {
    const found = family();
    if (found.length > 0) return found;
  }
  return [];
}
