import type { Span } from "../../../lib/text/quotation.ts";
import {
  align,
  applyEdits,
  type Edit,
  foldQuotes,
  hasCurledQuotes,
  shiftSpan,
  sliceSpan,
} from "../chapters/alignment.ts";
import { identifyParagraph, type Pairing, pairParagraphs } from "../export/comparison.ts";
import { type Paragraph, paragraphsIn, readRuns } from "../export/paragraphs.ts";

/** Holds a comment's place, so that offsets stay right. */
const FILLER = "\ue000";

/** What an export has done to a text on its way out, none of which is a change when the file comes back. */
export interface Printing {
  /** How long the heading is that a text opens with, if exports leave that out. */
  measureOwnHeading(text: string): number;
  isTypeset: boolean;
  /** All that has changed here since came from the editor, who is in no conflict with themselves. */
  hasOnlyAccepted: boolean;
}

interface Unit extends Paragraph {
  key: string;
}

function listUnits(text: string, printing: Printing | undefined): Unit[] {
  const skipped = printing?.measureOwnHeading(text) ?? 0;
  const masked = printing ? text.replace(/ ?<!--.{0,20000}?-->/gs, (comment) => FILLER.repeat(comment.length)) : text;
  const paragraphs = paragraphsIn(masked)
    .map((paragraph) => ({
      ...paragraph,
      runs: paragraph.runs.map((run) => ({ ...run, text: run.text.replaceAll(FILLER, "") })),
    }))
    .filter(
      ({ kind, runs, span }) => span.start >= skipped && (kind === "break" || runs.some((run) => run.text.trim())),
    );
  const isBreak = (index: number): boolean => (paragraphs[index]?.kind ?? "break") === "break";
  // An import keeps no break at either end of a chapter, and no two together.
  return paragraphs
    .filter((_, index) => !isBreak(index) || !(isBreak(index - 1) || index === paragraphs.length - 1))
    .map((paragraph) => ({ ...paragraph, key: identifyParagraph(paragraph, printing?.isTypeset) }));
}

const joinKeys = (units: Unit[] = []): string => units.map(({ key }) => key).join("\n");

export const printsAlike = (a: string, b: string, printing: Printing): boolean =>
  a === b || joinKeys(listUnits(a, printing)) === joinKeys(listUnits(b, printing));

/** Names each change of a word, or of a paragraph's emphasis, by its place in the base and what stands there now. */
export function listPrintedChanges(base: string, theirs: string, printing: Printing | undefined): string[] {
  if (base === theirs) return [];
  const pairings = pairParagraphs(listUnits(base, printing), listUnits(theirs, printing), ({ key }) => key);
  return pairings.flatMap(({ before, after, isSame }) => {
    if (isSame) return [];
    const [old = "", now = ""] = [before, after].map((unit) => foldQuotes(readRuns(unit?.runs ?? [])));
    const words = align(old, now)
      .filter(({ only }) => !only)
      .map(({ from, to }) => `${from.start} ${sliceSpan(now, to)}`);
    return (words.length > 0 ? words : [after?.key]).map((change) => `${before?.span.start} ${change}`);
  });
}

/** What one side made of each paragraph of the base, and what it added after each. */
function compare(
  base: Unit[],
  side: Unit[],
): { fates: Map<Unit, Pairing<Unit>>; added: Map<Unit | undefined, Unit[]> } {
  const [fates, added] = [new Map<Unit, Pairing<Unit>>(), new Map<Unit | undefined, Unit[]>()];
  let last: Unit | undefined;
  for (const pairing of pairParagraphs(base, side, ({ key }) => key)) {
    last = pairing.before ?? last;
    if (pairing.before) fates.set(pairing.before, pairing);
    else if (pairing.after) added.set(last, [...(added.get(last) ?? []), pairing.after]);
  }
  return { fates, added };
}

/** Both sides' changes to one paragraph, if none touches another. */
function mergeWords(base: string, ours: string, theirs: string): Edit[] | undefined {
  const [mine, yours] = [align(base, ours), align(base, theirs).filter(({ only }) => !only)];
  const touches = (a: Span, b: Span): boolean => a.start <= b.end && b.start <= a.end;
  if (yours.some(({ from }) => mine.some((hunk) => !hunk.only && touches(hunk.from, from)))) return undefined;
  return yours.map(({ from, to }) => ({ ...shiftSpan(mine, from), text: sliceSpan(theirs, to) }));
}

/** The book's text with the file's changes to the base. Undefined if both have changed one paragraph. */
export function mergeTexts(base: string, ours: string, theirs: string, printing?: Printing): string | undefined {
  const units = listUnits(base, printing);
  const ourUnits = listUnits(ours, printing);
  const [here, there] = [compare(units, ourUnits), compare(units, listUnits(theirs, printing))];
  const restyle = printing?.isTypeset && !hasCurledQuotes(ours) ? foldQuotes : (text: string): string => text;
  /** Only the words that differ, so that the book's own wrapping, markup and comments stay. */
  const reword = ({ span }: Unit, to: Unit): Edit[] => {
    const text = sliceSpan(theirs, to.span);
    const hunks = align(sliceSpan(ours, span), text).filter(
      ({ only }) => !only || (only === "quotes" && !printing?.isTypeset),
    );
    if (!printing || hunks.length === 0) return [{ ...span, text: restyle(text) }];
    return hunks.map(({ from, to }) => ({
      start: span.start + from.start,
      end: span.start + from.end,
      text: restyle(sliceSpan(text, to)),
    }));
  };
  const edits: Edit[] = [];
  let standing: Unit | undefined;
  for (const unit of [undefined, ...units]) {
    const [mine, yours] = unit ? [here.fates.get(unit), there.fates.get(unit)] : [];
    const isTheirs = yours && !yours.isSame && mine?.after?.key !== yours.after?.key;
    if (isTheirs && !mine?.isSame) {
      if (!(printing?.hasOnlyAccepted && unit && mine?.after && yours.after)) return undefined;
      const { span } = mine.after;
      const words = mergeWords(sliceSpan(base, unit.span), sliceSpan(ours, span), sliceSpan(theirs, yours.after.span));
      if (!words) return undefined;
      for (const { start, end, text } of words)
        edits.push({ start: span.start + start, end: span.start + end, text: restyle(text) });
    } else if (isTheirs && mine?.after && yours.after) edits.push(...reword(mine.after, yours.after));
    if (isTheirs && mine?.after && !yours.after) {
      const { start, end } = mine.after.span;
      const gap = ours.slice(end, end + 100).match(/^(?:\n>(?=\n)|\s)*/)?.[0] ?? "";
      edits.push({ start, end: end + gap.length, text: "" });
    } else standing = mine?.after ?? standing;

    const [myAdded, yourAdded] = [here.added.get(unit), there.added.get(unit)];
    if (myAdded && yourAdded && joinKeys(myAdded) !== joinKeys(yourAdded)) return undefined;
    standing = myAdded?.at(-1) ?? standing;
    if (!yourAdded || myAdded) continue;
    const text = restyle(theirs.slice(yourAdded[0]?.span.start, yourAdded.at(-1)?.span.end));
    const at = standing?.span.end ?? ourUnits[0]?.span.start ?? ours.length;
    edits.push({ start: at, end: at, text: standing ? `\n\n${text}` : `${text}\n\n` });
  }
  return edits.length > 0 ? `${applyEdits(ours, edits).text.trimEnd()}\n` : ours;
}
