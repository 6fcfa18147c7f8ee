import { LRUCache } from "lru-cache";
import { unaccent } from "./fold.ts";

export const ELLIPSIS = /\.\s?\.\s?\.|…/;
/** How much an ellipsis may stand for. */
const MAX_GAP_LETTERS = 1000;
const RUN = /[\p{L}\p{M}\p{N}]+/gu;

export interface Span {
  start: number;
  end: number;
}

const foldRun = (run: string): string => unaccent(run).toLowerCase().replaceAll("ς", "σ");
export const keepLetters = (text: string): string => (text.match(RUN) ?? []).map(foldRun).join("");

// One chapter is searched for many quotations.
const knownLetters = new LRUCache<string, string>({ max: 16, memoMethod: keepLetters });

/** The stretch of `text` whose letters lie between two counts of letters. */
export function spanAt(text: string, first: number, last: number): Span {
  const span = { start: 0, end: text.length };
  let seen = 0;
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (seen <= first) span.start = index + Math.min(first - seen, run.length);
    seen += foldRun(run).length;
    if (seen >= last) return { ...span, end: index + run.length - (seen - last) };
  }
  return span;
}

/** Finds a quotation by its letters alone: quotation marks, dashes, wraps, emphasis and case do not count. */
export function findQuotation(text: string, quotation: string): Span | undefined {
  const quoted = quotation.trim();
  const exact = quoted ? text.indexOf(quoted) : -1;
  if (exact >= 0) return { start: exact, end: exact + quoted.length };
  const [first, ...rest] = quoted.split(ELLIPSIS).map(keepLetters).filter(Boolean);
  if (!first) return undefined;
  const letters = knownLetters.memo(text);
  for (let start = letters.indexOf(first); start >= 0; start = letters.indexOf(first, start + 1)) {
    let end = start + first.length;
    const isWhole = rest.every((part) => {
      const gap = letters.slice(end, end + MAX_GAP_LETTERS + part.length).indexOf(part);
      end += gap + part.length;
      return gap >= 0;
    });
    if (isWhole) return spanAt(text, start, end);
  }
  return undefined;
}

/** From 1. */
export function lineAt(text: string, index: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < index; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Where a line begins. Lines count from 1. */
export const findLineStart = (text: string, line: number): number =>
  text.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, 0);

/** The sentence around a place in a text, or as much of it as lies within `radius` characters, on one line. */
export function sentenceAt(text: string, index: number, radius?: number): string {
  const { start, end } = widenToSentences(text, { start: index, end: index }, radius);
  const isInWord = (at: number): boolean => at > 0 && /^[a-z]{2}$/i.test(text.slice(at - 1, at + 1));
  const sentence = text.slice(start, end).trim().toWellFormed();
  const opened = isInWord(start) ? sentence.replace(/^\S{1,20} /, "") : sentence;
  return isInWord(end) ? opened.replace(/ \S{1,20}$/, "") : opened;
}

/** A stretch with the rest of its first and last sentence, up to `radius` characters on each side. */
export function widenToSentences(text: string, { start, end }: Span, radius = 120): Span {
  const before = text
    .slice(Math.max(0, start - radius), start)
    .replace(/^.*(?:(?<!\b[A-Z][a-z]{0,2})[.!?]["”’]?\s|[。！？\n])/s, "");
  // From its last two characters, which may end a sentence already.
  const last = Math.max(start, end - 2);
  const after = text
    .slice(last, end + radius)
    .replace(/((?<!\b[A-Z][a-z]{0,2})[.!?]["”’]?(?=\s)|[。！？]|(?=\n)).*$/s, "$1");
  return { start: start - before.length, end: Math.max(end, last + after.length) };
}
