import { type Block, isProse, markdownOf } from "./blocks.ts";
import { type Heading, readHeading } from "./headings.ts";

/** Below every real heading: a bold or centred line that opens a page. */
const PAGE_LEVEL = 7;
const MAX_TITLE_CHARS = 200;
const MAX_TITLE_WORDS = 12;
/** Authors skip and drop chapters without renumbering. */
const MAX_STEP = 3;
const BOILERPLATE_END = /^\W*START OF (?:THE |THIS )?PROJECT GUTENBERG/i;
const BOILERPLATE_START = /^\W*END OF (?:THE |THIS )?PROJECT GUTENBERG/i;

export interface Piece {
  title: string | undefined;
  numbered: boolean;
  text: string;
}

export interface Split {
  chapters: Piece[];
  /** All that is in no chapter. */
  skipped: { title: string; text: string }[];
  hasHeadings: boolean;
}

/** A block that may be a heading. */
interface Mark {
  index: number;
  block: Block;
  heading: Heading | undefined;
  level: number | undefined;
  /** Whether prose follows it before the next mark. */
  hasProse: boolean;
}

/** Where a chapter or some other matter begins. */
interface Cut {
  index: number;
  kind: "chapter" | "unnumbered" | "skipped";
  title: string | undefined;
}

/** Project Gutenberg's licence is in more manuscripts than any other boilerplate, and says where it ends and begins. */
function withBoilerplateMarked(blocks: Block[]): Block[] {
  const first = blocks.findIndex(({ plain }) => BOILERPLATE_END.test(plain));
  const last = blocks.findIndex(({ plain }, index) => index > first && BOILERPLATE_START.test(plain));
  return blocks.map((block, index) =>
    index <= first || (last >= 0 && index >= last) ? { ...block, matter: "Publisher's boilerplate" } : block,
  );
}

function marksOf(blocks: Block[]): Mark[] {
  const marks: Mark[] = [];
  for (const [index, block] of blocks.entries()) {
    const heading = readHeading(block.plain);
    const isProminent =
      block.opensPage && (block.isBold || block.isCentred || block.text.length < 60) && block.plain && !isProse(block);
    const level =
      block.level ?? (isProminent && (block.isBold || block.isCentred || index > 0) ? PAGE_LEVEL : undefined);
    const last = marks.at(-1);
    if (heading || level) marks.push({ index, block, heading, level, hasProse: false });
    else if (last && isProse(block)) last.hasProse = true;
  }
  return marks;
}

/** A line of the contents has no prose under it, and comes again as the real heading. */
function withoutContents(marks: Mark[]): Mark[] {
  const keyOf = ({ heading, block }: Mark): string => heading?.key ?? block.plain.toLowerCase();
  const lastOf = new Map(marks.map((mark) => [keyOf(mark), mark]));
  let listed = new Set<string>();
  let isUnderContents = false;
  return marks.filter((mark, at) => {
    const key = keyOf(mark);
    const recurs = lastOf.get(key) !== mark;
    // The last line of the list has the book's first prose under it, and some lists summarise each chapter.
    const continuesList = (isUnderContents || listed.size > 1) && !listed.has(key);
    const isBareBeforeTitle =
      !mark.hasProse &&
      marks[at + 1]?.heading?.isLabelled !== true &&
      marks[at + 1]?.heading?.key !== `chapter ${(mark.heading?.number ?? 0) + 1}`;
    const isEntry =
      recurs &&
      mark.heading?.kind !== "contents" &&
      (continuesList || (!mark.hasProse && !isBareBeforeTitle && !listed.has(key) && mark.heading?.kind !== "part"));
    if (isEntry) listed.add(key);
    else [listed, isUnderContents] = [new Set(), mark.heading?.kind === "contents"];
    return !isEntry;
  });
}

