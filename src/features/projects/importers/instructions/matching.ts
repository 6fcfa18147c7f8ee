import { listQueryTerms } from "../../../../search/terms.ts";

/** How alike two points must be to count as one that was edited. */
const MIN_LIKENESS = 0.5;
/** Added for standing under the same heading. */
const SAME_PLACE = 0.2;
/** What it counts for that one point holds all the words of the other. */
const CONTAINED = 0.6;

export interface Placed {
  /** Its file and headings. */
  label: string;
  text: string;
}

export interface Earlier extends Placed {
  /** How alike an edit of it must be, if that is not the usual. Above 2, only the same text will do. */
  minLikeness?: number | undefined;
}

/** Wrapping a paragraph anew does not change it. */
export const foldSpace = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Each pair of points that are alike enough, the most alike first. */
function rankEdits<Old extends Earlier, New extends Placed>(olds: Old[], news: New[]): { old: Old; next: New }[] {
  const holders = new Map<string, number[]>();
  const sizes = olds.map(({ text }, index) => {
    const terms = listQueryTerms(text);
    for (const term of terms) holders.get(term)?.push(index) ?? holders.set(term, [index]);
    return terms.length;
  });
  const pairs = news.flatMap((next) => {
    const terms = listQueryTerms(next.text);
    const counts = new Uint32Array(olds.length);
    for (const term of terms) for (const index of holders.get(term) ?? []) counts[index] = (counts[index] ?? 0) + 1;
    return olds.flatMap((old, index) => {
      const [shared = 0, size = 0] = [counts[index], sizes[index]];
      if (shared === 0) return [];
      const contained = shared > 1 ? (CONTAINED * shared) / Math.min(size, terms.length) : 0;
      const likeness =
        Math.max((2 * shared) / (size + terms.length), contained) + (old.label === next.label ? SAME_PLACE : 0);
      return likeness >= (old.minLikeness ?? MIN_LIKENESS) ? { old, next, likeness } : [];
    });
  });
  return pairs.sort((a, b) => b.likeness - a.likeness);
}

/** For each point, its earlier self: the same text in the same place, else anywhere, else the most similar text. */
export function matchPoints<Old extends Earlier, New extends Placed>(olds: Old[], news: New[]): Map<New, Old> {
  const matched = new Map<New, Old>();
  const free = new Set(olds);
  const pair = (next: New, old: Old | undefined): void => {
    if (old && !matched.has(next) && free.delete(old)) matched.set(next, old);
  };
  const unmatched = (): New[] => news.filter((next) => !matched.has(next));
  for (const identify of [
    ({ label, text }: Placed) => `${label}\n${foldSpace(text)}`,
    ({ text }: Placed) => foldSpace(text),
  ]) {
    const waiting = new Map<string, Old[]>();
    for (const old of free) waiting.get(identify(old))?.push(old) ?? waiting.set(identify(old), [old]);
    for (const next of unmatched()) pair(next, waiting.get(identify(next))?.shift());
  }
  for (const { old, next } of rankEdits([...free], unmatched())) pair(next, old);
  return matched;
}
