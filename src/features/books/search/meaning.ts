import { ThroughlineError } from "../../../lib/errors.ts";
import type { Book } from "../folder/book.ts";
import type { Library } from "../library.ts";
import { buildIndex, type Source } from "./passages.ts";

export const listPassages = (sources: Source[]): string[] =>
  sources.flatMap(({ prose }) => buildIndex(prose).passages.map(({ text }) => text));

/** The present text of the earlier books of its series, and of its own first `count` chapters. */
export const listDrafts = (book: Book, count?: number): Source[] => [
  ...book.earlier.flatMap((from) => from.chapters.map((chapter) => ({ from, chapter, prose: chapter.draft }))),
  ...book.chapters.slice(0, count).map((chapter) => ({ chapter, prose: chapter.draft })),
];

export const listDraftPassages = (book: Book): string[] => listPassages(listDrafts(book));

/** Of every book that the library knows. One that cannot be read cannot be searched either, and is passed over. */
export async function listAllPassages(library: Library): Promise<string[]> {
  const books: string[][] = [];
  for (const path of library.paths()) {
    try {
      books.push(await library.read(path, listDraftPassages));
    } catch (error) {
      if (!(error instanceof ThroughlineError)) throw error;
    }
  }
  return books.flat();
}
