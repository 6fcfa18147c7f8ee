import { html } from "hono/html";
import { diffChapterTool, getChapter } from "../../../features/books/tools/chapters.ts";
import { findQuotation, type Span } from "../../../lib/text/quotation.ts";
import { readPages, type Visit } from "../visit.ts";
import { bookUrl, chapterName, chapterUrl, readContinuity, spoken } from "./books.ts";
import { card, cards, count, day, type Html, link, meta, type Page, quiet, section, tag, text, url } from "./parts.ts";

interface Remark {
  by: string;
  quote: string | undefined;
  says: string;
  span: Span | undefined;
}

const remarkCard = ({ by, says, quote, span }: Remark): Html =>
  card(text(says), meta(tag(spoken(by), true), !span && quote && `“${quote}”`));

const emphasised = (prose: string): (Html | string)[] =>
  prose
    .split(/(?<![\w*\\])\*([^\s*][^*\n]{0,500})\*(?![\w*])/)
    .map((part, index) => (index % 2 ? html`<em>${part}</em>` : part));

/** One paragraph with its quotations marked, and beside it the remarks that begin in it. */
function renderPassage(prose: string, { start, end }: Span, remarks: Remark[]): Html {
  const spans = remarks.flatMap(({ span }) => (span && span.start < end && span.end > start ? span : []));
  const edges = spans.flatMap((span) => [span.start, span.end]).filter((at) => at > start && at < end);
  const cuts = [...new Set([start, ...edges])].sort((a, b) => a - b);
  const pieces = cuts.map((from, index) => {
    const piece = emphasised(prose.slice(from, cuts[index + 1] ?? end));
    return spans.some((span) => span.start <= from && from < span.end) ? html`<mark>${piece}</mark>` : piece;
  });
  const beside = remarks.filter(({ span }) => span && span.start >= start && span.start < end);
  return html`<div class="passage"><p class="prose" dir="auto">${pieces}</p>${cards(beside.map(remarkCard))}</div>`;
}

export async function chapterPage(visit: Visit): Promise<Page> {
  const { book, chapter, version } = visit.query;
  const pages = await readPages(visit, getChapter, { book, chapter, version });
  const [{ reviews = [], versions = [], ...shown }] = pages;
  const prose = pages.map((page) => page.text).join("");
  const lastOfEach = new Map(
    reviews.filter((review) => review.version === shown.version).map((review) => [review.reviewer, review.findings]),
  );
  const remarks = [
    ...[...lastOfEach].flatMap(([by, findings]) =>
      findings.map(({ quote, problem, fix }) => ({ by, quote, says: fix ? `${problem}\n→ ${fix}` : problem })),
    ),
    ...(version ? [] : await readContinuity(visit, book, chapter)).map(({ kind, quote, message }) => ({
      by: kind,
      quote,
      says: message,
    })),
  ].map((remark) => ({ ...remark, span: remark.quote ? findQuotation(prose, remark.quote) : undefined }));
  const paragraphs = Array.from(prose.matchAll(/\S.*(?:\n[ \t]*\S.*)*/g), ({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
  }));
  const history = versions
    .toReversed()
    .map(({ number, at, approved }) =>
      card(
        meta(
          link(chapterUrl(book, shown.chapter, number), `Version ${number}`),
          day(at),
          tag(approved && "approved"),
          number > 1 && link(url("/changes", { book, chapter, from: number - 1, to: number }), "Changes"),
        ),
      ),
    );
  const body = html`${meta(link(bookUrl(book), book ?? "The book"), chapterName(shown.chapter), tag(version ? `version ${version}` : spoken(shown.stage)), count(shown.words, "word"))}
    ${section("On the whole", cards(remarks.filter(({ span }) => !span).map(remarkCard)))}
    ${section("Text", paragraphs.length > 0 ? paragraphs.map((span) => renderPassage(prose, span, remarks)) : quiet("It is not written yet."))}
    ${section("Versions", cards(history))}`;
  return { title: shown.title || chapterName(shown.chapter), body };
}

export async function changesPage(visit: Visit): Promise<Page> {
  const { book, chapter = "", from, to } = visit.query;
  const pages = await readPages(visit, diffChapterTool, { book, chapter, from, to });
  const parts = pages
    .map(({ diff }) => diff)
    .join("")
    .split(/(\[-.*?-\]|\{\+.*?\+\})/s)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      return part.startsWith("[") ? html`<del>${part.slice(2, -2)}</del>` : html`<ins>${part.slice(2, -2)}</ins>`;
    });
  const body = html`${meta(link(chapterUrl(book, chapter), "Back to the chapter"), `${count(pages[0].changed_words ?? 0, "word")} changed`)}
    ${section("Changes", html`<p class="prose" dir="auto">${parts}</p>`)}`;
  return { title: from && to ? `Version ${from} to ${to}` : "The latest changes", body };
}
