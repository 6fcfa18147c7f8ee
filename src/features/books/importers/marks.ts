import { keepLetters } from "../../../lib/text/quotation.ts";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { align, foldQuotes, hasCurledQuotes, isIntact, overlaps, shiftSpan, sliceSpan } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, readKeptText, toProse } from "../folder/chapter.ts";
import type { Suggestion } from "../folder/formats.ts";
import type { TrackedChanges } from "../results/library.ts";
import { createAnchor, locate, type Place, pin } from "../revision/anchors.ts";
import { placeSuggestions } from "../revision/suggestions.ts";
import { readBase } from "./ancestor.ts";
import type { EditorsMark } from "./blocks.ts";
import type { Piece } from "./split.ts";

import type { Applied } from "./update.ts";

const CONTEXT_CHARS = 40;

/** The same in a later round of the same file, whatever has changed elsewhere in the chapter. */
function identifyMarks(marks: EditorsMark[], pieces: Piece[], { arrivals }: Applied): string[] {
  const counts = new Map<string, number>();
  return marks.map(({ piece, start, end, after, comment, author }) => {
    const text = pieces[piece]?.text ?? "";
    const [lead, tail] = [text.slice(Math.max(0, start - CONTEXT_CHARS), start), text.slice(end, end + CONTEXT_CHARS)];
    const around = [lead.replace(/^.*\n/s, ""), text.slice(start, end), tail.replace(/\n.*/s, "")].map(keepLetters);
    const id = derivedId(arrivals[piece]?.chapters[0]?.plan.id, author, around, after && foldQuotes(after), comment);
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return shortId(derivedId(id, counts.get(id)));
  });
}

/** Where the words beside a mark have changed, it is known by what it says and by its place. */
function isSameMark(book: Book, old: Suggestion, mark: EditorsMark, text: string): boolean {
  const describe = (...parts: (string | undefined)[]): string =>
    parts.map((part) => foldQuotes(part ?? "").trim()).join("\n");
  const now = describe(mark.author, mark.comment, mark.after, sliceSpan(text, mark));
  if (describe(old.author, old.comment, old.after, old.before) !== now) return false;
  const { start, end } = shiftSpan(align(readKeptText(book.folder, old.version) ?? "", text), old);
  return start <= mark.end && mark.start <= end;
}

/** Starts from the exported text, which shows whether the words have been moved to another chapter since. */
function locateSinceExport(
  book: Book,
  { ancestor: { exported }, arrivals }: Applied,
  mark: EditorsMark,
  text: string,
): Place | undefined {
  for (const chapter of arrivals[mark.piece]?.chapters ?? []) {
    const sent = exported && readBase({ exported }, [chapter]);
    const hunks = sent ? align(text, sent.text, `${toProse(text).version} ${sent.version}`) : [];
    if (!sent || !isIntact(hunks, mark)) continue;
    const anchor = createAnchor(book, { chapter, ...shiftSpan(hunks, mark) }, sent);
    const place = locate(book, { ...anchor, at: exported.at, after: mark.after });
    if (place) return place;
  }
  return undefined;
}

export interface TakenMarks {
  changes: number;
  comments: number;
  /** How many of the comments stand for a tracked chapter heading. */
  headings: number;
  /** They are in a chapter that the book no longer has. */
  homeless: EditorsMark[];
}

/** Makes suggestions of a file's tracked changes and comments, except those that the book has had before. */
export function takeMarks(book: Book, marks: EditorsMark[], pieces: Piece[], applied: Applied): TakenMarks {
  const taken: TakenMarks = { changes: 0, comments: 0, headings: 0, homeless: [] };
  const known = new Set(book.suggestions.map(({ fingerprint }) => fingerprint));
  const comments =
    marks.length > 0 ? placeSuggestions(book).filter(({ suggestion }) => suggestion.after === undefined) : [];
  const fingerprints = identifyMarks(marks, pieces, applied);
  const inFile = new Set(fingerprints);
  const unmatched = book.suggestions.filter(({ fingerprint }) => fingerprint && !inFile.has(fingerprint));
  for (const [index, mark] of marks.entries()) {
    const { piece, start, end, after, author, comment } = mark;
    const [fingerprint, text, chapters] = [
      fingerprints[index],
      pieces[piece]?.text ?? "",
      applied.arrivals[piece]?.chapters ?? [],
    ];
    const [home] = chapters;
    if (!home) taken.homeless.push(mark);
    if (!home || known.has(fingerprint)) continue;
    const same = unmatched.findIndex(
      (old) => chapters.some(({ plan }) => plan.id === old.chapter_id) && isSameMark(book, old, mark, text),
    );
    if (same >= 0) {
      for (const old of unmatched.splice(same, 1)) old.fingerprint = fingerprint;
      continue;
    }
    const anchor = createAnchor(book, { chapter: home, start, end }, toProse(text));
    const place = locate(book, { ...anchor, after }) ?? locateSinceExport(book, applied, mark, text);
    const chapter: Chapter | undefined = place?.chapter ?? book.byId(home.plan.id);
    if (!chapter) taken.homeless.push(mark);
    // One of our own exports has carried it into this file.
    const isReturning = comments.some(
      (old) =>
        old.chapter === chapter &&
        old.suggestion.author === author &&
        old.suggestion.comment === comment &&
        (!old.place || !place || old.place.start === old.place.end || overlaps(old.place, place)),
    );
    if (!chapter || isReturning) continue;
    const move = mark.move && fingerprints[marks.findIndex((other) => other.move === mark.move)];
    // The curled quotation marks are the export's, and not the book's.
    const isTypeset = hasCurledQuotes(text) && !hasCurledQuotes(chapter.draft.text);
    book.suggestions.push({
      ...anchor,
      ...(place && pin(book, place)),
      after: after && isTypeset ? foldQuotes(after) : after,
      author,
      comment,
      status: "open",
      move,
      fingerprint,
    });
    taken[after === undefined ? "comments" : "changes"]++;
    if (mark.isHeading) taken.headings++;
  }
  return taken;
}

export function countChanges(authors: string[], as: TrackedChanges["as"]): TrackedChanges | undefined {
  const by = [...new Set(authors)]
    .slice(0, 50)
    .map((author) => ({ author, changes: authors.filter((name) => name === author).length }));
  return authors.length > 0 ? { as, changes: authors.length, by } : undefined;
}
