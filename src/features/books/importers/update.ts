import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { splitWords } from "../../../lib/text/words.ts";
import { foldQuotes } from "../chapters/alignment.ts";
import { withoutComments } from "../chapters/markers.ts";
import { measureLikeness } from "../export/comparison.ts";
import { measureOwnHeading } from "../export/edition.ts";
import { type ExportRecord, findExport, listExports } from "../export/records.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, keepText, NO_TEXT, type Prose, toProse } from "../folder/chapter.ts";
import type { ImportedChapter } from "../results/library.ts";
import { SCENE_BREAK } from "./blocks.ts";
import { mergeTexts, printsAlike } from "./merge.ts";
import type { Piece } from "./split.ts";

const RECENT_EXPORTS = 5;
const MIN_MATTER_LIKENESS = 0.8;
const SHINGLE_WORDS = 3;
/** Of the shorter text's phrases, how many the other must share to be the same chapter. */
const MIN_LIKENESS = 0.3;
const TITLE_WEIGHT = 0.35;
const NUMBER_WEIGHT = 0.02;

export type Change = NonNullable<ImportedChapter["change"]> | "merged";

function toShingles(text: string): Set<string> {
  const words = splitWords(foldQuotes(text).toLowerCase());
  return new Set(
    words
      .slice(0, Math.max(1, words.length - SHINGLE_WORDS + 1))
      .map((_, index) => words.slice(index, index + SHINGLE_WORDS).join(" ")),
  );
}

/** Pairs each piece with the chapter that it is a later state of. The text decides, since authors retitle and renumber. */
function match(chapters: { chapter: Chapter; text: string }[], pieces: Piece[]): Map<Piece, Chapter> {
  const holders = new Map<string, number[]>();
  const sizes = chapters.map(({ text }, index) => {
    const shingles = toShingles(text);
    for (const shingle of shingles) holders.get(shingle)?.push(index) ?? holders.set(shingle, [index]);
    return shingles.size;
  });
  const pairs = pieces.flatMap((piece, position) => {
    const shingles = toShingles(piece.text);
    const shared = chapters.map(() => 0);
    for (const shingle of shingles)
      for (const index of holders.get(shingle) ?? []) shared[index] = (shared[index] ?? 0) + 1;
    return chapters.flatMap(({ chapter }, index) => {
      const [count = 0, size = 1] = [shared[index], sizes[index]];
      const likeness = count / Math.min(size, shingles.size) + count / Math.max(size, shingles.size) / 10;
      const isSameTitle = piece.title !== undefined && foldName(piece.title) === foldName(chapter.plan.title);
      const isSamePosition =
        index === position &&
        (piece.title === undefined ? pieces.length === chapters.length : likeness > MIN_LIKENESS / 2);
      const score = likeness + (isSameTitle ? TITLE_WEIGHT : 0) + (isSamePosition ? NUMBER_WEIGHT : 0);
      return score >= MIN_LIKENESS || isSamePosition ? { piece, chapter, score } : [];
    });
  });
  const matched = new Map<Piece, Chapter>();
  const taken = new Set<Chapter>();
  for (const { piece, chapter } of pairs.sort((a, b) => b.score - a.score)) {
    if (matched.has(piece) || taken.has(chapter)) continue;
    matched.set(piece, chapter);
    taken.add(chapter);
  }
  return matched;
}

/** Word changes how a text is marked up without changing a word of it or its emphasis. */
const isAlike = (a: Prose, b: Prose): boolean => a.version === b.version || plainly(a) === plainly(b);
const plainly = ({ text }: Prose): string =>
  text
    .replace(/\\(?=\W|_)/g, "")
    .replaceAll("_", "*")
    .replace(/[^\S\n]+|(?<!\n)\n(?!\n)/g, " ")
    .replace(/ +/g, " ")
    .trim();

/** A text that the file's chapter may have started from. */
interface Base {
  prose: Prose;
  /** Absent for the author's own file. */
  exported?: ExportRecord | undefined;
}

/** A file that does not say which export it is may be a recent one all the same: some programs drop the id. */
function listBases(book: Book, chapter: Chapter, exports: ExportRecord[], isNamed: boolean): Base[] {
  const { imported, imported_export: from } = chapter.record;
  const fromExports = exports.flatMap((exported) => {
    const version = exported.chapters.find(({ id }) => id === chapter.plan.id)?.version;
    return version ? { prose: chapter.prose(version), exported } : [];
  });
  if (!imported || (isNamed && from !== exports[0]?.id)) return fromExports;
  return [{ prose: chapter.prose(imported), exported: from ? findExport(book, from) : undefined }, ...fromExports];
}

function chooseBase(bases: Base[], incoming: Prose): Base | undefined {
  const likenesses = bases.map(({ prose }) =>
    bases.length > 1 ? measureLikeness(foldQuotes(withoutComments(prose.text)), foldQuotes(incoming.text)) : 0,
  );
  return bases[likenesses.indexOf(Math.max(...likenesses))];
}

