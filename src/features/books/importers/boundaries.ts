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
export interface Boundary {
  index: number;
  block: Block;
  heading: Heading | undefined;
  level: number | undefined;
  /** The words of prose between it and the next boundary. */
  words: number;
}

const isChapter = ({ heading }: Boundary): boolean => heading?.kind === "chapter";
const isLabelledChapter = (boundary: Boundary): boolean => isChapter(boundary) && boundary.heading?.isLabelled === true;

function readLevel(block: Block, index: number): number | undefined {
  const { opensPage, isBold, isCentred, plain } = block;
  const isLine =
    plain !== "" &&
    (isBold || isCentred
      ? !isProse({ plain: plain.replace(/[?!]$/, "") })
      : index > 0 && plain.length < 60 && !isProse(block));
  return block.level ?? (opensPage && isLine ? PAGE_LEVEL : undefined);
}

/** A part's heading may be a bare number, like its chapters'. */
function readStatedHeading({ plain, opens }: Block): Heading | undefined {
  const heading = readHeading(plain);
  if (opens !== "part" || heading?.isLabelled) return heading;
  return { kind: "part", isLabelled: true, key: `part ${plain}`, title: heading?.title };
}

const listCandidates = (blocks: Block[]): Boundary[] =>
  blocks.map((block, index) => ({
    index,
    block,
    heading: readStatedHeading(block),
    level: readLevel(block, index),
    words: 0,
  }));

function selectBoundaries(candidates: Boundary[], isBoundary: (boundary: Boundary) => boolean): Boundary[] {
  const boundaries: Boundary[] = [];
  for (const boundary of candidates) {
    const { block } = boundary;
    const last = boundaries.at(-1);
    if (isBoundary(boundary)) boundaries.push({ ...boundary });
    else if (last && last.words <= BRIEF_WORDS && (isProse(block) || /^\p{Ll}|\b\p{Ll}{4,} \p{Ll}/u.test(block.plain)))
      last.words += countWords(block.plain) || 1;
  }
  return boundaries;
}

/** A line that reads like a sentence is a chapter's heading only where that chapter is due. */
function withoutSentences(boundaries: Boundary[]): Set<number> {
  const isDoubtful = ({ heading, block, level }: Boundary): boolean =>
    level === undefined && (heading?.isDoubtful === true || (isProse(block) && /\p{Ll} \p{Ll}/u.test(block.plain)));
  const chapters = boundaries.filter(isLabelledChapter);
  const rejected = new Set<number>();
  let last = 0;
  for (const [at, boundary] of chapters.entries()) {
    const number = boundary.heading?.number ?? last + 1;
    const next = chapters.slice(at + 1, at + 20).find((other) => !isDoubtful(other))?.heading?.number;
    const isDue =
      (number === last + 1 ||
        (number === 1 &&
          chapters[at + 1]?.heading?.number === 2 &&
          boundaries[boundaries.indexOf(boundary) - 1]?.heading?.kind === "part")) &&
      (next !== number || boundary.words === 0);
    const isRestart =
      number === 1 &&
      boundary.heading?.isDoubtful !== true &&
      boundary.heading?.title !== undefined &&
      chapters[at + 1]?.heading?.number === 2;
    if (isDoubtful(boundary) && !isDue && !isRestart) rejected.add(boundary.index);
    else last = number;
  }
  return rejected;
}

/** A line of the contents has next to no prose under it. Without a heading to say so, it must come again later. */
function withoutContents(boundaries: Boundary[]): Boundary[] {
  const toKey = ({ heading, block }: Boundary): string => heading?.key ?? block.plain.toLowerCase();
  const lastByKey = new Map(boundaries.map((boundary) => [toKey(boundary), boundary]));
  let listed = new Set<string>();
  let isUnderContents = false;
  return boundaries.filter((boundary, at) => {
    const [key, next] = [toKey(boundary), boundaries[at + 1]];
    const recurs = lastByKey.get(key) !== boundary;
    // A chapter's number has no prose of its own either, if a title or a section's number follows it.
    const isEmpty =
      boundary.words === 0 &&
      next?.heading !== undefined &&
      (next.heading.isLabelled || next.heading.number === (boundary.heading?.number ?? 0) + 1);
    // The last line of the list has the book's first prose under it, and some lists summarise each chapter.
    const goesOn =
      recurs &&
      !listed.has(key) &&
      (isUnderContents || listed.size > 1) &&
      (boundary.words <= BRIEF_WORDS || listed.size > 0);
    const isLastUnwritten =
      isUnderContents && boundary.words === 0 && listed.size > 0 && next !== undefined && listed.has(toKey(next));
    const isEntry =
      boundary.heading?.kind !== "contents" &&
      (goesOn || isLastUnwritten || (isEmpty && (isUnderContents || (recurs && boundary.heading?.kind !== "part"))));
    if (isEntry) listed.add(key);
    else
      [listed, isUnderContents] = [
        new Set(),
        boundary.heading?.kind === "contents" && boundary.words === 0 && (next?.index ?? 0) <= boundary.index + 2,
      ];
    return !isEntry;
  });
}