/** Bare numbers are chapters only if they count upwards from the start, again after a part. */
function countingRun(marks: Mark[]): Mark[] {
  const styleOf = ({ block, heading }: Mark): string =>
    `${block.plain
      .match(/^\d|^[IVXLC]+\b/)?.[0]
      .replace(/\d/, "1")
      .replace(/[A-Z]+/, "I")} ${!heading?.title}`;
  const runs = new Map<string, Mark[]>();
  let lastPart = -1;
  for (const [at, mark] of marks.entries()) {
    const { kind, isLabelled, number = 0, title } = mark.heading ?? {};
    if (kind === "part") lastPart = mark.index;
    // An item of a list is a sentence, or has the next item directly under it.
    const isItem = title !== undefined && (!mark.hasProse || (isProse(mark.block) && title.split(" ").length > 6));
    if (
      kind !== "chapter" ||
      isLabelled ||
      (isItem && mark.level === undefined) ||
      (marks[at - 1]?.index === mark.index - 1 && marks[at - 1]?.heading?.kind === "chapter")
    )
      continue;
    const run = runs.get(styleOf(mark)) ?? [];
    const last = run.at(-1);
    const step = number - (last?.heading?.number ?? 0);
    if ((step >= 1 && step <= (last ? MAX_STEP : 1)) || (number <= 1 && (!last || last.index < lastPart)))
      runs.set(styleOf(mark), [...run, mark]);
  }
  const [longest = []] = [...runs.values()].sort((a, b) => b.length - a.length);
  return longest.length >= 2 ? longest : [];
}

/** The highest level at which several headings have prose of their own. */
function styledRun(marks: Mark[], least: number): Mark[] {
  const free = marks.filter(({ heading }) => !heading || heading.kind === "chapter");
  const [firstMark] = marks;
  for (let level = 1; level <= PAGE_LEVEL; level++) {
    const same = free.filter((mark) => mark.level === level && (mark !== firstMark || mark.hasProse));
    const below = free.filter((mark) => mark.level === level + 1);
    const areParts = same.filter(({ hasProse }) => hasProse).length < same.length / 2 && below.length > same.length;
    if (same.length >= least && !areParts) return same;
  }
  return [];
}

function chapterMarks(marks: Mark[]): Mark[] {
  const labelled = marks.filter(({ heading }) => heading?.kind === "chapter" && heading.isLabelled);
  // Where most headings are styled, a plain line that names a chapter is prose.
  const styled = labelled.filter(({ block }) => block.level);
  const families = [
    styled.length > labelled.length / 2 ? labelled.filter(({ block }) => block.level || !isProse(block)) : labelled,
    styledRun(marks, 2),
    countingRun(marks),
    marks.filter(({ heading }) => heading?.kind === "part"),
    styledRun(marks, 1).filter(({ block }) => block.level),
  ];
  return families.find((family) => family.length > 0) ?? [];
}

function cutsOf(marks: Mark[]): Cut[] {
  const chapters = new Set(chapterMarks(marks.filter(({ block }) => !block.matter)));
  const members = [...chapters];
  const [first = Number.POSITIVE_INFINITY, last = -1] = [members[0]?.index, members.at(-1)?.index];
  const level = members[0]?.level;
  const isNumbered = ({ heading }: Mark): boolean => heading?.kind === "chapter";
  const hasNumbers = members.filter(isNumbered).length > members.length / 2;
  const hasStory = chapters.size > 0 || marks.some(({ heading }) => heading?.kind === "unnumbered");
  return marks.flatMap((mark, at): Cut | [] => {
    const { index, block, heading } = mark;
    const cut = (kind: Cut["kind"], title: string | undefined): Cut => ({ index, kind, title });
    const standsWithChapters = level === undefined || (mark.level !== undefined && mark.level <= level);
    if (
      heading?.kind === "unnumbered" &&
      (standsWithChapters || index < first) &&
      !/boilerplate|Contents/.test(block.matter ?? "")
    )
      return cut("unnumbered", heading.title);
    if (block.matter) return [];
    if (chapters.has(mark) && (!hasNumbers || isNumbered(mark)))
      return cut("chapter", hasNumbers ? heading?.title : block.plain);
    // The title under a chapter's number.
    if (marks[at - 1]?.index === index - 1 && chapters.has(marks[at - 1] ?? mark) && !marks[at - 1]?.heading?.title)
      return [];
    if (heading?.kind === "part" && (standsWithChapters || !isProse(block))) return cut("skipped", block.plain);
    const isMatter = heading?.kind === "matter" || heading?.kind === "contents";
    if (isMatter && hasStory && (index < first || (index > last && standsWithChapters)))
      return cut("skipped", block.plain);
    if (level === undefined || !standsWithChapters) return [];
    const isTitlePage = index === 0;
    return cut(mark.level === level && mark.hasProse && !isTitlePage ? "unnumbered" : "skipped", block.plain);
  });
}

