import { diffArrays } from "diff";
import { LRUCache } from "lru-cache";
import type { Span } from "../../../lib/text/quotation.ts";

/** Texts that differ in more places than this have been rewritten, and are not aligned within. */
const MAX_DIFFERENCES = 1500;

/** What is to stand in place of a stretch of text. */
export interface Edit extends Span {
  text: string;
}

/** A stretch of one text, and the stretch of another that stands for it. */
export interface Hunk {
  from: Span;
  to: Span;
  /** The words are the same: only their wrapping or markup differs, or the style of a quotation mark. */
  only?: "markup" | "quotes" | undefined;
}

interface Unit extends Span {
  key: string;
}

const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}]`;
const TOKEN = new RegExp(
  String.raw` ?<!--[^]{0,2000}?-->|«[\u00a0\u202f]|[\u00a0\u202f]»|\\[^\w\s]|\\_|(?:${LETTER})+|\s+(?:(?<=[^\n]\n)> ?)?|[^]`,
  "gu",
);

export const foldQuotes = (text: string): string =>
  text.replace(/«[\u00a0\u202f]?|[\u00a0\u202f]?»|[“”„「」]/g, '"').replace(/[‘’‚‹›『』]/g, "'");

export const hasCurledQuotes = (text: string): boolean => foldQuotes(text) !== text;

function foldMarkup(token: string): string {
  if (token.endsWith("-->")) return "";
  if (/^\s+>? ?$/.test(token)) return /\n\s*\n/.test(token) ? "\n\n" : token.includes("  \n") ? "\n" : " ";
  return token === "_" ? "*" : token.replace(/^\\(?=.)/, "");
}

function split(text: string, span: Span, pattern: RegExp, toKey: (part: string) => string): Unit[] {
  return Array.from(text.slice(span.start, span.end).matchAll(pattern), ({ 0: part, index }) => ({
    start: span.start + index,
    end: span.start + index + part.length,
    key: toKey(part),
  }));
}

/** Cuts two stretches into pairs of alike units, and the unlike runs between them. */
function* pairUp(olds: Unit[], news: Unit[], whole: Hunk): Generator<Hunk & { isAlike: boolean }> {
  const keys = (units: Unit[]): string[] => units.map(({ key }) => key);
  const parts = diffArrays(keys(olds), keys(news), { maxEditLength: MAX_DIFFERENCES }) ?? [];
  let [old, now, fromEnd, toEnd] = [0, 0, whole.from.start, whole.to.start];
  function* closeRun(from: number, to: number): Generator<Hunk & { isAlike: boolean }> {
    if (from > fromEnd || to > toEnd)
      yield { from: { start: fromEnd, end: from }, to: { start: toEnd, end: to }, isAlike: false };
  }
  for (const { added, removed, count } of parts) {
    for (let step = 0; step < count; step++) {
      const [from, to] = [added ? undefined : olds[old++], removed ? undefined : news[now++]];
      if (!from || !to) continue;
      yield* closeRun(from.start, to.start);
      yield { from, to, isAlike: true };
      [fromEnd, toEnd] = [from.end, to.end];
    }
  }
  yield* closeRun(whole.from.end, whole.to.end);
}

export const sliceSpan = (text: string, { start, end }: Span): string => text.slice(start, end);

function findHunks(before: string, after: string): Hunk[] {
  const differs = ({ from, to }: Hunk): boolean => sliceSpan(before, from) !== sliceSpan(after, to);
  const compare = (whole: Hunk, pattern: RegExp, toKey: (part: string) => string): Hunk[] =>
    [...pairUp(split(before, whole.from, pattern, toKey), split(after, whole.to, pattern, toKey), whole)].filter(
      differs,
    );
  const classify = ({ from, to }: Hunk): Hunk => {
    const [old, now] = [sliceSpan(before, from), sliceSpan(after, to)].map((text) => text.replace(TOKEN, foldMarkup));
    const only = old === now ? "markup" : foldQuotes(old ?? "") === foldQuotes(now ?? "") ? "quotes" : undefined;
    return { from: { start: from.start, end: from.end }, to: { start: to.start, end: to.end }, only };
  };
  const whole = { from: { start: 0, end: before.length }, to: { start: 0, end: after.length } };
  return compare(whole, /.+?(?:\n\n+|$)/gs, (paragraph) => foldQuotes(paragraph).replace(/\s+/g, " "))
    .flatMap((paragraphs) => compare(paragraphs, TOKEN, (token) => foldQuotes(foldMarkup(token))))
    .map(classify);
}

const known = new LRUCache<string, Hunk[]>({ max: 2000 });

/** Where two texts differ, word by word and in order. `name` identifies the pair, if it may be asked for again. */
export function align(before: string, after: string, name?: string): Hunk[] {
  if (before === after) return [];
  const key = name && `${name} ${before.length} ${after.length}`;
  const hunks = (key && known.get(key)) || findHunks(before, after);
  if (key) known.set(key, hunks);
  return hunks;
}

/** Stretches that only touch do not overlap. An empty one overlaps what lies on both sides of it. */
export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

export const isIntact = (hunks: Hunk[], span: Span): boolean =>
  !hunks.some(({ from, only }) => !only && overlaps(from, span));

/** Where a stretch is after the changes. It grows over any that cut into it. */
export function shiftSpan(hunks: Hunk[], { start, end }: Span): Span {
  const first = hunks.findLast(({ from }) => from.start < start || from.end <= start);
  const last = hunks.findLast(({ from }) => from.start < end);
  const newStart = !first ? start : first.from.end > start ? first.to.start : first.to.end + start - first.from.end;
  const newEnd = !last ? end : last.to.end + Math.max(0, end - last.from.end);
  return { start: newStart, end: start === end ? newStart : Math.max(newStart, newEnd) };
}

/** The edits must not overlap. */
export function applyEdits(before: string, edits: Edit[]): { text: string; hunks: Hunk[] } {
  let [text, done] = ["", 0];
  const hunks = edits
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .map(({ start, end, text: replacement }): Hunk => {
      text += before.slice(done, start) + replacement;
      done = end;
      return { from: { start, end }, to: { start: text.length - replacement.length, end: text.length } };
    });
  return { text: text + before.slice(done), hunks };
}
