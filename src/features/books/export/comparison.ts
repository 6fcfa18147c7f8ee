import { diffArrays } from "diff";
import { splitWords } from "../../../lib/text/words.ts";
import { foldQuotes } from "../chapters/alignment.ts";
import { type Paragraph, type Run, readRuns } from "./paragraphs.ts";

const MIN_LIKENESS = 0.4;
const LOOKAHEAD = 10;

export const describeLook = ({ isItalic, isBold, isStruck }: Run): string =>
  [isItalic, isBold, isStruck].map(Number).join("");

/** Equal for paragraphs that print alike, however they are marked up. Word moves punctuation in and out of italics. */
export function identifyParagraph({ kind, runs }: Pick<Paragraph, "kind" | "runs">, foldsQuotes = false): string {
  const text = readRuns(runs)
    .replace(/[^\S\n\u00a0\u202f]+/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .trim();
  const looks = runs.map((run) =>
    describeLook(kind === "heading" ? { ...run, isBold: false } : run).repeat(
      run.text.match(/[\p{L}\p{N}]/gu)?.length ?? 0,
    ),
  );
  return `${kind} ${foldsQuotes ? foldQuotes(text).replace(/ ?" ?/g, '"') : text} ${looks.join("")}`;
}

/** The share of their words that two texts have in common. */
export function measureLikeness(a: string, b: string): number {
  const [words, others] = [splitWords(a), splitWords(b)];
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const shared = others.filter((word) => counts.set(word, (counts.get(word) ?? 0) - 1) && (counts.get(word) ?? 0) >= 0);
  return (2 * shared.length) / Math.max(1, words.length + others.length);
}

/** One paragraph in two states. One that was added has no `before`, and one that was removed no `after`. */
export interface Pairing<Item> {
  before?: Item | undefined;
  after?: Item | undefined;
  isSame?: boolean;
}

type Comparable = Pick<Paragraph, "runs"> & { kind: string };

/** As many as were removed have been added, so each has taken one's place. Otherwise nothing says which is which. */
function pairByPosition<Item extends Comparable>(olds: Item[], news: Item[]): Pairing<Item>[] {
  if (olds.length === news.length && olds.every(({ kind }, index) => kind === news[index]?.kind))
    return olds.map((before, index) => ({ before, after: news[index] }));
  return [...olds.map((before) => ({ before })), ...news.map((after) => ({ after }))];
}

function pairByLikeness<Item extends Comparable>(olds: Item[], news: Item[]): Pairing<Item>[] {
  const pairings: Pairing<Item>[] = [];
  let [oldsDone, newsDone] = [0, 0];
  for (const [index, before] of olds.entries()) {
    const likenesses = news
      .slice(newsDone, newsDone + LOOKAHEAD + index - oldsDone)
      .map(({ kind, runs }) => (kind === before.kind ? measureLikeness(readRuns(before.runs), readRuns(runs)) : 0));
    const best = Math.max(...likenesses);
    if (best < MIN_LIKENESS) continue;
    const at = newsDone + likenesses.indexOf(best);
    pairings.push(...pairByPosition(olds.slice(oldsDone, index), news.slice(newsDone, at)), {
      before,
      after: news[at],
    });
    [oldsDone, newsDone] = [index + 1, at + 1];
  }
  return [...pairings, ...pairByPosition(olds.slice(oldsDone), news.slice(newsDone))];
}

/** In the order of both texts. */
export function pairParagraphs<Item extends Comparable>(
  olds: Item[],
  news: Item[],
  identify: (item: Item) => string,
): Pairing<Item>[] {
  const pairings: Pairing<Item>[][] = [];
  let [old, now, oldsDone, newsDone] = [0, 0, 0, 0];
  const closeRun = (): void => void pairings.push(pairByLikeness(olds.slice(oldsDone, old), news.slice(newsDone, now)));
  for (const { added, removed, count } of diffArrays(olds.map(identify), news.map(identify))) {
    if (!added && !removed) {
      closeRun();
      pairings.push(
        olds.slice(old, old + count).map((before, step) => ({ before, after: news[now + step], isSame: true })),
      );
      [oldsDone, newsDone] = [old + count, now + count];
    }
    if (!added) old += count;
    if (!removed) now += count;
  }
  closeRun();
  return pairings.flat();
}
