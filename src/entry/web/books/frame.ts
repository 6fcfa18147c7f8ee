import { type DescribedBook, describeBook } from "../../../app/people/manuscript.ts";
import type { Stage } from "../../../features/books/results/shared.ts";
import type { Page } from "../ui/document.ts";
import { type Content, type Html, link, listTabs, spoken, tag, url } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";

const TABS = {
  Overview: "/book",
  Suggestions: "/suggestions",
  Continuity: "/continuity",
  Bible: "/bible",
  Facts: "/facts",
  Cast: "/cast",
  Timeline: "/story-time",
  Style: "/style",
  "Send and receive": "/exchange",
  Snapshots: "/snapshots",
};

type Label = number | string;

export const bookUrl = (book: string | undefined): string => url("/book", { book });
export const chapterUrl = (book: string | undefined, chapter: Label, version?: Label): string =>
  url("/chapter", { book, chapter, version });
export const chapterName = (chapter: Label): string => (typeof chapter === "number" ? `Chapter ${chapter}` : chapter);

interface Place {
  chapter: Label;
  line?: number | undefined;
  quote?: string | undefined;
}

/** Opens the chapter at the paragraph that holds a line or, without one, a quotation. */
export function placeUrl(book: string | undefined, { chapter, line, quote }: Place): string {
  const words = line ? undefined : quote?.slice(0, 200).toWellFormed();
  return url("/chapter", { book, chapter, line, quote: words }) + ((line ?? words) ? "#place" : "");
}

export const linkPlace = (book: string | undefined, place: Place): Html =>
  link(placeUrl(book, place), chapterName(place.chapter));

export const stageTag = (stage: Stage): Content =>
  tag(spoken(stage), ["needs_revision", "edited", "partial"].includes(stage));

export const openBook = ({ context, query: { book } }: Visit): Promise<DescribedBook> =>
  describeBook(context, { book });

export const listTrail = ({ book, title }: DescribedBook): NonNullable<Page["trail"]> => [
  ["Books", "/books"],
  [title, bookUrl(book)],
];

export function frameBook({ book, title }: DescribedBook, tab: keyof typeof TABS, body: Content): Page {
  const tabs = listTabs(TABS, { book }, tab);
  return { title, body, tabs, trail: [["Books", "/books"]] };
}
