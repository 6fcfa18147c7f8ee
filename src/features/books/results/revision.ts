import * as z from "zod";
import { Running } from "../../../models/results.ts";
import { either, fields, flag, list, number, Paged, result, text, texts } from "../../../tool/results.ts";
import { Author, NeedsHost } from "./pipeline.ts";
import { chapterLabel, KeptWords, Standing, Undo } from "./shared.ts";

const ShownSuggestion = result(() => ({
  id: text("Pass it to `resolve_suggestion`."),
  chapter: chapterLabel().nullable().describe("Its chapter, or null if that has been removed."),
  line: number("The line on which its passage now begins.").optional(),
  before: text("The passage. Empty for an insertion."),
  after: text("What is to stand in its place. Empty for a deletion. A comment has none.").optional(),
  context: text("For a short passage, its sentence, with `[-removed-]` and `{+added+}`.").optional(),
  author: text("Who made it: a person, a model or `host`."),
  comment: text("What they say, or the notes that it answers.").optional(),
  moves_with: text("The other half of a move. The two are decided together.").optional(),
  gone: flag("Its passage has been changed or removed, so it cannot be accepted."),
  overlaps: texts("The open suggestions that change the same words. Only one of them can be accepted.").optional(),
})).meta({ title: "Suggestion" });
export type ShownSuggestion = z.output<typeof ShownSuggestion>;

export const SuggestionPage = result(() => ({
  suggestions: list(ShownSuggestion, "In the book's order."),
  ...fields(Paged),
}));
export type SuggestionPage = z.output<typeof SuggestionPage>;

const Suggested = result(() => ({
  status: z.literal("done").describe("The suggestion is recorded. The chapter has not changed."),
  ...fields(ShownSuggestion),
  left_out: texts("What the answer said before or after the prose.").optional(),
  next: text("What to do with it."),
  ...fields(Author),
}));
const NotSuggested = result(() => ({
  status: z.literal("not_taken").describe("No suggestion was made."),
  chapter: chapterLabel(),
  warning: text("Says why, and where the answer is kept."),
  ...fields(Author),
}));
export type RevisedPassage = z.output<typeof Suggested | typeof NotSuggested>;
export const RevisionResult = either(Suggested, NotSuggested, NeedsHost, Running);

const ChapterStage = result(() => ({ chapter: chapterLabel(), stage: fields(Standing).stage }));

export const Resolution = result(() => ({
  action: text("What was done."),
  count: number("To how many suggestions and findings."),
  resolved: texts("Their ids, up to 200."),
  skipped: list(
    z.object({ id: text("Its id."), reason: text("Why.") }),
    "Those to which it could not be done.",
  ).optional(),
  chapters: list(ChapterStage, "The chapters that they are in."),
  open: number("How many suggestions of the book are still open."),
  ...fields(Undo),
}));
export type Resolution = z.output<typeof Resolution>;

export const KeptPassages = result(() => ({
  chapter: chapterLabel(),
  released: flag("The passage is no longer kept."),
  kept: list(KeptWords, "The chapter's kept passages."),
}));
export type KeptPassages = z.output<typeof KeptPassages>;

export const ListedSnapshot = result(() => ({
  name: text("Its name."),
  at: text("When it was taken, in ISO 8601."),
  automatic: flag("It was taken before a call that changed several chapters."),
  chapters: number("How many chapters the book had."),
}));
export type ListedSnapshot = z.output<typeof ListedSnapshot>;

const RestoredBook = result(() => ({
  restored: text("The snapshot's name."),
  at: text("When it was taken, in ISO 8601."),
  chapters: number("How many chapters the book now has."),
  changed: number("How many were changed, moved, brought back or removed."),
  ...fields(Undo),
})).describe("With a name");
export type RestoredBook = z.output<typeof RestoredBook>;

export const RestoreResult = either(
  RestoredBook,
  result(() => ({ snapshots: list(ListedSnapshot, "The latest first.") })).describe("Without a name"),
);

const EarlyMention = result(() => ({
  chapter: chapterLabel(),
  line: number("The line that it is on."),
  quote: text("The sentence."),
  fact_id: text("The fact that it touches on.").optional(),
  message: text("What it now comes before."),
}));
export type EarlyMention = z.output<typeof EarlyMention>;

export const MovedScene = result(() => ({
  chapter: chapterLabel(),
  scene: number("Its number there."),
  facts_moved: texts("The ids of the facts that went with it."),
  mentioned_early: list(EarlyMention, "The places that now mention something before it happens."),
  omitted: number("How many more such places there are.").optional(),
  chapters: list(ChapterStage, "The chapters that changed."),
  warning: text("Says what an export needs in order to have the scene once.").optional(),
  ...fields(Undo),
}));
export type MovedScene = z.output<typeof MovedScene>;
