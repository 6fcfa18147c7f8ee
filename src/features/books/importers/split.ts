import { countWords } from "../../../lib/text/words.ts";
import { type Block, isProse, renderMarkdown } from "./blocks.ts";
import { type Boundary, BRIEF_WORDS, findBoundaries, findChapterBoundaries } from "./boundaries.ts";

const MAX_TITLE_CHARS = 400;
const MAX_TITLE_WORDS = 12;
const BOILERPLATE_END = /^\W*START OF (?:THE |THIS )?PROJECT GUTENBERG/i;
const BOILERPLATE_START = /^\W*END OF (?:THE |THIS )?PROJECT GUTENBERG/i;

export interface Piece {
  title: string | undefined;
  numbered: boolean;
  text: string;
  blocks: Block[];
}

export interface Split {
  chapters: Piece[];
  /** All that is in no chapter. */
  skipped: { title: string; text: string }[];
  hasHeadings: boolean;
}

/** Where a chapter or some other matter begins. */
interface Cut {
  index: number;
  kind: "chapter" | "unnumbered" | "skipped";
  title: string | undefined;
  /** How many of its first blocks are its heading. */
  headBlocks: number;
}

/** Project Gutenberg's licence is in more manuscripts than any other boilerplate, and says where it ends and begins. */
function withBoilerplateMarked(blocks: Block[]): Block[] {
  const first = blocks.findIndex(({ plain }) => BOILERPLATE_END.test(plain));
  const last = blocks.findIndex(({ plain }, index) => index > first && BOILERPLATE_START.test(plain));
  return blocks.map((block, index) =>
    index <= first || (last >= 0 && index >= last) ? { ...block, matter: "Publisher's boilerplate" } : block,
  );
}

function planCuts(blocks: Block[], boundaries: Boundary[], members: Boundary[]): Cut[] {
  const chapters = new Map(members.map((boundary) => [boundary.index, boundary]));
  const [first = Number.POSITIVE_INFINITY, last = -1] = [members[0]?.index, members.at(-1)?.index];
  const level = members[0]?.level;
  const isNumbered = ({ heading }: Boundary): boolean => heading?.kind === "chapter";
  const hasNumbers = members.filter(isNumbered).length > members.length / 2;
  const hasStory = chapters.size > 0 || boundaries.some(({ heading }) => heading?.kind === "unnumbered");
  const all = [...members, ...boundaries.filter(({ index }) => !chapters.has(index))].sort((a, b) => a.index - b.index);
  return all.flatMap((boundary, at): Cut | [] => {
    const { index, block, heading, words } = boundary;
    const cut = (kind: Cut["kind"], title: string | undefined): Cut => ({
      index,
      kind,
      title,
      headBlocks: kind === "skipped" ? 0 : 1,
    });
    const standsWithChapters = level === undefined || (boundary.level !== undefined && boundary.level <= level);
    if (
      heading?.kind === "unnumbered" &&
      (standsWithChapters || index < first) &&
      !/boilerplate|Contents/.test(block.matter ?? "")
    )
      return cut("unnumbered", heading.title);
    if (block.matter) return [];
    if (chapters.has(index) && (!hasNumbers || isNumbered(boundary)))
      return cut("chapter", hasNumbers ? heading?.title : block.plain);
    // The title under a chapter's number.
    if (chapters.has(index - 1) && !chapters.get(index - 1)?.heading?.title) return [];
    const following = all
      .slice(at + 1, at + 3)
      .find((other) => chapters.has(other.index) || other.heading?.kind === "unnumbered");
    const opensPart =
      heading?.kind === "part" &&
      following !== undefined &&
      words <= BRIEF_WORDS &&
      following.index - index < 8 &&
      !(isProse(block) && /\p{Ll} \p{Ll}/u.test(block.plain));
    if (opensPart && (standsWithChapters || !blocks[first]?.level || following.index === index + 1))
      return cut("skipped", block.plain);
    const isMatter = heading?.kind === "matter" || heading?.kind === "contents";
    if (isMatter && hasStory && (index < first || (index > last && standsWithChapters)))
      return cut("skipped", block.plain);
    if (level === undefined || !standsWithChapters) return [];
    const isStory = index > 0 && (boundary.level === level ? words > 0 : words > BRIEF_WORDS && index > first);
    return cut(isStory ? "unnumbered" : "skipped", block.plain);
  });
}

