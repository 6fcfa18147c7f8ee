import { lineAt, sentenceAt } from "../../../lib/text/quotation.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Citation } from "../results/shared.ts";

/** Written with a full stop and without, as it stands in a pattern. */
const ABBREVIATION = /\b(mrs?|ms|dr|st|mme|mlle|prof|capt|col|gen|lt|sgt|rev|fr|sra?|jr)(?:\\\.)? /gi;

/** Finds whole phrases, the longest first, however they are wrapped, emphasised or quoted. */
export function findPhrases(phrases: string[], flags: "i" | ""): (text: string) => RegExpExecArray[] {
  const spellings = [...new Set(phrases.flatMap((phrase) => [phrase.normalize("NFC"), phrase.normalize("NFD")]))];
  const patterns = spellings
    .sort((a, b) => b.length - a.length)
    .map((phrase) =>
      wholePhrase(phrase.trim().replace(/\s+/g, " "))
        .source.replace(/['‘’]/g, "['‘’]")
        .replace(/["“”]/g, '["“”]')
        .replace(ABBREVIATION, "$1\\.? ")
        .replaceAll(" ", "[*_]*\\s+[*_]*"),
    );
  const pattern = new RegExp(patterns.join("|"), `gu${flags}`);
  return (text) => [...text.matchAll(pattern)];
}

/** The offsets must be in order. */
export function citeEach({ draft: { text }, label }: Chapter, offsets: number[]): Citation[] {
  let [line, counted] = [1, 0];
  return offsets.map((offset) => {
    line += lineAt(text.slice(counted, offset), offset - counted) - 1;
    counted = offset;
    return { chapter: label, line, text: sentenceAt(text, offset) };
  });
}
