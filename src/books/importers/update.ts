import { foldName } from "../../text/fold.ts";
import { wordsOf } from "../../text/words.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, type Prose, proseOf } from "../folder/chapter.ts";
import type { Piece } from "./split.ts";

const SHINGLE_WORDS = 3;
/** Of the shorter text's phrases, how many the other must share to be the same chapter. */
const MIN_LIKENESS = 0.3;
const TITLE_WEIGHT = 0.35;
const NUMBER_WEIGHT = 0.02;

export type Change = "added" | "unchanged" | "updated" | "conflict";

function shinglesOf(text: string): Set<string> {
  const words = wordsOf(text.toLowerCase());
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
    const shingles = shinglesOf(
      chapter.record.imported ? chapter.prose(chapter.record.imported).text : chapter.draft.text,
    );
    for (const shingle of shingles) holders.get(shingle)?.push(index) ?? holders.set(shingle, [index]);
    return shingles.size;
  });
  const pairs = pieces.flatMap((piece, place) => {
    const shingles = shinglesOf(piece.text);
    const shared = chapters.map(() => 0);
    for (const shingle of shingles)
      for (const index of holders.get(shingle) ?? []) shared[index] = (shared[index] ?? 0) + 1;
    return chapters.flatMap((chapter, index) => {
      const [count = 0, size = 1] = [shared[index], sizes[index]];
      const likeness = count / Math.min(size, shingles.size) + count / Math.max(size, shingles.size) / 10;
      const isSameTitle = piece.title !== undefined && foldName(piece.title) === foldName(chapter.plan.title);
      const isSamePlace = index === place && (piece.title === undefined || likeness > MIN_LIKENESS / 2);
      const score = likeness + (isSameTitle ? TITLE_WEIGHT : 0) + (isSamePlace ? NUMBER_WEIGHT : 0);
      return score >= MIN_LIKENESS || isSamePlace ? { piece, chapter, score } : [];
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
  if (chapter.hasText && !(base && isAlike(base, draft))) {
    chapter.keepDraft();
    chapter.keep(incoming, { by: "import", beside: true });
    return "conflict";
  }
  chapter.replaceDraft(incoming, { by: "import" });
  chapter.approve("imported");
  return "updated";
}

/** Brings a book up to date with a manuscript. Chapters that the manuscript lacks stay, after the one they followed. */
export function applyManuscript(book: Book, pieces: Piece[]): { changes: Map<Chapter, Change>; missing: Chapter[] } {
  const matched = book.chapters.length > 0 ? match(book.chapters, pieces) : new Map<Piece, Chapter>();
  const changes = new Map<Chapter, Change>();
  for (const piece of pieces) {
    const known = matched.get(piece);
    const chapter = known ?? book.newChapter({ title: piece.title ?? "Chapter 0", numbered: piece.numbered });
    const change = take(chapter, proseOf(piece.text));
    chapter.plan.title = piece.title ?? chapter.plan.title;
    changes.set(chapter, known ? change : "added");
  }
  const chapters = [...changes.keys()];
  const missing = book.chapters.filter((chapter) => !changes.has(chapter));
  for (const chapter of missing)
    chapters.splice(chapters.findIndex((other) => other === book.chapters[chapter.place.index - 1]) + 1, 0, chapter);
  book.arrange(chapters);
  return { changes, missing };
}
