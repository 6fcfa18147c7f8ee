import * as z from "zod";
import { boolean, fields, flag, list, number, Paged, result, text, texts } from "../../../tool/results.ts";
import type { Fact, Phase } from "../folder/formats.ts";
import { chapterLabel, faultWarning } from "./shared.ts";

export const SavedCharacter = result(() => ({
  name: text("The character's name."),
  created: boolean("Whether the character is new."),
}));
export type SavedCharacter = z.output<typeof SavedCharacter>;

const Plan = result(
  () =>
    ({
      premise: text("What the book is about.").optional(),
      characters: text("The plan's account of the characters.").optional(),
      world: text("The setting and its rules.").optional(),
      outline: text("The outline.").optional(),
      style: text("The style guide.").optional(),
    }) satisfies Record<Phase, z.ZodType>,
);

const ShownCharacter = result(() => ({
  name: text("The character's name."),
  aliases: texts("Their other names."),
  description: text("Who they are.").optional(),
  voice: text("How they speak.").optional(),
}));
export type ShownCharacter = z.output<typeof ShownCharacter>;

const OutlinedChapter = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  synopsis: text("What happens in it.").optional(),
  pov: text("Whose point of view it is told from.").optional(),
  target_words: number("How many words it is meant to have.").optional(),
}));
export type OutlinedChapter = z.output<typeof OutlinedChapter>;

/** Loose, since fields that an author adds to a fact by hand are shown too. */
const ShownFact = z.lazy(() =>
  z.looseObject({
    id: text("The fact's id."),
    fact: text("What is so."),
    quote: text("The words of the chapter that establish it.").optional(),
    about: texts("Who or what it is about."),
    secret: flag("The writer is told not to reveal it."),
    replaces: text("The id of the fact that it ended.").optional(),
    status: z.enum(["open", "paid", "dropped"]).optional().describe("`open` for a set-up, `paid` for its pay-off."),
    chapter: chapterLabel(),
  } satisfies Record<Exclude<keyof typeof Fact.shape, "chapter_id"> | "chapter", z.ZodType>),
);
export type ShownFact = z.output<typeof ShownFact>;

export const BiblePage = result(() => ({
  title: text("The book's title."),
  author: text("Its author.").optional(),
  language: text("Its language.").optional(),
  plan: Plan.describe("The text of each phase of planning, as far as it is on this page."),
  characters: list(ShownCharacter, "The characters."),
  chapters: list(OutlinedChapter, "The chapters as they are planned."),
  facts: list(ShownFact, "The facts that hold at the end of the book."),
  ...fields(Paged),
}));
export type BiblePage = z.output<typeof BiblePage>;

export const RecordedFact = result(() => ({
  id: text("The fact's id."),
  chapter: chapterLabel(),
  warning: text("Says that `quote` is not in the chapter. The fact is recorded all the same.").optional(),
}));
export type RecordedFact = z.output<typeof RecordedFact>;

/** In the order in which they are listed: the few that surely need an answer come before the many that may. */
export const FINDING_KINDS = [
  "unsupported",
  "out_of_order",
  "near_name",
  "unreviewed_edit",
  "open_setup",
  "marker",
  "ripple",
] as const;

const ContinuityFinding = result(() => ({
  id: text("Pass it to `resolve_suggestion` to dismiss it, or to `revise_passage` as `finding`."),
  kind: z.enum(FINDING_KINDS).describe("What sort of finding it is. [Books](../books.md) explains each."),
  chapter: chapterLabel(),
  line: number("The line that it is on.").optional(),
  quote: text("The words that it is about.").optional(),
  fact_id: text("The id of the fact that it is about.").optional(),
  from_chapter: chapterLabel().optional().describe("For a ripple, the chapter whose change set it off."),
  message: text("What may be wrong."),
}));
export type ContinuityFinding = z.output<typeof ContinuityFinding>;

export const ContinuityPage = result(() => ({
  findings: list(ContinuityFinding, "The findings, those that surely need an answer first."),
  counts: z.record(z.string(), z.number()).describe("How many findings there are of each kind, on all pages."),
  warning: faultWarning(),
  ...fields(Paged),
}));
export type ContinuityPage = z.output<typeof ContinuityPage>;
