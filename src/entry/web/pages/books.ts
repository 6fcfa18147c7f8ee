import { html } from "hono/html";
import type { ContinuityFinding } from "../../../features/books/results/bible.ts";
import type { ListedBook } from "../../../features/books/results/library.ts";
import { checkContinuityTool, getBible } from "../../../features/books/tools/bible.ts";
import { listBooks } from "../../../features/books/tools/library.ts";
import { getPipelineStatus } from "../../../features/books/tools/pipeline.ts";
import { readPages, type Visit } from "../visit.ts";
import { card, cards, count, link, meta, type Page, section, table, tag, text, url } from "./parts.ts";

export const bookUrl = (book: string | undefined): string => url("/book", { book });
export const chapterUrl = (book: string | undefined, chapter: number | string, version?: number): string =>
  url("/chapter", { book, chapter, version });
export const chapterName = (chapter: number | string): string =>
  typeof chapter === "number" ? `Chapter ${chapter}` : chapter;
export const spoken = (name: string): string => name.replaceAll("_", " ");

export async function readBooks(visit: Visit): Promise<ListedBook[]> {
  return (await readPages(visit, listBooks, {})).flatMap(({ books }) => books);
}

export async function readContinuity(
  visit: Visit,
  book: string | undefined,
  chapter?: string,
): Promise<ContinuityFinding[]> {
  return (await readPages(visit, checkContinuityTool, { book, chapter })).flatMap(({ findings }) => findings);
}

export async function booksPage(visit: Visit): Promise<Page> {
  const items = (await readBooks(visit)).map(({ book, title = book, chapters = 0, words = 0, error }) =>
    card(link(bookUrl(book), title), meta(error ?? `${count(chapters, "chapter")}, ${count(words, "word")}`)),
  );
  return {
    title: "Books",
    body: html`${cards(items, "No book yet. Ask your agent to create one, or to import a manuscript.")}`,
  };
}

export async function bookPage(visit: Visit): Promise<Page> {
  const { book } = visit.query;
  const status = await readPages(visit, getPipelineStatus, { book });
  const bible = (await readPages(visit, getBible, { book, section: "facts" })).flatMap(({ facts }) => facts);
  const rows = status
    .flatMap(({ chapters }) => chapters)
    .map(({ chapter, title, stage, words, target_words: target, open_findings }) => [
      typeof chapter === "number" ? chapter : "",
      link(chapterUrl(book, chapter), title || chapterName(chapter)),
      [
        tag(spoken(stage), ["needs_revision", "edited", "partial"].includes(stage)),
        " ",
        tag(open_findings ? count(open_findings, "finding") : false),
      ],
      [
        target
          ? html`<progress value="${words}" max="${target}" aria-label="Words against the target"></progress>`
          : "",
        words.toLocaleString("en") + (target ? ` of ${target.toLocaleString("en")}` : ""),
      ],
    ]);
  const linkChapter = (chapter: number | string) => link(chapterUrl(book, chapter), chapterName(chapter));
  const facts = bible.map(({ fact, chapter, quote, about, secret, status }) =>
    card(
      text(fact),
      meta(
        linkChapter(chapter),
        ...about.map((name) => tag(name)),
        tag(secret && "secret"),
        tag(status),
        quote && `“${quote}”`,
      ),
    ),
  );
  const findings = (await readContinuity(visit, book)).map(({ kind, chapter, message }) =>
    card(text(message), meta(linkChapter(chapter), tag(spoken(kind), true))),
  );
  const body = html`${meta(count(status[0].words, "word"))}
    ${section("Chapters", table("Chapters", ["No.", "Title", "Stage", "Words"], rows))}
    ${section("Continuity", cards(findings))}
    ${section("Facts", cards(facts, "None is recorded yet."))}`;
  return { title: status[0].title, body };
}
