import { html } from "hono/html";
import { readLengths } from "../../../app/people/manuscript.ts";
import type { ChapterRow } from "../../../features/books/results/shared.ts";
import { getBible } from "../../../features/books/tools/bible.ts";
import { getPipelineStatus } from "../../../features/books/tools/pipeline.ts";
import type { Page } from "../ui/document.ts";
import {
  type Content,
  cards,
  choices,
  columns,
  count,
  figures,
  link,
  moment,
  more,
  notice,
  section,
  spoken,
  table,
  tag,
  takePage,
  url,
} from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { toPlainWords } from "../wording.ts";
import { factCard } from "./facts.ts";
import { chapterName, chapterUrl, frameBook, openBook, stageTag } from "./frame.ts";

const PAGE_CHAPTERS = 100;
const SHOWN_FACTS = 4;
const CHART_STEPS = 300;
const HEADROOM = 1.15;

function renderGrowth(lengths: { at: string; words: number }[]): Content {
  const [first, last] = [lengths[0], lengths.at(-1)];
  if (!first || !last || first === last) return undefined;
  const most = lengths.reduce((longest, { words }) => Math.max(longest, words), 1);
  const [start, span] = [Date.parse(first.at), Math.max(1, Date.parse(last.at) - Date.parse(first.at))];
  // The last length in each column of the chart.
  const steps = [
    ...new Map(lengths.map(({ at, words }) => [Math.round((CHART_STEPS * (Date.parse(at) - start)) / span), words])),
  ];
  const toY = (words: number): string => (100 - (100 * words) / (most * HEADROOM)).toFixed(1);
  const points = steps
    .map(([x, words], index) => `${x},${toY(steps[index - 1]?.[1] ?? 0)} ${x},${toY(words)}`)
    .join(" ");
  return html`<svg class="chart" role="img" aria-label="The book has grown to ${count(last.words, "word")}.">
      <line x2="100%" y1="${toY(most)}%" y2="${toY(most)}%"/><text y="9%">${count(most, "word")}</text>
      <svg viewBox="0 0 ${CHART_STEPS} 100" preserveAspectRatio="none"><path d="M${points} V100 Z"/><polyline points="${points}"/></svg>
    </svg><div class="meta ends">${moment(first.at)}<span>now</span></div>`;
}

function renderRow(book: string, row: ChapterRow): Content[] {
  const { chapter, title, stage, words, target_words: target, open_findings, open_suggestions } = row;
  const waiting = [
    open_findings && count(open_findings, "finding"),
    open_suggestions && count(open_suggestions, "suggestion"),
    row.locked && "locked",
  ];
  return [
    typeof chapter === "number" ? chapter : "",
    link(chapterUrl(book, chapter), html`<bdi>${title || chapterName(chapter)}</bdi>`),
    [stageTag(stage), waiting.map((label) => (label ? [" ", tag(label)] : ""))],
    [
      target ? html`<progress value="${words}" max="${target}" aria-label="Words against the target"></progress>` : "",
      words.toLocaleString("en") + (target ? ` of ${target.toLocaleString("en")}` : ""),
    ],
  ];
}

export async function bookPage(visit: Visit): Promise<Page> {
  const { stage, cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const status = await readPages(visit, getPipelineStatus, { book });
  const rows = status.flatMap(({ chapters }) => chapters);
  const select = (wanted: string | undefined): ChapterRow[] => rows.filter((row) => !wanted || row.stage === wanted);
  const stages = [undefined, ...new Set(rows.map((row) => row.stage))].map((each) => ({
    label: `${each ? spoken(each) : "all"} · ${select(each).length}`,
    address: url("/book", { book, stage: each }),
    isCurrent: each === stage,
  }));
  const page = takePage(select(stage), cursor, PAGE_CHAPTERS);
  const sum = (field: "open_findings" | "open_suggestions"): number =>
    rows.reduce((total, row) => total + (row[field] ?? 0), 0);
  const { facts } = await visit.call(getBible, { book, section: "facts" });
  const shownFacts = facts.slice(0, SHOWN_FACTS).map((fact) => factCard(book, fact));
  const [{ words, warning }] = status;
  const chapters = [
    choices("Stage", "chips", stages),
    table(
      "Chapters",
      ["No.", "Title", "Stage", "Words"],
      page.items.map((row) => renderRow(book, row)),
    ),
    more("/book", { book, stage }, page),
  ];
  return frameBook(described, "Overview", [
    warning && notice(toPlainWords(warning)),
    figures([
      [words.toLocaleString("en"), "Words"],
      [`${select("approved").length} of ${rows.length}`, "Chapters approved"],
      [link(url("/suggestions", { book }), sum("open_suggestions")), "Open suggestions"],
      [sum("open_findings"), "Reviewers' findings"],
    ]),
    columns(section("Chapters", rows.length > 0 ? chapters : cards([], "No chapter is planned yet.")), [
      section("Words over time", renderGrowth(await readLengths(visit.context, { book }))),
      section("Facts", facts.length > 0 && [cards(shownFacts), link(url("/facts", { book }), "All facts")]),
    ]),
  ]);
}
