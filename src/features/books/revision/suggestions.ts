import { listPage } from "../../../context/pages.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { lineAt, widenToSentences } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { overlaps } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Suggestion } from "../folder/formats.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import type { ShownSuggestion, SuggestionPage } from "../results/revision.ts";
import { locate, type Place, readPlace } from "./anchors.ts";
import { listDismissals } from "./dismissals.ts";

const TEXT_TOKENS = 6000;
/** A longer passage is its own context. */
const SHORT_CHARS = 200;
const MAX_OVERLAPS = 20;

export interface PlacedSuggestion {
  suggestion: Suggestion;
  /** Undefined if it has been removed. */
  chapter: Chapter | undefined;
  /** Undefined if its passage is gone, or it has been decided. */
  place: Place | undefined;
}

export interface Narrowing {
  chapter?: string | undefined;
  author?: string | undefined;
}

/** In the book's order. */
export function placeSuggestions(book: Book, status: Suggestion["status"] = "open"): PlacedSuggestion[] {
  const rank = ({ chapter }: PlacedSuggestion): number => chapter?.numbering.index ?? book.chapters.length;
  const offset = ({ place, suggestion }: PlacedSuggestion): number => (place ?? suggestion).start;
  return book.suggestions
    .filter((suggestion) => suggestion.status === status)
    .map((suggestion) => {
      const place = status === "open" ? locate(book, suggestion) : undefined;
      return { suggestion, place, chapter: place?.chapter ?? book.byId(suggestion.chapter_id) };
    })
    .sort((a, b) => rank(a) - rank(b) || offset(a) - offset(b));
}

/** An author goes by any whole words of their name. */
export function narrow(book: Book, all: PlacedSuggestion[], { chapter, author }: Narrowing): PlacedSuggestion[] {
  const only = chapter === undefined || chapter.toLowerCase() === "all" ? undefined : book.chapter(chapter);
  const wanted = foldName(author ?? "");
  const isExact = all.some(({ suggestion }) => foldName(suggestion.author) === wanted);
  const isBy = (name: string): boolean =>
    !author || (isExact ? foldName(name) === wanted : ` ${foldName(name)} `.includes(` ${wanted} `));
  return all.filter((placed) => (!only || placed.chapter === only) && isBy(placed.suggestion.author));
}

/** A comment changes nothing, so it is in nobody's way. */
export function collides(a: PlacedSuggestion, b: PlacedSuggestion): boolean {
  const areChanges = a !== b && a.suggestion.after !== undefined && b.suggestion.after !== undefined;
  return areChanges && a.chapter === b.chapter && Boolean(a.place && b.place && overlaps(a.place, b.place));
}

function showInSentence({ suggestion: { after }, place }: PlacedSuggestion): string | undefined {
  if (!place || place.end - place.start + (after?.length ?? 0) > SHORT_CHARS) return undefined;
  const [{ text }, before] = [place.chapter.draft, readPlace(place)];
  const { start, end } = widenToSentences(text, place);
  const change = after === undefined ? before : `${before && `[-${before}-]`}${after && `{+${after}+}`}`;
  return `${text.slice(start, place.start)}${change}${text.slice(place.end, end)}`.trim().toWellFormed();
}

export function showSuggestion(placed: PlacedSuggestion, open: PlacedSuggestion[]): ShownSuggestion {
  const { suggestion, chapter, place } = placed;
  const { id, author, comment, after, move, status } = suggestion;
  const colliding = open.filter((other) => other.suggestion !== suggestion && collides(placed, other));
  return {
    id,
    chapter: chapter?.label ?? null,
    line: place && lineAt(place.chapter.draft.text, place.start),
    before: shorten(place ? readPlace(place) : suggestion.before, TEXT_TOKENS),
    after: after && shorten(after, TEXT_TOKENS),
    context: showInSentence(placed),
    author,
    comment: comment && shorten(comment, TEXT_TOKENS / 4),
    moves_with:
      move && open.find((other) => other.suggestion !== suggestion && other.suggestion.move === move)?.suggestion.id,
    gone: (status === "open" && !place) || undefined,
    overlaps: omitEmpty(colliding.slice(0, MAX_OVERLAPS).map((other) => other.suggestion.id)),
  };
}

function showDismissed(book: Book, { chapter: typed }: Narrowing): ShownSuggestion[] {
  return (typed ? [book.chapter(typed)] : book.chapters).flatMap((chapter) =>
    listDismissals(chapter).map(({ id, quote = "", reviewer = "check_continuity", problem }) => ({
      id,
      chapter: chapter.label,
      before: quote,
      author: reviewer,
      comment: problem,
    })),
  );
}

export function listSuggestions(
  book: Book,
  input: Narrowing & { status: Suggestion["status"] | "dismissed"; cursor?: string | undefined },
): SuggestionPage {
  const paging = { cursor: input.cursor, maxTokens: PAGE_TOKENS };
  if (input.status === "dismissed")
    return listPage(showDismissed(book, input), paging, (suggestions) => ({ suggestions }));
  const all = placeSuggestions(book, input.status);
  const chosen = narrow(book, all, input);
  const start = Number(input.cursor ?? 0);
  // Only those that may be on this page are compared with all the others.
  const rows = chosen.map((placed, index) => showSuggestion(placed, index >= start && index < start + 1000 ? all : []));
  return listPage(rows, paging, (suggestions) => ({ suggestions }));
}
