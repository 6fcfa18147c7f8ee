import { shorten } from "../../../lib/text/tokens.ts";
import type { Book } from "../folder/book.ts";
import type { TimelineEvent } from "../results/bible.ts";
import { type EstablishedFact, listFacts } from "./facts.ts";
import { parseStoryTime } from "./story-time.ts";

const EVENT_TOKENS = 120;

/** The chapters and facts that have a time, in the order in which they happen. Those with days' numbers come first. */
export function listEvents(
  book: Book,
  isWanted: (source: Pick<EstablishedFact, "order"> & { about: string[]; text: string }) => boolean,
): TimelineEvent[] {
  const told = [
    ...book.chapters.map((chapter) => {
      const { title, synopsis, time, pov } = chapter.plan;
      const about = pov ? [pov] : [];
      return {
        chapter,
        order: chapter.numbering.index,
        time,
        text: synopsis ?? title,
        about,
        id: undefined,
        from: undefined,
      };
    }),
    ...listFacts(book).map(({ fact: { id, fact: text, time, about }, chapter, order, from }) => ({
      chapter,
      order,
      time,
      text,
      about,
      id,
      from,
    })),
  ].flatMap((event) => {
    const when = parseStoryTime(event.time ?? "");
    return when ? { ...event, when } : [];
  });
  const chapters = told.filter(({ id }) => id === undefined);
  const isFlashback = ({ when, order, id }: (typeof told)[number]): boolean =>
    chapters.some(
      (other) =>
        other.when.scale === when.scale &&
        other.order < order + Number(id !== undefined) &&
        Math.floor(other.when.value) > when.value,
    );
  return told
    .filter(isWanted)
    .sort((a, b) => b.when.scale.localeCompare(a.when.scale) || a.when.value - b.when.value || a.order - b.order)
    .map((event) => ({
      time: event.time ?? "",
      label: event.when.label,
      event: shorten(event.text, EVENT_TOKENS),
      chapter: event.chapter.label,
      book: event.from?.name,
      fact_id: event.id,
      flashback: isFlashback(event) || undefined,
    }));
}
