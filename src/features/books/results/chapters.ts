import * as z from "zod";
import { either, type Fields, fields, flag, list, number, Paged, result, text } from "../../../tool/results.ts";
import type { Approval, Review, Version } from "../folder/formats.ts";
import { ChapterRow, chapterLabel, faultWarning, Marker, ReviewFinding, Standing, Unpaged } from "./shared.ts";

const ShownVersion = result(() => ({
  number: number("Its number, from 1."),
  ...({
    version: text("Its hash."),
    at: text("When it was kept, in ISO 8601."),
    by: z.enum(["model", "host", "author", "import"]).describe("Who wrote it."),
    words: number("How many words it has."),
    model: text("The model that wrote it.").optional(),
    partial: flag("The model was cut off before the end."),
    beside: flag("It was never the draft, since the author's own text held that place."),
  } satisfies Fields<Version>),
  approved: flag("It is the approved text."),
}));
export type ShownVersion = z.output<typeof ShownVersion>;

const ShownReview = result(
  () =>
    ({
      reviewer: text("`editor`, or the name of a further pass."),
      version: text("The version that was reviewed."),
      at: text("When it was reviewed, in ISO 8601."),
      model: text("The model that reviewed it.").optional(),
      verdict: z.enum(["approve", "revise", "unreadable"]).describe("The reviewer's verdict."),
      findings: list(ReviewFinding, "What the reviewer found."),
      report: text("The file in the book's folder that holds the whole report."),
    }) satisfies Fields<Omit<Review, "facts">>,
);
export type ShownReview = z.output<typeof ShownReview>;

const ShownApproval = result(
  () =>
    ({
      version: text("The approved version."),
      at: text("When it was approved, in ISO 8601."),
      how: z.enum(["reviewed", "forced", "minor_edit", "imported", "restructured"]).describe("How it was approved."),
      forced: flag("It was approved without its reviews."),
      from: text("For a minor edit, the version whose reviews it carries.").optional(),
      reviews: number("How many reviews had been made by then."),
    }) satisfies Fields<Approval>,
);

export const ChapterText = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  stage: fields(Standing).stage,
  version: text("The version that is shown."),
  words: number("How many words that version has."),
  path: text("The file that holds the chapter's draft."),
  text: text("One page of the text. The pages join to exactly the whole."),
  versions: list(ShownVersion, "The latest versions, oldest first. On the first page only.").optional(),
  reviews: list(ShownReview, "The latest reviews, oldest first. On the first page only.").optional(),
  approval: ShownApproval.optional().describe("The latest approval. On the first page only."),
  omitted: z
    .object({
      versions: number("Earlier versions that are not listed."),
      reviews: number("Earlier reviews that are not listed."),
    })
    .optional()
    .describe("What did not fit the result."),
  next_cursor: fields(Paged).next_cursor,
}));
export type ChapterText = z.output<typeof ChapterText>;

const EditedChapter = result(() => ({
  ...fields(ChapterRow),
  replaced: number("How many times `find` was replaced.").optional(),
  version: text("The version of its text now."),
  new_chapter: ChapterRow.optional().describe("The chapter that `split_at` made."),
  warning: text("Says that a brief edited by hand overrides the changed plan.").optional(),
})).describe("For one chapter");
export type EditedChapter = z.output<typeof EditedChapter>;

const RemovedChapter = result(() => ({
  removed: text("The title of the chapter that was removed."),
  note: text("Says where its files are kept."),
  chapters: number("How many chapters are left."),
})).describe("With `remove`");
export type RemovedChapter = z.output<typeof RemovedChapter>;

const Replacements = result(() => ({
  chapter: chapterLabel(),
  replaced: number("How many times `find` was replaced in it."),
  stage: fields(Standing).stage,
}));
export type Replacements = z.output<typeof Replacements>;

export const EditResult = either(
  EditedChapter,
  RemovedChapter,
  result(() => ({ chapters: list(Replacements, "The chapters that changed."), ...fields(Unpaged) })).describe(
    'With `chapter="all"`',
  ),
);
export type EditResult = z.output<typeof EditResult>;

export const ChapterDiff = result(() => ({
  chapter: chapterLabel(),
  from: text("The earlier version.").optional(),
  to: text("The later version.").optional(),
  changed_words: number("How many words differ. One that takes another's place counts once.").optional(),
  diff: text("One page of the changes, as `[-removed-]` and `{+added+}`, with a little text around each."),
  note: text("Why there is nothing to compare.").optional(),
  next_cursor: fields(Paged).next_cursor,
}));
export type ChapterDiff = z.output<typeof ChapterDiff>;

const ManuscriptHit = result(() => ({
  chapter: chapterLabel(),
  line: number("The line that matches best."),
  text: text("The passage."),
  by_meaning: flag("It holds no word of the query, and was found by its meaning alone."),
}));
export type ManuscriptHit = z.output<typeof ManuscriptHit>;

export const ManuscriptHits = result(() => ({
  hits: list(ManuscriptHit, "The matching passages, best first."),
  omitted: number("How many more passages match."),
  warning: faultWarning(),
}));
export type ManuscriptHits = z.output<typeof ManuscriptHits>;

export const MarkerPage = result(() => ({
  markers: list(Marker, "The markers, in the book's order."),
  ...fields(Paged),
}));
export type MarkerPage = z.output<typeof MarkerPage>;
