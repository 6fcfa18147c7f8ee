import { InputError } from "../../../lib/errors.ts";
import { lineAt, type Span } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { escapeRegExp } from "../../../lib/text/words.ts";
import { overlaps } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter, Prose } from "../folder/chapter.ts";
import type { KeptPassages } from "../results/revision.ts";
import { createAnchor, locate, type Mark, pin, readPlace } from "./anchors.ts";
import { findPassage } from "./passage.ts";

const SHOWN_TOKENS = 60;
const MAX_SHOWN = 50;
const MAX_PATTERN_CHARS = 5000;

/** Those of a chapter or of a stretch of it, in order. They follow the author's own edits. */
export function listKept(book: Book, chapter: Chapter, within?: Span): Mark[] {
  return book.keptPassages
    .flatMap((anchor) => {
      const place = locate(book, anchor);
      return place?.chapter === chapter && (!within || overlaps(place, within)) ? { anchor, place } : [];
    })
    .sort((a, b) => a.place.start - b.place.start);
}

/** A draft that was cut off has not reached them all, so they are read from the `whole` text that it is revising. */
export function readKept(book: Book, chapter: Chapter, whole: Prose = chapter.draft): string[] {
  if (whole.version === chapter.draft.version) return listKept(book, chapter).map(({ place }) => readPlace(place));
  const own = book.keptPassages.filter(({ chapter_id }) => chapter_id === chapter.plan.id);
  return own.map(({ before }) => before).filter((words) => whole.text.includes(words));
}

/** In a rewritten chapter, all around them may have changed. */
export function repinKept(book: Book, chapter: Chapter, kept: string[]): void {
  const own = book.keptPassages.filter(({ chapter_id }) => chapter_id === chapter.plan.id);
  for (const words of kept) {
    const start = chapter.draft.text.indexOf(words);
    const anchor = own.find(({ before }) => before === words);
    if (anchor && !locate(book, anchor))
      Object.assign(anchor, pin(book, { chapter, start, end: start + words.length }));
  }
}

export const showKept = (book: Book, chapter: Chapter): KeptPassages["kept"] =>
  listKept(book, chapter)
    .slice(0, MAX_SHOWN)
    .map(({ place }) => ({
      line: lineAt(chapter.draft.text, place.start),
      text: shorten(readPlace(place), SHOWN_TOKENS),
    }));

export function keepPassage(book: Book, chapter: Chapter, where: string | Span, isRelease: boolean): KeptPassages {
  const span = typeof where === "string" ? findPassage(chapter, where) : where;
  const touched = listKept(book, chapter, span);
  if (isRelease && touched.length === 0) throw new InputError(`That passage of ${chapter.name} is not kept.`);
  for (const { anchor } of touched) book.keptPassages.splice(book.keptPassages.indexOf(anchor), 1);
  if (!isRelease) {
    const spans = [span, ...touched.map(({ place }) => place)];
    const [start, end] = [Math.min(...spans.map(({ start }) => start)), Math.max(...spans.map(({ end }) => end))];
    chapter.keepDraft();
    book.keptPassages.push(createAnchor(book, { chapter, start, end }));
  }
  return { chapter: chapter.label, released: isRelease || undefined, kept: showKept(book, chapter) };
}

/** A model that only rewraps a kept passage, or changes its quotation marks, has the author's put back. */
export function honourKept(text: string, kept: string[]): { text: string; broken: string[] } {
  let mended = text;
  const broken = kept.filter((words) => {
    if (mended.includes(words)) return false;
    if (words.length > MAX_PATTERN_CHARS) return true;
    const loose = escapeRegExp(words).replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]').replace(/\s+/g, "\\s+");
    mended = mended.replace(new RegExp(loose), () => words);
    return !mended.includes(words);
  });
  return { text: mended, broken: broken.map((words) => `"${shorten(words, SHOWN_TOKENS)}"`) };
}
