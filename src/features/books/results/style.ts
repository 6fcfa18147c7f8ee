import * as z from "zod";
import { fields, list, number, Paged, result, text, texts } from "../../../tool/results.ts";
import { chapterLabel, faultWarning } from "./shared.ts";

export const STYLE_KINDS = ["drift", "pet_word", "filler", "repeated_phrase", "echo", "long_sentence"] as const;

const StyleFinding = result(() => ({
  kind: z.enum(STYLE_KINDS).describe("What sort of finding it is. [The story bible](../bible.md#style) explains each."),
  words: text("The word or phrase.").optional(),
  count: number("How often it comes, or how many words the sentence has.").optional(),
  message: text("What was noticed."),
  chapter: chapterLabel(),
  line: number("The line of its first place."),
  quote: text("The sentence there."),
  also_at: list(z.object({ chapter: chapterLabel(), line: number("The line.") }), "Up to five more places.").optional(),
}));
export type StyleFinding = z.output<typeof StyleFinding>;

const StyleFigures = result(() => ({
  words: number("How many words there are."),
  sentences: z
    .object({
      count: number("How many there are."),
      mean: number("Their mean length."),
      median: number("Their median length."),
      shortest: number("The least."),
      longest: number("The most."),
    })
    .describe("The sentences, and their lengths in words."),
  dialogue_share: number("The share of the words that are spoken, from 0 to 1."),
})).meta({ title: "Style figures" });
export type StyleFigures = z.output<typeof StyleFigures>;

const Drift = result(() => ({
  chapter: chapterLabel(),
  distance: number(
    "The mean of its distances, in the author's standard deviations. The author's own are near 1 or below.",
  ),
}));
export type Drift = z.output<typeof Drift>;

const ChapterFigures = result(() => ({
  chapter: chapterLabel(),
  words: number("How many words it has."),
  mean_sentence: number("Its sentences' mean length."),
  dialogue_share: fields(StyleFigures).dialogue_share,
}));

export const StyleReport = result(() => ({
  chapter: chapterLabel().optional(),
  ...fields(StyleFigures),
  whole_book: StyleFigures.optional().describe("For one chapter, the book's figures to compare with."),
  chapters: list(ChapterFigures, "For the book, each chapter's figures. On the first page only.").optional(),
  drift: list(Drift, "How far each chapter that a model drafted is from the author's own."),
  findings: list(StyleFinding, "The worst of each kind first."),
  counts: z.record(z.string(), z.number()).describe("How many findings there are of each kind, on all pages."),
  needs_english: texts("The checks that work only in English."),
  not_checked: texts("The checks that were not made, and why.").optional(),
  warning: faultWarning(),
  ...fields(Paged),
}));
export type StyleReport = z.output<typeof StyleReport>;
