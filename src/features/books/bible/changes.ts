import { findQuotation, type Span, widenToSentences } from "../../../lib/text/quotation.ts";
import { countWords } from "../../../lib/text/words.ts";
import { align, type Hunk, overlaps, sliceSpan } from "../chapters/alignment.ts";
import type { Chapter, Prose } from "../folder/chapter.ts";

/** How far back a changed name or number is still followed up. */
const MAX_BASELINES = 5;
const MAX_SEARCHED_VERSIONS = 20;
const MAX_SWAPPED_WORDS = 6;

export const NUMBER =
  /(?<![\p{L}\d])(?:\d[\d,.]*\d|\d|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen(?:th)?|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|dozen|one|first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th)(?!\p{L})|[二三四五六七八九十百千万萬]/giu;

/** Words that a chapter no longer has, in the sentence in which they stood. */
export interface Change {
  old: string;
  now: string;
  lead: string;
  tail: string;
  /** The end of the paragraph before the change, which says whom it is about. */
  setting: string;
}

function describeChange(before: string, after: string, { from, to }: Hunk): Change {
  const sentence = widenToSentences(before, from);
  return {
    old: sliceSpan(before, from),
    now: sliceSpan(after, to),
    lead: before.slice(sentence.start, from.start),
    tail: before.slice(from.end, sentence.end),
    setting: before.slice(Math.max(0, from.start - 400), sentence.end).replace(/^.*\n\n/s, ""),
  };
}

/** Changes with only a space between them are one. */
function listHunks({ draft }: Chapter, before: Prose): Hunk[] {
  const joined: Hunk[] = [];
  for (const hunk of align(before.text, draft.text, `${before.version} ${draft.version}`).filter(({ only }) => !only)) {
    const last = joined.at(-1);
    if (!last || before.text.slice(last.from.end, hunk.from.start) !== " ") joined.push(hunk);
    else joined.splice(-1, 1, { from: { ...last.from, end: hunk.from.end }, to: { ...last.to, end: hunk.to.end } });
  }
  return joined;
}

/** What has become of a quotation that the chapter no longer holds. Empty if no version of it is known to have. */
export function findChangesTo(chapter: Chapter, quote: string): Change[] {
  for (const { version } of chapter.record.versions.slice(-MAX_SEARCHED_VERSIONS).reverse()) {
    const before = chapter.prose(version);
    const span = findQuotation(before.text, quote);
    if (!span) continue;
    const clip = ({ start, end }: Span): Span => ({ start: Math.max(start, span.start), end: Math.min(end, span.end) });
    return listHunks(chapter, before)
      .filter(({ from }) => overlaps(from, span))
      .map(({ from, to }) => describeChange(before.text, chapter.draft.text, { from: clip(from), to }));
  }
  return [];
}

/** The texts that other chapters may rest on: those that were approved or, before that, the one before this. */
function listBaselines(chapter: Chapter): Prose[] {
  const { approvals, versions } = chapter.record;
  // A rename has been through the whole book already.
  const renamedAt = Math.max(
    0,
    approvals.findLastIndex(({ carried_over }) => carried_over === "rename"),
  );
  const unapproved = versions.filter(({ beside, version }) => !beside && version !== chapter.draft.version).slice(-1);
  const earlier = approvals.length > 0 ? approvals.slice(renamedAt) : chapter.origin.by === "author" ? unapproved : [];
  const distinct = [...new Set(earlier.map(({ version }) => version))].filter(
    (version) => version !== chapter.draft.version,
  );
  return distinct.slice(-MAX_BASELINES).map((version) => chapter.prose(version));
}

/** Where one name or number has been put for another. `old` and `now` are those alone. */
export function findSwaps(chapter: Chapter, isName: (word: string) => boolean): Change[] {
  const swaps = new Map<string, Change>();
  const listNames = (text: string): string[] => text.match(/\p{Lu}[\p{L}\p{M}]+/gu)?.filter(isName) ?? [];
  const listNumbers = (text: string): string[] => text.match(NUMBER) ?? [];
  for (const before of listBaselines(chapter)) {
    for (const hunk of listHunks(chapter, before)) {
      const change = describeChange(before.text, chapter.draft.text, hunk);
      if (Math.max(countWords(change.old), countWords(change.now)) > MAX_SWAPPED_WORDS) continue;
      for (const list of [listNames, listNumbers]) {
        const [olds, news] = [list(change.old), list(change.now)];
        const gone = olds.filter((word) => !news.some((other) => other.toLowerCase() === word.toLowerCase()));
        const [first, last] = [gone[0], gone.at(-1)];
        if (!first || !last || news.length === 0) continue;
        const [start, end] = [change.old.indexOf(first), change.old.lastIndexOf(last) + last.length];
        const [lead, tail] = [change.lead + change.old.slice(0, start), change.old.slice(end) + change.tail];
        const swap = { ...change, old: change.old.slice(start, end), now: news.join(" "), lead, tail };
        swaps.set(`${swap.old} ${swap.now}`, swap);
      }
    }
  }
  return [...swaps.values()];
}
