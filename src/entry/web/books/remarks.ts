import { html } from "hono/html";
import type { ProofFinding } from "../../../features/books/chapters/proof.ts";
import type { ContinuityFinding } from "../../../features/books/results/bible.ts";
import type { ShownSuggestion } from "../../../features/books/results/revision.ts";
import { checkContinuityTool } from "../../../features/books/tools/bible.ts";
import { listSuggestionsTool, resolveSuggestion } from "../../../features/books/tools/revision.ts";
import { InputError } from "../../../lib/errors.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import type { Page } from "../ui/document.ts";
import { action, actions } from "../ui/forms.ts";
import {
  anchoredCard,
  type Content,
  capitalise,
  card,
  cards,
  choices,
  count,
  type Html,
  link,
  meta,
  more,
  notice,
  quiet,
  quotation,
  spoken,
  tag,
  text,
  url,
} from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { toPlainWords } from "../wording.ts";
import { chapterName, frameBook, linkPlace, openBook } from "./frame.ts";
import { typesetInline } from "./typesetting.ts";

const MARGIN_TOKENS = 30;
const STATUSES = ["open", "accepted", "rejected", "dismissed"];

const createButtons =
  (visit: Visit, id: string, anchor?: string) =>
  (verdict: string, label: string): Content =>
    action(visit, "/resolve", { book: visit.query.book, id, action: verdict, anchor }, label);

export function findingCard(
  visit: Visit,
  finding: ProofFinding,
  { anchor, isOpen }: { anchor?: string; isOpen: boolean },
): Html {
  const { id, by, problem, fix, quote, span, fromChapter } = finding;
  const dismiss = isOpen && createButtons(visit, id, anchor)("dismiss", "Dismiss");
  const details = meta(
    tag(spoken(by), true),
    fromChapter !== undefined && `from ${chapterName(fromChapter)}`,
    actions(dismiss),
  );
  return anchoredCard(
    `finding-${id}`,
    text(fix ? `${problem}\n→ ${fix}` : problem),
    !span && quotation(quote),
    details,
  );
}

export function continuityCard(visit: Visit, finding: ContinuityFinding): Html {
  const { id, kind, message, quote } = finding;
  const dismiss = createButtons(visit, id)("dismiss", "Dismiss");
  return card(
    text(toPlainWords(message)),
    quotation(quote),
    meta(linkPlace(visit.query.book, finding), tag(spoken(kind), true), actions(dismiss)),
  );
}

function renderChange({ before, after }: ShownSuggestion, maxTokens: number): Content {
  const set = (words: string): Content => typesetInline(shorten(words, maxTokens));
  if (after === undefined) return before && html`<blockquote dir="auto">${set(before)}</blockquote>`;
  return html`<p class="prose" dir="auto">${before && html`<del>${set(before)}</del>`} ${after && html`<ins>${set(after)}</ins>`}</p>`;
}

/** With an `anchor` it stands beside its passage, which shows the change itself. */
export function suggestionCard(visit: Visit, suggestion: ShownSuggestion, anchor?: string, status = "open"): Html {
  const { id, chapter, line, author, comment, after, gone, overlaps, moves_with } = suggestion;
  const button = createButtons(visit, id, anchor);
  const open =
    after === undefined
      ? [button("accept", "Done with it")]
      : [!gone && button("accept", "Accept"), button("reject", "Reject")];
  const buttons = status === "open" ? open : status !== "accepted" && button("reopen", "Reopen");
  const labels = [
    tag(gone && "its words have changed", true),
    tag(overlaps && "overlaps another", true),
    tag(moves_with && "half of a move"),
  ];
  return anchoredCard(
    `suggestion-${id}`,
    !(anchor && after === undefined) && renderChange(suggestion, anchor ? MARGIN_TOKENS : Number.POSITIVE_INFINITY),
    comment && text(comment),
    meta(
      !anchor && chapter !== null && linkPlace(visit.query.book, { chapter, line }),
      author === "host" ? "your agent" : author,
      ...labels,
      actions(buttons),
    ),
  );
}

async function readOpenIds(visit: Visit, book: string | undefined, author: string | undefined): Promise<string[]> {
  const pages = await readPages(visit, listSuggestionsTool, { book, author });
  return pages.flatMap(({ suggestions }) => suggestions.map(({ id }) => id)).sort();
}

export async function suggestionsPage(visit: Visit): Promise<Page> {
  const { status = "open", author, cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const page = await visit.call(listSuggestionsTool, { book, status, author, cursor });
  const statuses = STATUSES.map((each) => ({
    label: capitalise(each),
    address: url("/suggestions", { book, status: each }),
    isCurrent: each === status,
  }));
  const authors = [undefined, ...new Set(page.suggestions.map((each) => each.author))].map((each) => ({
    label: each ?? "Everyone",
    address: url("/suggestions", { book, status, author: each }),
    isCurrent: each === author,
  }));
  const open = status === "open" && visit.canWrite ? await readOpenIds(visit, book, author) : [];
  const all = (verdict: string): Content =>
    action(
      visit,
      "/resolve",
      { book, id: "all", shown: derivedId(open), author, action: verdict },
      `${capitalise(verdict)} all ${open.length}${author ? ` by ${author}` : ""}`,
    );
  const items = page.suggestions.map((suggestion) => suggestionCard(visit, suggestion, undefined, status));
  return frameBook(described, "Suggestions", [
    choices("Status", "chips", statuses),
    (author ?? authors.length > 2) && choices("Author", "chips", authors),
    cards(items, "There are none. They come from an editor's Word file, or from a model that revises a passage."),
    more("/suggestions", { book, status, author }, page),
    open.length > 1 && actions(all("accept"), all("reject")),
  ]);
}

export async function continuityPage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const page = await visit.call(checkContinuityTool, { book, cursor: visit.query.cursor });
  return frameBook(described, "Continuity", [
    page.warning && notice(toPlainWords(page.warning)),
    quiet(Object.entries(page.counts).map(([kind, number]) => [tag(`${spoken(kind)} · ${number}`), " "])),
    cards(
      page.findings.map((finding) => continuityCard(visit, finding)),
      "Nothing is out of joint.",
    ),
    more("/continuity", { book }, page),
  ]);
}

/** It reports only what could not be done. */
export async function resolve(visit: Visit): Promise<Page | undefined> {
  const { book, id, shown, author, action } = visit.query;
  if (id === "all" && derivedId(await readOpenIds(visit, book, author)) !== shown)
    throw new InputError("The suggestions have changed since the page was shown, so none was decided.");
  const { skipped, count: done } = await visit.call(resolveSuggestion, { book, id, author, action });
  if (!skipped) return undefined;
  const reasons = [
    ...new Set(skipped.map(({ reason }) => toPlainWords(reason).replace(/It overlaps \w+,/, "It overlaps another,"))),
  ];
  return frameBook(await openBook(visit), "Suggestions", [
    notice(`${count(done, "suggestion")} went through, and ${skipped.length} could not.`),
    reasons.map(quiet),
    link(visit.address, "Go back"),
  ]);
}
