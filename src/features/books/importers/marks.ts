import { keepLetters } from "../../../lib/text/quotation.ts";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { foldQuotes, hasCurledQuotes, overlaps } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, toProse } from "../folder/chapter.ts";
import type { Suggestion } from "../folder/formats.ts";
import type { TrackedChanges } from "../results/library.ts";
import { createAnchor, locate, pin } from "../revision/anchors.ts";
import { placeSuggestions } from "../revision/suggestions.ts";
import type { EditorsMark } from "./blocks.ts";
import type { Piece } from "./split.ts";

const CONTEXT_CHARS = 40;

/** The same in a later round of the same file, whatever has changed elsewhere in the chapter. */
function identifyMarks(marks: EditorsMark[], pieces: Piece[], chapters: (Chapter | undefined)[]): string[] {
  const counts = new Map<string, number>();
  return marks.map(({ piece, start, end, after, comment, author }) => {
    const text = pieces[piece]?.text ?? "";
    const [lead, tail] = [text.slice(Math.max(0, start - CONTEXT_CHARS), start), text.slice(end, end + CONTEXT_CHARS)];
    const around = [lead.replace(/^.*\n/s, ""), text.slice(start, end), tail.replace(/\n.*/s, "")].map(keepLetters);
    const id = derivedId(chapters[piece]?.plan.id, author, around, after && foldQuotes(after), comment);
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return shortId(derivedId(id, counts.get(id)));
  });
}

export interface TakenMarks {
  changes: number;
  comments: number;
  /** They are in a chapter that the book no longer has. */
  homeless: EditorsMark[];
}

/** Makes suggestions of a file's tracked changes and comments, except those that the book has had before. */
export function takeMarks(
  book: Book,
  marks: EditorsMark[],
  pieces: Piece[],
  chapters: (Chapter | undefined)[],
): TakenMarks {
  const taken: TakenMarks = { changes: 0, comments: 0, homeless: [] };
  const known = new Set(book.suggestions.map(({ fingerprint }) => fingerprint));
  const comments =
    marks.length > 0 ? placeSuggestions(book).filter(({ suggestion }) => suggestion.after === undefined) : [];
  const fingerprints = identifyMarks(marks, pieces, chapters);
  for (const [index, mark] of marks.entries()) {
    const { piece, start, end, after, author, comment } = mark;
    const [chapter, fingerprint] = [chapters[piece], fingerprints[index]];
    if (!chapter) taken.homeless.push(mark);
    if (!chapter || known.has(fingerprint)) continue;
    const anchor = createAnchor(book, { chapter, start, end }, toProse(pieces[piece]?.text ?? ""));
    const place = locate(book, { ...anchor, after });
    // One of our own exports has carried it into this file.
    const isReturning = comments.some(
      (old) =>
        old.chapter === chapter &&
        old.suggestion.author === author &&
        old.suggestion.comment === comment &&
        (!old.place || !place || old.place.start === old.place.end || overlaps(old.place, place)),
    );
    if (isReturning) continue;
    const move = mark.move && fingerprints[marks.findIndex((other) => other.move === mark.move)];
    // The curled quotation marks are the export's, and not the book's.
    const isTypeset = hasCurledQuotes(pieces[piece]?.text ?? "") && !hasCurledQuotes(chapter.draft.text);
    const suggestion: Suggestion = {
      ...anchor,
      ...(place && pin(book, place)),
      after: after && isTypeset ? foldQuotes(after) : after,
      author,
      comment,
      status: "open",
      move,
      fingerprint,
    };
    book.suggestions.push(suggestion);
    taken[after === undefined ? "comments" : "changes"]++;
  }
  return taken;
}

export function countChanges(authors: string[], as: TrackedChanges["as"]): TrackedChanges | undefined {
  const by = [...new Set(authors)]
    .slice(0, 50)
    .map((author) => ({ author, changes: authors.filter((name) => name === author).length }));
  return authors.length > 0 ? { as, changes: authors.length, by } : undefined;
}
