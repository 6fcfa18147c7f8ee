import * as z from "zod";
import { Running } from "../../../models/results.ts";
import { boolean, either, fields, flag, list, number, Paged, result, text, texts } from "../../../tool/results.ts";
import type { Fact, Phase } from "../folder/formats.ts";
import { Author, NeedsHost } from "./pipeline.ts";
import { Citation, chapterLabel, earlierBook, factsLeftOut, faultWarning, Next } from "./shared.ts";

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

const ShownEntry = result(() => ({
  name: text("The character's name."),
  aliases: texts("Their other names."),
  description: text("Who they are.").optional(),
  voice: text("How they speak.").optional(),
  secret: text("What the writer is not told at first. Left out as of a chapter before it comes out.").optional(),
  secret_until: chapterLabel().optional().describe("The chapter in which it comes out."),
  book: earlierBook(),
})).meta({ title: "Bible entry" });
export type ShownEntry = z.output<typeof ShownEntry>;

const OutlinedChapter = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  synopsis: text("What happens in it.").optional(),
  pov: text("Whose point of view it is told from.").optional(),
  target_words: number("How many words it is meant to have.").optional(),
  time: text("When it happens in the story.").optional(),
  plant: texts("The set-ups that it is to plant.").optional(),
}));
export type OutlinedChapter = z.output<typeof OutlinedChapter>;

/** Loose, since fields that an author adds to a fact by hand are shown too. */
const ShownFact = z
  .lazy(() =>
    z.looseObject({
      id: text("The fact's id."),
      fact: text("What is so."),
      quote: text("The words of the chapter that establish it.").optional(),
      about: texts("Who or what it is about."),
      secret: flag("The writer is told not to reveal it."),
      replaces: text("The id of the fact that it ended.").optional(),
      status: z.enum(["open", "paid", "dropped"]).optional().describe("`open` for a set-up, `paid` for its pay-off."),
      known_by: texts("Who knows it when it is established.").optional(),
      learned: list(z.object({ name: text("Who."), chapter: chapterLabel() }), "Who has learned it since.").optional(),
      time: text("When it happens in the story.").optional(),
      from_reading: flag("`read_chapter` recorded it."),
      chapter: chapterLabel(),
      book: earlierBook(),
    } satisfies Record<
      Exclude<keyof typeof Fact.shape, "chapter_id" | "as_read"> | "chapter" | "book" | "learned",
      z.ZodType
    >),
  )
  .meta({ title: "Fact" });
export type ShownFact = z.output<typeof ShownFact>;

const TimelineEvent = result(() => ({
  time: text("When it happens, as that was given."),
  label: text("The words after the date or the day's number.").optional(),
  event: text("The fact, or the chapter's synopsis or title."),
  chapter: chapterLabel(),
  book: earlierBook(),
  fact_id: text("The fact's id, unless it is a chapter.").optional(),
  flashback: flag("It is told after something that happens on a later day."),
}));
export type TimelineEvent = z.output<typeof TimelineEvent>;

export const BiblePage = result(() => ({
  title: text("The book's title."),
  author: text("Its author.").optional(),
  language: text("Its language.").optional(),
  follows: text("The book that it is the sequel of.").optional(),
  pitch: text("The author's own notes on the premise.").optional(),
  plan: Plan.describe("The text of each phase of planning, as far as it is on this page."),
  characters: list(ShownEntry, "The characters."),
  chapters: list(OutlinedChapter, "The chapters as they are planned."),
  places: list(ShownEntry, "The places.").optional(),
  things: list(ShownEntry, "The things.").optional(),
  groups: list(ShownEntry, "The groups.").optional(),
  facts: list(ShownFact, "The facts that hold at the end of the book, or of the chapter `as_of`."),
  knows: list(ShownFact, "With `about`, the facts that they are said to know by then.").optional(),
  does_not_know: list(ShownFact, "With `about`, those that they are said not to.").optional(),
  timeline: list(TimelineEvent, "For that section, the events in the order in which they happen.").optional(),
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

export const Mentions = result(() => ({
  name: text("Its name in the bible, or else as it was given."),
  names: texts("The names that were looked for."),
  total: number("How many mentions there are."),
  first: Citation.nullable().describe("The first, or null if there is none."),
  last: Citation.nullable().describe("The last."),
  chapters: list(
    z.object({ chapter: chapterLabel(), count: number("How many mentions it has.") }),
    "The chapters that have any.",
  ),
  mentions: list(Citation, "The mentions, in the book's order."),
  not_counted: texts(
    "Names that share a part of it, and may be someone else's. Add as aliases those that are not.",
  ).optional(),
  earlier_books: list(
    z.object({
      book: text("Its slug."),
      total: number("How many mentions it has."),
      last: Citation.describe("The last."),
    }),
    "The earlier books of the series that mention it.",
  ).optional(),
  warning: faultWarning(),
  ...fields(Paged),
}));
export type Mentions = z.output<typeof Mentions>;

const ReadChapter = result(() => ({
  status: z
    .enum(["done", "unchanged", "unreadable"])
    .describe("`unchanged` if this text was read before, and `unreadable` if the answer was."),
  chapter: chapterLabel(),
  synopsis: text("Its synopsis now.").optional(),
  pov: text("Its point of view now.").optional(),
  added: texts("The characters, places, things and groups that are new in the bible.").optional(),
  facts_recorded: number("How many new facts were recorded.").optional(),
  facts_left_out: factsLeftOut(),
  names_left_out: texts("The names that the model gave, and that are not in the chapter.").optional(),
  warning: text("Says why the answer could not be used.").optional(),
  ...fields(Next),
  ...fields(Author),
})).describe("For one chapter");
export type ReadChapter = z.output<typeof ReadChapter>;

const ReadingEstimate = result(() => ({
  status: z.literal("estimate").describe("Nothing has been read."),
  chapters: number("How many chapters are still to be read."),
  estimated_tokens: number("About how many tokens that takes, in and out."),
  input_tokens: number("About how many go in."),
  ...fields(Next),
})).describe('With `chapter="all"`');
export type ReadingEstimate = z.output<typeof ReadingEstimate>;

const ReadBook = result(() => ({
  status: z
    .enum(["done", "partial"])
    .describe("`partial` if some chapters are still unread. The same call goes on with them."),
  read: number("How many chapters this call has read."),
  remaining: number("How many are still unread."),
  facts_recorded: number("How many new facts were recorded."),
  facts_left_out: factsLeftOut(),
  warning: text("Says why some are unread.").optional(),
})).describe("With `confirm`");
export type ReadBook = z.output<typeof ReadBook>;

export const ReadingResult = either(ReadChapter, ReadingEstimate, ReadBook, NeedsHost, Running);
