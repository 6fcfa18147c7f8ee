import type { ListedBook } from "../../../features/books/results/library.ts";
import { listBooks } from "../../../features/books/tools/library.ts";
import type { Page } from "../ui/document.ts";
import { card, cards, count, link, meta, more, takePage } from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { toPlainWords } from "../wording.ts";
import { bookUrl } from "./frame.ts";

export const readBooks = async (visit: Visit): Promise<ListedBook[]> =>
  (await readPages(visit, listBooks, {})).flatMap(({ books }) => books);

export async function booksPage(visit: Visit): Promise<Page> {
  const page = takePage(await readBooks(visit), visit.query.cursor);
  const items = page.items.map(({ book, title = book, chapters = 0, words = 0, error }) =>
    card(
      link(bookUrl(book), title),
      meta(error ? toPlainWords(error) : `${count(chapters, "chapter")}, ${count(words, "word")}`),
    ),
  );
  return {
    title: "Books",
    body: [
      cards(items, "No book yet. Ask your agent to create one, or to import a manuscript."),
      more("/books", {}, page),
    ],
  };
}
