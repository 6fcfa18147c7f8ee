import { foldName } from "../../../lib/text/fold.ts";
import { ELLIPSIS, findQuotation, keepLetters } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { isUnspaced, splitWords } from "../../../lib/text/words.ts";
import { STOP_WORDS } from "../../../search/stop-words.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import type { Fact, StatedFact } from "../folder/formats.ts";
import type { LeftOutFact } from "../results/shared.ts";
import { factsAfter, recordFact } from "./facts.ts";
import { parseStoryTime } from "./story-time.ts";

const SHOWN_TOKENS = 50;
const MAX_SHOWN = 30;
const MIN_IDEOGRAPHS = 4;
/** Around an ellipsis, which could otherwise join any two words of the chapter. */
const MIN_PART_WORDS = 3;

/** Whether the chapter has those words, and they are enough to bear anything out: a name or "to the" is not. */
export function isQuoted({ draft: { text } }: Chapter, quote: string): boolean {
  const unbroken = findQuotation(text, quote.split(ELLIPSIS).join(" "));
  const span = unbroken ?? findQuotation(text, quote);
  const isInWord = (at: number): boolean =>
    at > 0 && /^\p{L}{2}$/u.test(text.slice(at - 1, at + 1)) && !isUnspaced(text.charAt(at));
  if (!span || !keepLetters(quote) || isInWord(span.start) || isInWord(span.end)) return false;
  return (unbroken ? [quote] : quote.split(ELLIPSIS).filter(keepLetters)).every((part) => {
    const words = splitWords(part);
    const least = isUnspaced(part) ? MIN_IDEOGRAPHS : unbroken ? 2 : MIN_PART_WORDS;
    return words.length >= least && (words.length > 2 || words.some((word) => !STOP_WORDS.has(word.toLowerCase())));
  });
}

const hashStatement = ({ fact, about, secret, status, replaces, known_by, time }: Fact): string =>
  hashContent(JSON.stringify([fact, about, secret, status, replaces, known_by, time]));

/** What an earlier reading found in words that are now gone. */
export const listOutdated = (book: Book, { plan, draft }: Chapter): Fact[] =>
  book.facts.filter(
    ({ chapter_id, from_reading, quote = "" }) =>
      chapter_id === plan.id && from_reading && !findQuotation(draft.text, quote),
  );

/**
 * An outdated fact that is read again takes its new quotation. Any other goes, unless the author has changed it or
 * something rests on it: then it stays for `check_continuity` to report.
 */
export function reviseReadFacts(book: Book, chapter: Chapter, stated: StatedFact[]): void {
  for (const learning of book.learnings.filter(
    ({ chapter_id, from_reading }) => chapter_id === chapter.plan.id && from_reading,
  ))
    if (!findQuotation(chapter.draft.text, learning.quote ?? ""))
      book.learnings.splice(book.learnings.indexOf(learning), 1);
  for (const fact of listOutdated(book, chapter)) {
    const again = stated.find((each) => foldName(each.fact) === foldName(fact.fact) && isQuoted(chapter, each.quote));
    const isNeeded =
      book.learnings.some(({ fact_id }) => fact_id === fact.id) ||
      book.facts.some(({ replaces }) => replaces === fact.id);
    if (again) fact.quote = again.quote;
    else if (fact.as_read !== hashStatement(fact)) Object.assign(fact, { from_reading: undefined, as_read: undefined });
    else if (!isNeeded) book.facts.splice(book.facts.indexOf(fact), 1);
  }
}

/** A model's fact counts only if the chapter really says what it quotes. These are the others. */
export function listUnquoted(chapter: Chapter, stated: StatedFact[]): LeftOutFact[] | undefined {
  const unquoted = stated.filter(({ quote }) => !isQuoted(chapter, quote)).slice(0, MAX_SHOWN);
  return omitEmpty(
    unquoted.map(({ fact, quote }) => ({ fact: shorten(fact, SHOWN_TOKENS), quote: shorten(quote, SHOWN_TOKENS) })),
  );
}

/** Records what a model says that a chapter establishes. It changes no fact that is there. Answers how many were new. */
export function recordStatedFacts(book: Book, chapter: Chapter, stated: StatedFact[], isReading = false): number {
  if (stated.length === 0) return 0;
  const known = book.facts.filter(({ chapter_id }) => chapter_id === chapter.plan.id);
  const count = book.facts.length;
  for (const { about, replaces, status, time, ...given } of stated.filter(({ quote }) => isQuoted(chapter, quote))) {
    const isSame = ({ fact, quote = "" }: Fact): boolean =>
      foldName(fact) === foldName(given.fact) || keepLetters(quote) === keepLetters(given.quote);
    if (known.some(isSame)) continue;
    // An id that the model has got wrong costs only the link.
    const replaced = factsAfter(book, chapter).find(
      ({ fact, order, successor }) =>
        fact.id === replaces?.toLowerCase() && order < chapter.numbering.index && !successor,
    );
    const recorded = recordFact(book, chapter, {
      ...given,
      about: omitEmpty(about),
      replaces: replaced?.fact.id,
      status: status === "open" ? status : replaced?.fact.status === "open" ? "paid" : undefined,
      time: time && parseStoryTime(time) ? time : undefined,
      from_reading: isReading || undefined,
    });
    if (isReading) recorded.as_read = hashStatement(recorded);
  }
  return book.facts.length - count;
}