/** How much the line under a chapter's number looks like its title: 2 surely, 1 if others' do too, 0.5 if all do. */
function titleLikeness(heading: Block, block: Block | undefined, next: Block | undefined): number {
  if (
    !block ||
    !next ||
    block.plain.length > MAX_TITLE_CHARS ||
    !/\p{L}{2}/u.test(block.plain) ||
    /^[IVX]+\.?$/.test(block.plain)
  )
    return 0;
  const { plain, text, level, isBold, isCentred, isNextLine } = block;
  if (level !== undefined) return heading.level === undefined || plain.length < 80 ? 2 : 0;
  const isCapitals = plain === plain.toUpperCase() && /\p{Lu}/u.test(plain);
  if (!isCapitals && plain.split(" ").length > MAX_TITLE_WORDS) return 0;
  if ((isBold || isCentred) && !isProse(block)) return 2;
  // Whoever styles a heading styles its title.
  if (heading.level !== undefined || /^["'“‘«([<—-]|[,:;—–]$/.test(plain) || /^[*_][^*_]/.test(text) || next.isNextLine)
    return 0;
  if (!/[.!?…。！？]$/.test(plain)) return isNextLine ? 2 : 1;
  const isTitleCase = isCapitals || /^\p{Lu}\S*(?: (?:\p{Lu}\S*|\p{Ll}{1,4}))*$/u.test(plain);
  return isTitleCase && /(?:^| )\p{Lu}\S*$/u.test(plain) ? (isNextLine ? 1 : 0.5) : 0;
}

/** One chapter's short first line is only its first line. It is a title if the book has that habit. */
function takeSubtitles(blocks: Block[], cuts: Cut[]): void {
  const untitled = cuts.flatMap((cut, at) => {
    const [heading, ...rest] = blocks.slice(cut.index, Math.min(cut.index + 3, cuts[at + 1]?.index ?? blocks.length));
    return heading && cut.kind === "chapter" && !cut.title && cut.headBlocks > 0
      ? { cut, likeness: titleLikeness(heading, rest[0], rest[1]) }
      : [];
  });
  const measureShare = (least: number): number =>
    untitled.filter(({ likeness }) => likeness >= least).length / untitled.length;
  const isHabit = (measureShare(0.5) >= 0.8 && untitled.length >= 3) || measureShare(1) > 0.5;
  const least = isHabit ? 0.5 : measureShare(1) >= 0.5 ? 1 : 2;
  for (const { cut } of untitled.filter(({ likeness }) => likeness >= least))
    Object.assign(cut, { title: blocks[cut.index + 1]?.plain, headBlocks: 2 });
}

/** An EPUB whose headings are pictures still has a file for each chapter. */
function cutsByPage(blocks: Block[]): Cut[] {
  const starts = [...blocks.keys()].filter((index) => blocks[index]?.opensFile && !blocks[index]?.matter);
  const isLong = (index: number, at: number): boolean =>
    countWords(renderMarkdown(blocks.slice(index, starts[at + 1]))) > BRIEF_WORDS;
  const long = starts.filter(isLong);
  return long.length >= 2 ? long.map((index) => ({ index, kind: "chapter", title: undefined, headBlocks: 0 })) : [];
}

function splitSections(blocks: Block[]): { sections: Cut[]; hasHeadings: boolean } {
  const boundaries = findBoundaries(blocks);
  const members = findChapterBoundaries(
    blocks,
    boundaries.filter(({ block }) => !block.matter),
  );
  const headed = planCuts(blocks, boundaries, members);
  const cuts = headed.some(({ kind }) => kind !== "skipped") ? headed : cutsByPage(blocks);
  takeSubtitles(blocks, cuts);
  const before = blocks.slice(0, cuts[0]?.index).filter((block) => !block.matter && isProse(block));
  // Authors leave the first chapter unheaded, or head only an epilogue.
  const isFirstUnheaded = members[0]?.heading?.number === 2 && members[0].index === cuts[0]?.index && before.length > 0;
  const isStory =
    cuts.length === 0 || isFirstUnheaded || (before.length > 3 && !cuts.some(({ kind }) => kind === "chapter"));
  return {
    sections: [{ index: 0, kind: isStory ? "chapter" : "skipped", title: undefined, headBlocks: 0 }, ...cuts],
    hasHeadings: cuts.length > 0,
  };
}

/** Finds the chapters. Every block ends up in one of them or in `skipped`. */
export function splitIntoChapters(given: Block[]): Split {
  const blocks = withBoilerplateMarked(given);
  const { sections, hasHeadings } = splitSections(blocks);
  const split: Split = { chapters: [], skipped: [], hasHeadings };
  const skip = (title: string, part: Block[]): void => {
    const [text, last] = [renderMarkdown(part), split.skipped.at(-1)];
    if (text && last?.title === title) last.text += `\n${text}`;
    else if (text) split.skipped.push({ title, text });
  };
  for (const [at, { index, kind, title, headBlocks }] of sections.entries()) {
    const section = blocks.slice(index + headBlocks, sections[at + 1]?.index);
    // An EPUB may file its prologue under front matter.
    const ownMatter = kind === "unnumbered" ? blocks[index]?.matter : undefined;
    const end = ownMatter ? section.findIndex(({ opensFile }) => opensFile) : -1;
    const isStory = ({ matter }: Block, position: number): boolean =>
      !matter || (matter === ownMatter && (end < 0 || position < end));
    const story = section.filter(isStory);
    if (kind === "skipped") skip(title ?? "Front matter", story);
    else {
      const closing =
        story.at(-1)?.isCentred && /^(?:the )?end$/i.test(story.at(-1)?.plain ?? "") ? story.splice(-1) : [];
      if (story.length > 0 || at > 0)
        split.chapters.push({ title, numbered: kind === "chapter", text: renderMarkdown(story), blocks: story });
      skip("Closing", closing);
    }
    for (const block of section.filter((block, position) => !isStory(block, position)))
      skip(block.matter ?? "", [block]);
  }
  return split;
}
