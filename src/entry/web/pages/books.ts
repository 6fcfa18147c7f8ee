import { html } from "hono/html";
import {
  card,
  cards,
  count,
  link,
  meta,
  type Page,
  readPages,
  section,
  table,
  tag,
  text,
  url,
  type Visit,
  wholeList,
} from "./parts.ts";

interface Listed {
  book: string;
  title?: string;
  chapters?: number;
  words?: number;
  error?: string;
}

interface Row {
  chapter: number | string;
  title: string;
  stage: string;
  words: number;
  target_words?: number;
  open_findings?: number;
}

interface Fact {
  fact: string;
  chapter: number | string;
  quote?: string;
  about?: string[];
  secret?: boolean;
  status?: string;
}

export interface Finding {
  kind: string;
  chapter: number | string;
  quote?: string;
  message: string;
}

export const bookUrl = (book: string | undefined): string => url("/book", { book });
export const chapterUrl = (book: string | undefined, chapter: number | string, version?: number): string =>
  url("/chapter", { book, chapter, version });
export const chapterName = (chapter: number | string): string =>
  typeof chapter === "number" ? `Chapter ${chapter}` : chapter;
export const spoken = (name: string): string => name.replaceAll("_", " ");

export const listBooks = (visit: Visit): Promise<Listed[]> => wholeList(visit, "list_books", "books");
export const readContinuity = (visit: Visit, book: string | undefined, chapter?: string): Promise<Finding[]> =>
  wholeList(visit, "check_continuity", "findings", { book, chapter });

export async function booksPage(visit: Visit): Promise<Page> {
  const items = (await listBooks(visit)).map(({ book, title = book, chapters = 0, words = 0, error }) =>
    card(link(bookUrl(book), title), meta(error ?? `${count(chapters, "chapter")}, ${count(words, "word")}`)),
  );
  return {
    title: "Books",
    body: html`${cards(items, "No book yet. Ask your agent to create one, or to import a manuscript.")}`,
  };
}

export async function bookPage(visit: Visit): Promise<Page> {
  const { book } = visit.query;
  const status = await readPages<{ title: string; words: number; chapters: Row[] }>(visit, "get_pipeline_status", {
    book,
  });
  const bible = await wholeList<Fact>(visit, "get_bible", "facts", { book, section: "facts" });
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
  const facts = bible.map(({ fact, chapter, quote, about = [], secret, status }) =>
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