/** A title on the line after a chapter's number. */
function isSubtitle(block: Block | undefined, next: Block | undefined): block is Block {
  if (!block?.plain || !next || block.plain.length > MAX_TITLE_CHARS) return false;
  const isAllCapitals = block.plain === block.plain.toUpperCase() && /\p{Lu}/u.test(block.plain);
  const isTitleCase =
    /^(?:\p{Lu}\S* )(?:(?:\p{Lu}\S*|\p{Ll}{1,4}) )*\p{Lu}[\p{L}'’-]+\.$/u.test(block.plain) &&
    !/ (?:is|was|had|saw|met|said|did) /.test(block.plain);
  const isShort =
    !isProse(block) &&
    block.plain.split(" ").length <= MAX_TITLE_WORDS &&
    !next.isNextLine &&
    !/^[*_][^*_]|^\[|^<!--/.test(block.text);
  return block.level !== undefined
    ? block.level < 3 || block.plain.length < 80
    : !/^["“‘«]/.test(block.plain) && (isAllCapitals || isShort || (isTitleCase && block.plain.length < 60));
}

/** Finds the chapters. Every block ends up in one of them or in `skipped`. */
export function splitIntoChapters(given: Block[]): Split {
  const blocks = withBoilerplateMarked(given);
  const cuts = cutsOf(withoutContents(marksOf(blocks)));
  const hasHeadings = cuts.some(({ kind }) => kind !== "skipped");
  const split: Split = { chapters: [], skipped: [], hasHeadings };
  const skip = (title: string, part: Block[]): void => {
    const [text, last] = [markdownOf(part), split.skipped.at(-1)];
    if (text && last?.title === title) last.text += `\n${text}`;
    else if (text) split.skipped.push({ title, text });
  };
  const onlyUnnumbered =
    !cuts.some(({ kind }) => kind === "chapter") && blocks.slice(0, cuts[0]?.index).filter(isProse).length > 3;
  const opening: Cut = { index: -1, kind: hasHeadings && !onlyUnnumbered ? "skipped" : "chapter", title: undefined };
  const sections = [opening, ...(hasHeadings ? cuts : [])];
  for (const [at, { index, kind, title }] of sections.entries()) {
    const section = blocks.slice(Math.max(0, index), sections[at + 1]?.index);
    const ownMatter = kind === "unnumbered" ? section[0]?.matter : undefined;
    const end = ownMatter ? section.findIndex(({ opensPage }, place) => place > 0 && opensPage) : -1;
    const isStory = ({ matter }: Block, place: number): boolean =>
      !matter || (matter === ownMatter && (end < 0 || place < end));
    let story = section.filter(isStory);
    if (kind === "skipped") skip(title ?? "Front matter", story);
    else {
      story = story.slice(index < 0 ? 0 : 1);
      const subtitle = index >= 0 && !title && isSubtitle(story[0], story[1]) ? story.shift()?.plain : undefined;
      const closing =
        story.at(-1)?.isCentred && /^(?:the )?end$/i.test(story.at(-1)?.plain ?? "") ? story.splice(-1) : [];
      if (story.length > 0 || index >= 0)
        split.chapters.push({
          title: (title ?? subtitle)?.slice(0, MAX_TITLE_CHARS),
          numbered: kind === "chapter",
          text: markdownOf(story),
        });
      skip("Closing", closing);
    }
    for (const block of section.filter((block, place) => !isStory(block, place))) skip(block.matter ?? "", [block]);
  }
  return split;
}
