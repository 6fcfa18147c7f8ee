import { html } from "hono/html";
import { approveVersion, editParagraph, readChapterProof } from "../../../app/people/manuscript.ts";
import type { ChapterName, Proof } from "../../../features/books/chapters/proof.ts";
import { requestRevisionTool } from "../../../features/books/tools/pipeline.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Page } from "../ui/document.ts";
import { action, actions, form, submit, textarea } from "../ui/forms.ts";
import {
  type Content,
  card,
  cards,
  count,
  day,
  disclosure,
  link,
  meta,
  notice,
  quiet,
  quotation,
  section,
  tag,
  text,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { renderVersions } from "./changes.ts";
import { chapterName, chapterUrl, listTrail, openBook, stageTag } from "./frame.ts";
import { renderLeaf } from "./leaf.ts";
import { continuityCard, findingCard, suggestionCard } from "./remarks.ts";

const SHOWN_RIPPLES = 20;

function renderTurning(book: string, { previous, next }: Proof): Content {
  const turn = (rel: string, label: string, to: ChapterName | undefined): Content =>
    to && html`<a rel="${rel}" href="${chapterUrl(book, to.chapter)}">${label}: <bdi>${to.title}</bdi></a>`;
  return (
    (previous ?? next) &&
    html`<nav class="turning" aria-label="Chapters">${turn("prev", "Previous", previous)}${turn("next", "Next", next)}</nav>`
  );
}

function renderVerdict(visit: Visit, { id, version, stage, findings, isDraft, words }: Proof): Content {
  if (!visit.canWrite || !isDraft || words === 0) return undefined;
  const named = { book: visit.query.book, chapter: id };
  const approval = form(
    visit,
    "/approve",
    { ...named, version },
    submit(findings.length > 0 ? "Approve as it is" : "Approve"),
  );
  const field = textarea("What should change", "notes", "", { isRequired: true });
  return [
    stage !== "approved" && approval,
    disclosure("Send back with a note", form(visit, "/send-back", named, field, submit("Send back"))),
  ];
}

function renderDismissed(visit: Visit, { dismissed }: Proof): Content {
  const items = dismissed.map(({ id, problem, quote }) =>
    card(
      text(problem),
      quotation(quote),
      actions(action(visit, "/resolve", { book: visit.query.book, id, action: "reopen" }, "Reopen")),
    ),
  );
  return disclosure(count(items.length, "dismissed finding"), cards(items));
}

export async function chapterPage(given: Visit): Promise<Page> {
  const described = await openBook(given);
  const { book } = described;
  const { version } = given.query;
  const proof = await readChapterProof(given.context, { book, chapter: given.query.chapter, version });
  const { chapter, isDraft, ripples, suggestions } = proof;
  const visit = { ...given, query: { ...given.query, book }, address: chapterUrl(book, chapter, version) };
  const name = chapterName(chapter);
  const waiting = [
    proof.findings.length > 0 && count(proof.findings.length, "finding"),
    suggestions.length > 0 && count(suggestions.length, "suggestion"),
  ];
  const unplaced = [
    ...suggestions.filter(({ span }) => !span).map((suggestion) => suggestionCard(visit, suggestion)),
    ...proof.findings.filter(({ span }) => !span).map((finding) => findingCard(visit, finding, { isOpen: isDraft })),
  ];
  const above = [
    meta(
      name !== proof.title && name,
      isDraft ? stageTag(proof.stage) : tag(`version ${version}`, true),
      count(proof.words, "word"),
      ...waiting,
    ),
    !isDraft && notice(["This is not the present text. ", link(chapterUrl(book, chapter), "Read that")]),
    proof.notes.map(({ notes, at }) =>
      notice([html`<strong>Sent back${at && [" on ", day(at)]}</strong>`, text(notes)]),
    ),
    section("On the whole", cards(unplaced)),
    proof.words === 0 && quiet("It is not written yet."),
  ];
  const elsewhere = ripples.slice(0, SHOWN_RIPPLES).map((ripple) => continuityCard(visit, ripple));
  const below = [
    renderVerdict(visit, proof),
    renderTurning(book, proof),
    section(
      "What its changes touch in other chapters",
      elsewhere.length > 0 && [
        cards(elsewhere),
        ripples.length > elsewhere.length && link(url("/continuity", { book }), `All ${ripples.length}`),
      ],
    ),
    renderDismissed(visit, proof),
    section("Versions", renderVersions(visit, proof)),
  ];
  const body = html`<div class="measure">${above}</div>${renderLeaf(visit, proof, described.language)}<div class="measure">${below}</div>`;
  return { title: proof.title || name, trail: listTrail(described), isReading: true, body };
}

export async function approve({ context, query: { book, chapter, version } }: Visit): Promise<string> {
  return chapterUrl(book, (await approveVersion(context, { book, chapter, version })).chapter);
}

export async function sendBack({ call, query: { book, chapter, notes } }: Visit): Promise<string> {
  if (!notes?.trim()) throw new InputError("The note is empty. Say what should change.");
  return chapterUrl(book, (await call(requestRevisionTool, { book, chapter, notes })).chapter);
}

export async function saveParagraph({ context, query }: Visit): Promise<string> {
  const { book, chapter, version, start, before, text, keeping } = query;
  const saved = await editParagraph(context, { book, chapter, version, start, before, text, keeping });
  return `${chapterUrl(book, saved.chapter)}#line-${saved.line}`;
}