function take(book: Book, chapter: Chapter, incoming: Prose, base: Base | undefined): Change {
  const { record, draft, isApproved } = chapter;
  const printing = base?.exported && {
    measureOwnHeading: (text: string) => measureOwnHeading(chapter.plan, text),
    isTypeset: base.exported.typeset === true,
  };
  const isSame = (a: Prose, b: Prose): boolean => (printing ? printsAlike(a.text, b.text, printing) : isAlike(a, b));
  if (incoming.version === NO_TEXT || (base && isSame(base.prose, incoming))) return "unchanged";
  chapter.keepDraft();
  keepText(book.folder, incoming);
  Object.assign(record, { imported: incoming.version, imported_export: base?.exported?.id });
  if (isSame(draft, incoming)) return "unchanged";
  const isUntouched = !chapter.hasText || (base !== undefined && isSame(base.prose, draft));
  const isWhole = isUntouched && !(printing && chapter.hasText);
  const text = isWhole ? incoming.text : base && mergeTexts(base.prose.text, draft.text, incoming.text, printing);
  if (chapter.plan.locked || text === undefined) {
    chapter.keep(incoming, { by: "import", beside: true });
    return "conflict";
  }
  if (text === draft.text) return "unchanged";
  chapter.replaceDraft(toProse(text), { by: "import", cause: isUntouched ? undefined : "merge" });
  if (isWhole || isApproved) chapter.approve("imported");
  return isUntouched ? "updated" : "merged";
}

/** Adds the chapters that only `order` has, each after the one that it follows there. */
function interleave(placed: Chapter[], order: readonly Chapter[]): Chapter[] {
  const all = [...placed];
  const known = new Set(placed);
  for (const [index, chapter] of order.entries()) {
    if (!known.has(chapter)) all.splice(all.findIndex((other) => other === order[index - 1]) + 1, 0, chapter);
  }
  return all;
}

export interface Applied {
  changes: Map<Chapter, Change>;
  /** For each piece, its chapter, unless that has been removed here. */
  chapters: (Chapter | undefined)[];
  missing: Chapter[];
  /** The file's new text of chapters that have been removed or merged here. */
  setAside: string[];
}

/** Only a DOCX can mark our front and back matter as such. In other formats it is known by its words. */
function createMatterTest(exports: ExportRecord[]): (text: string) => boolean {
  const pages = [...new Set(exports.flatMap(({ matter = [] }) => matter))];
  return (text) => pages.some((page) => measureLikeness(page, text) >= MIN_MATTER_LIKENESS);
}

/** Back matter that has no heading follows the last chapter as if it were a scene of it. */
function withoutBackMatter(text: string, exports: ExportRecord[]): string {
  const start = text.lastIndexOf(`\n\n${SCENE_BREAK}\n\n`);
  return start >= 0 && createMatterTest(exports)(text.slice(start)) ? `${text.slice(0, start)}\n` : text;
}

/** The file's order counts only if the file has changed it. */
function arrange(book: Book, inFile: Chapter[], before: string[]): void {
  const ids = inFile.map(({ plan }) => plan.id);
  const isReordered = ids.filter((id) => before.includes(id)).join() !== before.filter((id) => ids.includes(id)).join();
  book.arrange(
    isReordered || book.chapters.length === 0
      ? interleave(inFile, book.chapters)
      : interleave([...book.chapters], inFile),
  );
}

/** Takes over what has changed in a manuscript since it was last read or written. What was done to the book meanwhile stays. */
export function applyManuscript(book: Book, pieces: Piece[], exportId?: string): Applied {
  const named = exportId ? findExport(book, exportId) : undefined;
  const exports = named ? [named] : listExports(book).slice(0, RECENT_EXPORTS);
  const isMatter = createMatterTest(exports);
  const removed = book.removedChapters();
  const bases = new Map(
    [...book.chapters, ...removed].map((chapter) => [chapter, listBases(book, chapter, exports, Boolean(named))]),
  );
  const candidates = [...bases].flatMap(([chapter, [base]]) =>
    base || !(named || removed.includes(chapter)) ? { chapter, text: (base?.prose ?? chapter.draft).text } : [],
  );
  const matched = book.chapters.length > 0 ? match(candidates, pieces) : new Map<Piece, Chapter>();
  if (matched.size === 0 && book.chapters.some(({ hasText }) => hasText)) {
    throw new InputError(`No chapter of that file is like any of ${book.manifest.title}.`, {
      next: "Pass the right book, or import it without update.",
    });
  }
  const applied: Applied = { changes: new Map(), chapters: [], missing: [], setAside: [] };
  for (const piece of pieces) {
    const [known, prose] = [matched.get(piece), toProse(withoutBackMatter(piece.text, exports))];
    if (!known && isMatter(piece.text)) {
      applied.chapters.push(undefined);
      continue;
    }
    const base = known && chooseBase(bases.get(known) ?? [], prose);
    if (known && removed.includes(known)) {
      if (!(base && isAlike(base.prose, prose)))
        applied.setAside.push(book.folder.setAside(`${known.plan.id}.md`, piece.text));
      applied.chapters.push(undefined);
      continue;
    }
    const chapter = known ?? book.newChapter({ title: "Chapter 0", numbered: piece.numbered });
    const change = take(book, chapter, prose, base);
    const exported = base?.exported?.chapters.find(({ id }) => id === chapter.plan.id);
    if (
      piece.title &&
      ![exported?.title, chapter.record.imported_title].some(
        (title) => foldQuotes(title ?? "") === foldQuotes(piece.title ?? ""),
      )
    )
      chapter.plan.title = piece.title;
    if (!exported) chapter.record.imported_title = piece.title;
    // So that the next import of this file knows the chapter again.
    if (!known) chapter.record.imported_export = named?.id;
    applied.changes.set(chapter, known ? change : "added");
    applied.chapters.push(chapter);
  }
  const inFile = [...applied.changes.keys()];
  applied.missing = candidates
    .map(({ chapter }) => chapter)
    .filter((chapter) => !removed.includes(chapter) && !applied.changes.has(chapter));
  arrange(book, inFile, named?.chapters.map(({ id }) => id) ?? book.manifest.imported_order ?? []);
  if (!named) book.manifest.imported_order = inFile.map(({ plan }) => plan.id);
  return applied;
}
