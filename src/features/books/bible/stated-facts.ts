import { foldName } from "../../../lib/text/fold.ts";
import { findQuotation, keepLetters } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact, StatedFact } from "../folder/formats.ts";
import type { LeftOutFact } from "../results/shared.ts";
import { factsAfter, recordFact } from "./facts.ts";
import { parseStoryTime } from "./story-time.ts";

const SHOWN_TOKENS = 50;
const MAX_SHOWN = 30;

const isQuoted = ({ draft }: Chapter, { quote }: StatedFact): boolean =>
  keepLetters(quote) !== "" && findQuotation(draft.text, quote) !== undefined;

/** A model's fact counts only if the chapter really says what it quotes. These are the others. */
export function listUnquoted(chapter: Chapter, stated: StatedFact[]): LeftOutFact[] | undefined {
  const unquoted = stated.filter((fact) => !isQuoted(chapter, fact)).slice(0, MAX_SHOWN);
  return omitEmpty(
    unquoted.map(({ fact, quote }) => ({ fact: shorten(fact, SHOWN_TOKENS), quote: shorten(quote, SHOWN_TOKENS) })),
  );
}

/** Records what a model says that a chapter establishes. It changes no fact that is there. Answers how many were new. */
export function recordStatedFacts(book: Book, chapter: Chapter, stated: StatedFact[], isReading = false): number {
  if (stated.length === 0) return 0;
  const known = book.facts.filter(({ chapter_id }) => chapter_id === chapter.plan.id);
  const count = book.facts.length;
  for (const { about, replaces, status, time, ...given } of stated.filter((fact) => isQuoted(chapter, fact))) {
    const isSame = ({ fact, quote = "" }: Fact): boolean =>
      foldName(fact) === foldName(given.fact) || keepLetters(quote) === keepLetters(given.quote);
    if (known.some(isSame)) continue;
    // An id that the model has got wrong costs only the link.
    const replaced = factsAfter(book, chapter).find(
      ({ fact, order, successor }) =>
        fact.id === replaces?.toLowerCase() && order < chapter.numbering.index && !successor,
    );
    recordFact(book, chapter, {
      ...given,
      about: omitEmpty(about),
      replaces: replaced?.fact.id,
      status: status === "open" ? status : replaced?.fact.status === "open" ? "paid" : undefined,
      time: time && parseStoryTime(time) ? time : undefined,
      from_reading: isReading || undefined,
    });
  }
  return book.facts.length - count;
}