export function findBoundaries(blocks: Block[]): Boundary[] {
  const isBoundary = ({ heading, level }: Boundary): boolean => heading !== undefined || level !== undefined;
  const candidates = listCandidates(blocks);
  const sentences = withoutSentences(selectBoundaries(candidates, isBoundary));
  return withoutContents(
    selectBoundaries(candidates, (boundary) => isBoundary(boundary) && !sentences.has(boundary.index)),
  );
}

/** Bare numbers are chapters only if they count upwards, from 1 again after a part. Sections inside them start later. */
function countingRun(boundaries: Boundary[]): Boundary[] {
  const describeStyle = ({ block, heading }: Boundary): string =>
    `${/^\d/.test(block.plain)} ${/^[IVXLC]+\b/.test(block.plain)} ${!heading?.title}`;
  const runs = new Map<string, Boundary[]>();
  let lastPart = -1;
  for (const [at, boundary] of boundaries.entries()) {
    const { kind, isLabelled, number = 0, title = "" } = boundary.heading ?? {};
    if (kind === "part") lastPart = boundary.index;
    const isInList = [boundaries[at - 1], boundaries[at + 1]].some(
      (other) =>
        other &&
        Math.abs(other.index - boundary.index) === 1 &&
        isChapter(other) &&
        describeStyle(other) === describeStyle(boundary),
    );
    if (kind !== "chapter" || isLabelled || isInList || (isProse(boundary.block) && title.split(" ").length > 6))
      continue;
    const run = runs.get(describeStyle(boundary)) ?? [];
    const last = run.at(-1);
    const isFollowed = boundaries
      .slice(at + 1, at + 4)
      .some((other) => other.heading?.number === number + 1 && describeStyle(other) === describeStyle(boundary));
    const step = number - (last?.heading?.number ?? 0);
    const counts = step >= 1 && (step <= (last ? MAX_STEP : 1) || isFollowed);
    if (counts || (number <= 1 && (!last || last.index < lastPart)))
      runs.set(describeStyle(boundary), [...run, boundary]);
  }
  return [...runs.values()].find((run) => run.length >= 2) ?? [];
}

/** The highest level at which several headings have prose of their own. */
function styledRun(boundaries: Boundary[], least: number): Boundary[] {
  const free = boundaries.filter((boundary) => !boundary.heading || isChapter(boundary));
  for (let level = 1; level <= PAGE_LEVEL; level++) {
    const same = free.filter(
      (boundary) => boundary.level === level && (boundary !== boundaries[0] || boundary.words > 0),
    );
    const below = free.filter((boundary) => boundary.level === level + 1);
    const areParts = same.filter(({ words }) => words > 0).length < same.length / 2 && below.length > same.length;
    if (same.length >= least && !areParts) return same;
  }
  return [];
}

/** Lines in capitals, each with a chapter's worth of prose under it. */
function capitalsRun(blocks: Block[]): Boundary[] {
  const isCapitals = ({ block: { plain, matter } }: Boundary): boolean =>
    !matter && /^\p{Lu}[^\p{Ll}]{2,80}$/u.test(plain) && !/[!?”"]$/.test(plain);
  const run = selectBoundaries(listCandidates(blocks), isCapitals).filter(
    ({ words, block }) => words > BRIEF_WORDS && !/[.,]$/.test(block.plain),
  );
  return run.length >= 3 ? run : [];
}

/** The chapters' headings, by the surest sign that the manuscript gives. */
export function findChapterBoundaries(blocks: Block[], boundaries: Boundary[]): Boundary[] {
  const labelled = boundaries.filter(isLabelledChapter);
  // Where most headings are styled, a plain line that names a chapter is prose.
  const styled = labelled.filter(({ block }) => block.level);
  const isProminent = ({ level, block }: Boundary): boolean => Boolean(level ?? (block.isBold || block.isCentred));
  const families = [
    () => (styled.length >= labelled.length / 2 ? labelled.filter(isProminent) : labelled),
    () => boundaries.filter(({ block }) => block.opens === "chapter"),
    () => styledRun(boundaries, 2),
    () => countingRun(boundaries),
    () => boundaries.filter(({ heading, block }) => heading?.kind === "part" && !isProse(block)),
    () => capitalsRun(blocks),
    () => styledRun(boundaries, 1).filter(({ block }) => block.level),
  ];
  for (const family of families) {
    const found = family();
    if (found.length > 0) return found;
  }
  return [];
}
