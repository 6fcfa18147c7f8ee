import * as z from "zod";
import { either, type Fields, fields, flag, list, number, Paged, result, text } from "../../../tool/results.ts";
import type { Approval, Review, Version } from "../folder/formats.ts";
import {
  ChapterRow,
  chapterLabel,
  earlierBook,
  faultWarning,
  KeptWords,
  Marker,
  ReviewFinding,
  Standing,
  Undo,
  Unpaged,
} from "./shared.ts";

const ShownVersion = result(() => ({
  number: number("Its number, from 1."),
  ...({
    version: text("Its hash."),
    at: text("When it was kept, in ISO 8601."),
    by: z.enum(["model", "host", "author", "import"]).describe("Who wrote it."),
    words: number("How many words it has."),
    model: text("The model that wrote it.").optional(),
    partial: flag("The model was cut off before the end."),
    beside: flag("It was never the draft, since the author's own text held that place, or it was not taken."),
    cause: text(
      "What made it of the version before: `suggestion`, `rename`, `scene`, `merge` or `restore`.",
    ).optional(),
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
    }) satisfies Fields<Omit<Review, "facts" | "liked">>,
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
      carried_over: text("The kind of change over which an earlier approval was carried.").optional(),
    }) satisfies Fields<Approval>,
);

export const ChapterText = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  stage: fields(Standing).stage,
  version: text("The version that is shown."),
  words: number("How many words that version has."),
  scenes: number("How many scenes it has."),
  kept: list(KeptWords, "The passages that `keep_passage` protects. On the first page only.").optional(),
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

const DoubtfulPlace = result(() => ({
  chapter: chapterLabel().optional(),
  line: number("The line, if it is in the chapter's text.").optional(),
  in: text("Where it is, if not in a chapter's text.").optional(),
  quote: text("The sentence."),
}));
export type DoubtfulPlace = z.output<typeof DoubtfulPlace>;

const SentenceChange = result(() => ({
  chapter: chapterLabel(),
  line: number("The line that it is on."),
  before: text("The sentence as it is."),
  after: text("The sentence as it would be."),
}));
export type SentenceChange = z.output<typeof SentenceChange>;

const EditReport = result(() => ({
  dry_run: flag("Nothing was changed."),
  changes: list(SentenceChange, "In a dry run, each change in its sentence.").optional(),
  omitted_changes: number("How many more changes there are.").optional(),
  doubtful: list(DoubtfulPlace, "Where a rename left the word alone, since it may be something else.").optional(),
  omitted_doubtful: number("How many more such places there are.").optional(),
  ...fields(Undo),
}));
export type EditReport = z.output<typeof EditReport>;

const EditedChapter = result(() => ({
  ...fields(EditReport),
  ...fields(ChapterRow),
  replaced: number("How many times `find` was replaced.").optional(),
  version: text("The version of its text now."),
  new_chapter: ChapterRow.optional().describe("The chapter that `split_at` made."),
  warning: text("Says that a brief edited by hand overrides the changed plan.").optional(),
})).describe("For one chapter");
export type EditedChapter = z.output<typeof EditedChapter>;

const RemovedChapter = result(() => ({
  ...fields(EditReport),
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

export const EditResult = either(
  EditedChapter,
  RemovedChapter,
  result(() => ({
    chapters: list(Replacements, "The chapters that changed."),
    ...fields(Unpaged),
    ...fields(EditReport),
  })).describe('With `chapter="all"`'),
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
  book: earlierBook(),
  chapter: chapterLabel(),
  line: number("The line that matches best."),
  text: text("The passage."),
  by_meaning: flag("It holds no word of the query, and was found by its meaning alone."),
}));
export type ManuscriptHit = z.output<typeof ManuscriptHit>;

export const ManuscriptHits = result(() => ({
  hits: list(ManuscriptHit, "The matching passages, best first. With `exact`, the sentences in order."),
  total: number("With `exact`, how many occurrences there are.").optional(),
  omitted: number("How many more passages match."),
  next_cursor: fields(Paged).next_cursor,
  warning: faultWarning(),
}));
export type ManuscriptHits = z.output<typeof ManuscriptHits>;

export const MarkerPage = result(() => ({
  markers: list(Marker, "The markers, in the book's order."),
  ...fields(Paged),
}));
export type MarkerPage = z.output<typeof MarkerPage>;
