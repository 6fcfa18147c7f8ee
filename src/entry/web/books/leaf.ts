import { html, raw } from "hono/html";
import { overlaps, sliceSpan } from "../../../features/books/chapters/alignment.ts";
import { findPlace, type Proof } from "../../../features/books/chapters/proof.ts";
import { type Paragraph, paragraphsIn } from "../../../features/books/export/paragraphs.ts";
import { findLineStart, lineAt, type Span } from "../../../lib/text/quotation.ts";
import { form, row, submit, textarea } from "../ui/forms.ts";
import { type Content, cards, type Html, link, url } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { findingCard, suggestionCard } from "./remarks.ts";
import { type Highlight, typeset } from "./typesetting.ts";

const CHARS_PER_ROW = 60;

function listHighlights({ findings, suggestions, kept }: Proof): Highlight[] {
  return [
    ...findings.flatMap(({ span }): Highlight[] => (span ? [{ ...span, look: "remark" }] : [])),
    ...suggestions.flatMap(({ span, after }): Highlight[] =>
      span ? [{ start: span.start, end: span.end, look: after === undefined ? "remark" : "deleted" }] : [],
    ),
    ...kept.map(({ start, end }): Highlight => ({ start, end, look: "kept" })),
  ];
}

function renderEditor(visit: Visit, { id, version, text, kept }: Proof, span: Span, anchor: string): Content {
  const before = sliceSpan(text, span);
  const field = textarea("This paragraph", "text", before, { rows: Math.ceil(before.length / CHARS_PER_ROW) + 2 });
  const keeping = kept.some((each) => overlaps(each, span))
    ? html`<button name="keeping" value="release">Save, and let the writer change it</button>`
    : html`<button name="keeping" value="keep">Save, and keep it word for word</button>`;
  const named = { book: visit.query.book, chapter: id, version, start: span.start, before, anchor };
  return form(
    visit,
    "/paragraph",
    named,
    field,
    row(submit("Save"), keeping, link(`${visit.address}#${anchor}`, "Cancel")),
  );
}

/** The offset that a link asks for, by a line or by a quotation. */
function findWanted({ query: { line, quote } }: Visit, text: string): number | undefined {
  if (!(Number(line) >= 1)) return findPlace(text, quote)?.start;
  return findLineStart(text, Number(line));
}

/** A chapter's text, set like a book, with each remark beside the paragraph in which it begins. */
export function renderLeaf(visit: Visit, proof: Proof, language: string | undefined): Html {
  const { book, edit } = visit.query;
  const { text, chapter } = proof;
  const paragraphs = paragraphsIn(text);
  const findParagraph = (offset: number | undefined): Paragraph | undefined =>
    offset === undefined ? undefined : (paragraphs.findLast(({ span }) => span.start <= offset) ?? paragraphs[0]);
  const highlights = listHighlights(proof);
  const wanted = findParagraph(findWanted(visit, text));
  const [findings, suggestions] = [
    proof.findings.map((finding) => ({ finding, home: findParagraph(finding.span?.start) })),
    proof.suggestions.map((suggestion) => ({
      suggestion,
      home: findParagraph(suggestion.span?.start),
      last: findParagraph(suggestion.span?.end),
    })),
  ];
  const mayEdit = visit.canWrite && proof.isDraft;

  const edited = mayEdit && edit !== undefined && findParagraph(Number(edit));

  const passages = paragraphs.map((paragraph, index) => {
    const { kind, span } = paragraph;
    const anchor = `line-${lineAt(text, span.start)}`;
    const insertions = suggestions.flatMap(({ suggestion: { span, after }, last }) =>
      last === paragraph && span && after ? { at: span.end, text: after } : [],
    );
    const style = kind === "prose" ? (paragraphs[index - 1]?.kind === "prose" ? "follows" : "") : kind;
    const prose = html`<p class="prose ${style}" dir="auto" ${language && html`lang="${language}"`} ${paragraph === wanted && raw('id="place"')}>${kind === "break" && "* * *"}${typeset(text, paragraph, highlights, insertions)}</p>`;
    const editLink =
      mayEdit &&
      html`<a class="edit" href="${url("/chapter", { book, chapter, edit: span.start })}#${anchor}">Edit<span class="unseen"> paragraph ${index + 1}</span></a>`;
    const remarks = [
      ...suggestions
        .filter(({ home }) => home === paragraph)
        .map(({ suggestion }) => suggestionCard(visit, suggestion, anchor)),
      ...findings
        .filter(({ home }) => home === paragraph)
        .map(({ finding }) => findingCard(visit, finding, { anchor, isOpen: proof.isDraft })),
    ];
    return html`<div class="passage" id="${anchor}"><div>${paragraph === edited ? renderEditor(visit, proof, span, anchor) : [prose, editLink]}</div>${cards(remarks)}</div>`;
  });
  return html`<div class="leaf">${passages}</div>`;
}
