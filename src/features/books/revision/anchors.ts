import type { Span } from "../../../lib/text/quotation.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import { align, type Hunk, isIntact, shiftSpan, sliceSpan } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, keepText, type Prose, readKeptText } from "../folder/chapter.ts";
import type { Anchor } from "../folder/formats.ts";

/** A stretch this long is itself wherever it stands. A shorter one needs the words on one side of it too. */
const DISTINCT_CHARS = 24;
const NEIGHBOUR_CHARS = 10;
const CONTEXT_CHARS = 40;

/** A stretch of a chapter's present text. */
export interface Place extends Span {
  chapter: Chapter;
}

export const readPlace = (place: Place): string => sliceSpan(place.chapter.draft.text, place);

type Position = Pick<Anchor, "chapter_id" | "version" | "start" | "end" | "before">;

/** `prose` is the text that the span is in, if that is not the chapter's draft. */
export function pin({ folder }: Book, place: Place, prose: Prose = place.chapter.draft): Position {
  keepText(folder, prose);
  // Blank space does not count towards a version, so the kept text may differ in that.
  const span = shiftSpan(align(prose.text, readKeptText(folder, prose.version) ?? ""), place);
  return { chapter_id: place.chapter.plan.id, version: prose.version, ...span, before: sliceSpan(prose.text, place) };
}

export const createAnchor = (book: Book, place: Place, prose?: Prose): Anchor => ({
  id: shortId(randomId()),
  ...pin(book, place, prose),
  at: new Date().toISOString(),
});

/** A "the" that is left standing in a rewritten sentence is not the same word. */
function survives(hunks: Hunk[], { start, end }: Span, length: number): boolean {
  if (!isIntact(hunks, { start, end })) return false;
  if (end - start >= Math.min(DISTINCT_CHARS, length - 1)) return true;
  const hasLeft = start > 0 && isIntact(hunks, { start: start - NEIGHBOUR_CHARS, end });
  return hasLeft || (end < length && isIntact(hunks, { start, end: end + NEIGHBOUR_CHARS }));
}

/** Looks for the stretch with the words around it, wherever it was not already when it was marked. */
function findMoved(book: Book, { start, end, at, chapter_id }: Anchor, base: string): Place | undefined {
  const lead = base.slice(Math.max(0, start - CONTEXT_CHARS), start).replace(/^.*\n/s, "");
  const context = lead + base.slice(start, end) + base.slice(end, end + CONTEXT_CHARS).replace(/\n.*/s, "");
  const isOnceIn = (text: string): boolean =>
    text.includes(context) && text.indexOf(context) === text.lastIndexOf(context);
  if (!context.trim() || !isOnceIn(base)) return undefined;
  const hadIt = (chapter: Chapter): boolean => {
    const then = chapter.record.versions.findLast((version) => !version.beside && version.at <= at);
    return then !== undefined && chapter.plan.id !== chapter_id && chapter.prose(then.version).text.includes(context);
  };
  const [chapter, rival] = book.chapters.filter((chapter) => isOnceIn(chapter.draft.text) && !hadIt(chapter));
  if (!chapter || rival) return undefined;
  const index = chapter.draft.text.indexOf(context) + lead.length;
  return { chapter, start: index, end: index + end - start };
}

/** Where an anchor's words are now, if they still stand. A comment or a kept passage follows them through edits. */
export function locate(book: Book, anchor: Anchor): Place | undefined {
  const base = readKeptText(book.folder, anchor.version);
  if (base === undefined) return undefined;
  const chapter = book.byId(anchor.chapter_id);
  if (!chapter) return findMoved(book, anchor, base);
  const hunks = align(base, chapter.draft.text, `${anchor.version} ${chapter.draft.version}`);
  const shifted = { chapter, ...shiftSpan(hunks, anchor) };
  if (hunks.length === 0 || survives(hunks, anchor, base.length)) return shifted;
  const measureLoss = (sum: number, { from }: Hunk): number =>
    sum + Math.max(0, Math.min(from.end, anchor.end) - Math.max(from.start, anchor.start));
  const isMostlyThere = anchor.after === undefined && hunks.reduce(measureLoss, 0) < (anchor.end - anchor.start) / 2;
  return findMoved(book, anchor, base) ?? (isMostlyThere ? shifted : undefined);
}

export interface Mark {
  anchor: Anchor;
  place: Place;
}

/** The open suggestions and the kept passages, where they now are. */
export function locateMarks(book: Book): Mark[] {
  const anchors: Anchor[] = [...book.suggestions.filter(({ status }) => status === "open"), ...book.keptPassages];
  return anchors.flatMap((anchor) => {
    const place = locate(book, anchor);
    return place ? { anchor, place } : [];
  });
}

/** After a change that we made ourselves, and so know exactly. */
export function moveMark(book: Book, { anchor }: Mark, to: Place): void {
  Object.assign(anchor, pin(book, to));
}
