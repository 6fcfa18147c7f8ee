import { InputError } from "../../../lib/errors.ts";
import { align, shiftSpan } from "../chapters/alignment.ts";
import { type Book, numberChapters } from "../folder/book.ts";
import { NO_TEXT, readKeptText } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import { findSnapshot, listSnapshots } from "../revision/snapshots.ts";
import { placeSuggestions } from "../revision/suggestions.ts";
import { type Edition, type MarginComment, type PrintedChapter, printChapter } from "./edition.ts";
import { findExport, listExports } from "./records.ts";

function readVersion(book: Book, version: string): string {
  const text = readKeptText(book.folder, version);
  if (text !== undefined) return text;
  throw new InputError(`Version ${version} of a chapter is missing from the book's history folder.`);
}

function printEarlier(book: Book, since: string, edition: Edition, includesDrafts: boolean): PrintedChapter[] {
  const snapshot = findSnapshot(book, since);
  if (snapshot) {
    const numberings = numberChapters(snapshot.chapters.map(({ plan }) => plan));
    return snapshot.chapters.flatMap(({ plan, version, approved }, index) => {
      const text = readVersion(book, (includesDrafts ? undefined : approved) ?? version);
      return version === NO_TEXT ? [] : printChapter({ plan, label: numberings[index]?.label ?? "", text }, edition);
    });
  }
  const exports = listExports(book);
  const latest = exports.find(({ format }) => format === "docx") ?? exports[0];
  const record = /^(?:last|latest|previous)$/i.test(since) ? latest : findExport(book, since.toLowerCase());
  if (record)
    return record.chapters.map(({ id, version, title, heading }) => ({
      ...printChapter(
        { plan: { id, title, numbered: false }, label: title, text: readVersion(book, version) },
        edition,
      ),
      heading,
    }));
  const known = [
    ...exports.slice(0, 5).map(({ id, at }) => `${id} (${at.slice(0, 10)})`),
    ...listSnapshots(book)
      .slice(0, 5)
      .map(({ name }) => name),
  ];
  throw new InputError(`There is no export or snapshot "${since}".`, {
    next: known.length > 0 ? `The latest are: ${known.join(", ")}.` : "Export without changes_since first.",
  });
}

/** One whose words are gone stands where they were. */
function listComments(book: Book, { chapters }: Edition): MarginComment[] {
  return placeSuggestions(book).flatMap(({ suggestion, chapter, place }) => {
    const { after, comment, author, at, version } = suggestion;
    const printed = chapters.find(({ id }) => id === chapter?.plan.id);
    if (after !== undefined || !comment || !printed) return [];
    const text = place ? place.chapter.draft.text : (readKeptText(book.folder, version) ?? "");
    const hunks = align(
      text,
      printed.text,
      `${place?.chapter.draft.version ?? version} printed ${printed.id} ${hashContent(printed.text)}`,
    );
    return { ...shiftSpan(hunks, place ?? suggestion), chapterId: printed.id, author, text: comment, at };
  });
}

/** A chapter that the book still has, but that is not in this edition, has not been deleted. */
export function prepareReview(
  book: Book,
  edition: Edition,
  since: string,
  includesDrafts: boolean,
): NonNullable<Edition["review"]> {
  const isPrinted = (id: string): boolean => edition.chapters.some((chapter) => chapter.id === id);
  const all = printEarlier(book, since, edition, includesDrafts);
  const findNeighbour = (index: number): string =>
    (all.slice(0, index).findLast(({ id }) => book.byId(id)) ?? all.find(({ id }) => book.byId(id)))?.id ?? "";
  const earlier = all.filter(({ id }, index) => isPrinted(id) || (!book.byId(id) && isPrinted(findNeighbour(index))));
  return { earlier, comments: listComments(book, edition) };
}
