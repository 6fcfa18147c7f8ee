import { html } from "hono/html";
import { countAppearances } from "../../../app/people/bible.ts";
import { ENTRY_KINDS } from "../../../features/books/folder/formats.ts";
import { findMentionsTool } from "../../../features/books/tools/bible.ts";
import type { Page } from "../ui/document.ts";
import { filters, input } from "../ui/forms.ts";
import {
  type Content,
  capitalise,
  card,
  cards,
  choices,
  count,
  figures,
  type Html,
  link,
  meta,
  more,
  quiet,
  scrolling,
  text,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { chapterName, chapterUrl, frameBook, linkPlace, openBook, placeUrl } from "./frame.ts";

const LEVELS = 3;

const renderLookup = (book: string, name?: string): Html =>
  filters("/mentions", { book }, "Find", input("Mentions of", "name", name, { isRequired: true }));

export async function castPage(visit: Visit): Promise<Page> {
  const { kind = "character", cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const page = await countAppearances(visit.context, { book, kind, cursor });
  const { chapters, rows } = page;
  const most = rows.flatMap(({ cells }) => cells).reduce((highest, cell) => Math.max(highest, cell.count), 1);
  const renderCell = (name: string, chapter: number | string, cell: { count: number; line: number }): Html => {
    if (cell.count === 0) return html`<td></td>`;
    // By the root, so that a minor character does not vanish beside the hero.
    const level = Math.ceil(LEVELS * Math.sqrt(cell.count / most));
    return html`<td class="level-${level}"><a href="${placeUrl(book, { chapter, line: cell.line })}" title="${name} in ${chapterName(chapter)}">${cell.count}</a></td>`;
  };
  const head = chapters.map((chapter) => html`<th scope="col">${link(chapterUrl(book, chapter), chapter)}</th>`);
  const body = rows.map(
    ({ name, cells }) =>
      html`<tr><th scope="row">${link(url("/mentions", { book, name }), html`<bdi>${name}</bdi>`)}</th>${cells.map((cell, index) => renderCell(name, chapters[index] ?? "", cell))}</tr>`,
  );
  const kinds = ENTRY_KINDS.map((each) => ({
    label: `${capitalise(each)}s`,
    address: url("/cast", { book, kind: each }),
    isCurrent: each === kind,
  }));
  const chart = html`<table class="heat"><thead><tr><th scope="col">Chapter</th>${head}</tr></thead><tbody>${body}</tbody></table>`;
  return frameBook(described, "Cast", [
    choices("Kind", "chips", kinds),
    rows.length > 0
      ? [quiet("How often each is named in each chapter."), scrolling("Appearances", chart)]
      : quiet("The bible has none yet."),
    more("/cast", { book, kind }, page),
    renderLookup(book),
  ]);
}

export async function mentionsPage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const page = await visit.call(findMentionsTool, { book, name: visit.query.name, cursor: visit.query.cursor });
  const { name, first, last, not_counted, earlier_books = [] } = page;
  const earlier: Content = earlier_books.map((each) =>
    quiet(link(url("/mentions", { book: each.book, name }), `${count(each.total, "mention")} in ${each.book}`)),
  );
  return frameBook(described, "Cast", [
    renderLookup(book, name),
    first &&
      last &&
      figures([
        [page.total.toLocaleString("en"), "Mentions"],
        [linkPlace(book, first), "First"],
        [linkPlace(book, last), "Last"],
      ]),
    not_counted && quiet(`Not counted, since they may be someone else: ${not_counted.join(", ")}.`),
    earlier,
    cards(
      page.mentions.map((mention) => card(text(mention.text), meta(linkPlace(book, mention)))),
      "This book does not have that name.",
    ),
    more("/mentions", { book, name }, page),
  ]);
}
