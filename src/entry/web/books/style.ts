import { html } from "hono/html";
import { checkStyleTool } from "../../../features/books/tools/bible.ts";
import type { Page } from "../ui/document.ts";
import { filters, input } from "../ui/forms.ts";
import {
  card,
  cards,
  columns,
  figures,
  link,
  meta,
  more,
  quiet,
  quotation,
  section,
  spoken,
  table,
  tag,
  text,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { chapterName, frameBook, openBook, placeUrl } from "./frame.ts";

const toPercent = (share: number): string => `${Math.round(100 * share)}%`;

export async function stylePage(visit: Visit): Promise<Page> {
  const { chapter, cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const report = await visit.call(checkStyleTool, { book, chapter, cursor });
  const { words, sentences, dialogue_share, not_checked } = report;
  const findings = report.findings.map((finding) =>
    card(
      text(finding.message),
      quotation(finding.quote),
      meta(
        tag(spoken(finding.kind), true),
        ...[finding, ...(finding.also_at ?? [])].map((place) =>
          link(placeUrl(book, place), `${chapterName(place.chapter)}, line ${place.line}`),
        ),
      ),
    ),
  );
  const rows = (report.chapters ?? []).map((row) => [
    link(url("/style", { book, chapter: row.chapter }), chapterName(row.chapter)),
    row.mean_sentence,
    html`<progress value="${row.dialogue_share}" aria-label="Share of dialogue"></progress>${toPercent(row.dialogue_share)}`,
  ]);
  return frameBook(described, "Style", [
    filters("/style", { book }, "Show", input("Only chapter", "chapter", chapter)),
    figures([
      [words.toLocaleString("en"), "Words"],
      [sentences.mean, "Words in a sentence"],
      [sentences.longest, "In the longest"],
      [toPercent(dialogue_share), "Dialogue"],
    ]),
    not_checked && quiet(`Not checked in this language: ${not_checked.map(spoken).join(", ")}.`),
    columns(
      section("Findings", [cards(findings, "Nothing stands out."), more("/style", { book, chapter }, report)]),
      section("By chapter", rows.length > 0 && table("By chapter", ["Chapter", "Sentence", "Dialogue"], rows)),
    ),
  ]);
}
