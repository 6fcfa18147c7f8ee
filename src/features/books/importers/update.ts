import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { splitWords } from "../../../lib/text/words.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, type Prose, toProse } from "../folder/chapter.ts";
import type { ImportedChapter } from "../results/library.ts";
import type { Piece } from "./split.ts";

const SHINGLE_WORDS = 3;
/** Of the shorter text's phrases, how many the other must share to be the same chapter. */
const MIN_LIKENESS = 0.3;
const TITLE_WEIGHT = 0.35;
const NUMBER_WEIGHT = 0.02;

export type Change = NonNullable<ImportedChapter["change"]>;

function toShingles(text: string): Set<string> {
  const words = splitWords(text.toLowerCase());
  return new Set(
    words
      .slice(0, Math.max(1, words.length - SHINGLE_WORDS + 1))
      .map((_, index) => words.slice(index, index + SHINGLE_WORDS).join(" ")),
  );
}

/** Pairs each piece with the chapter that it is a later state of. The text decides, since authors retitle and renumber. */
function match(chapters: readonly Chapter[], pieces: Piece[]): Map<Piece, Chapter> {
  const holders = new Map<string, number[]>();
  const sizes = chapters.map((chapter, index) => {
    const shingles = toShingles(
      chapter.record.imported ? chapter.prose(chapter.record.imported).text : chapter.draft.text,
    );
    for (const shingle of shingles) holders.get(shingle)?.push(index) ?? holders.set(shingle, [index]);
    return shingles.size;
  });
  const pairs = pieces.flatMap((piece, position) => {
    const shingles = toShingles(piece.text);
    const shared = chapters.map(() => 0);
    for (const shingle of shingles)
      for (const index of holders.get(shingle) ?? []) shared[index] = (shared[index] ?? 0) + 1;
    return chapters.flatMap((chapter, index) => {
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

function take(chapter: Chapter, incoming: Prose): Change {
  const { record, draft } = chapter;
  const base = record.imported ? chapter.prose(record.imported) : undefined;
  if (incoming.version === NO_TEXT || (base && isAlike(base, incoming))) return "unchanged";
  if (isAlike(draft, incoming)) {
    chapter.keepDraft();
    record.imported = draft.version;
    return "unchanged";
  }
  record.imported = incoming.version;
  if (chapter.plan.locked || (chapter.hasText && !(base && isAlike(base, draft)))) {
    chapter.keepDraft();
    chapter.keep(incoming, { by: "import", beside: true });
    return "conflict";
  }
  chapter.replaceDraft(incoming, { by: "import" });
  chapter.approve("imported");
  return "updated";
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
  missing: Chapter[];
  /** The file's new text of chapters that have been removed or merged here. */
  setAside: string[];
}

/** Takes over what has changed in a manuscript since it was last read. What was done to the book meanwhile stays. */
export function applyManuscript(book: Book, pieces: Piece[]): Applied {
  const removed = book.removedChapters().filter(({ record }) => record.imported);
  const matched = book.chapters.length > 0 ? match([...book.chapters, ...removed], pieces) : new Map<Piece, Chapter>();
  if (matched.size === 0 && book.chapters.some(({ hasText }) => hasText)) {
    throw new InputError(`No chapter of that file is like any of ${book.manifest.title}.`, {
      next: "Pass the right book, or import it without update.",
    });
  }
  const applied: Applied = { changes: new Map(), missing: [], setAside: [] };
  for (const piece of pieces) {
    const [known, prose] = [matched.get(piece), toProse(piece.text)];
    if (known && removed.includes(known)) {
      if (!isAlike(known.prose(known.record.imported ?? ""), prose))
        applied.setAside.push(book.folder.setAside(`${known.plan.id}.md`, piece.text));
      continue;
    }
    const chapter = known ?? book.newChapter({ title: "Chapter 0", numbered: piece.numbered });
    const change = take(chapter, prose);
    if (piece.title && piece.title !== chapter.record.imported_title) chapter.plan.title = piece.title;
    chapter.record.imported_title = piece.title;
    applied.changes.set(chapter, known ? change : "added");
  }
  const inFile = [...applied.changes.keys()];
  const ids = inFile.map(({ plan }) => plan.id);
  const before = book.manifest.imported_order ?? [];
  const isReordered = ids.filter((id) => before.includes(id)).join() !== before.filter((id) => ids.includes(id)).join();
  book.manifest.imported_order = ids;
  applied.missing = book.chapters.filter((chapter) => !applied.changes.has(chapter));
  book.arrange(
    isReordered || book.chapters.length === 0
      ? interleave(inFile, book.chapters)
      : interleave([...book.chapters], inFile),
  );
  return applied;
}
