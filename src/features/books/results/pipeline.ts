import * as z from "zod";
import { Provenance, Running } from "../../../models/results.ts";
import { either, fields, flag, list, number, Paged, result, text, texts } from "../../../tool/results.ts";
import { PHASES } from "../folder/formats.ts";
import {
  bookName,
  ChapterRow,
  chapterLabel,
  factsLeftOut,
  Next,
  ReviewFinding,
  Standing,
  Strays,
  Undo,
  Unpaged,
} from "./shared.ts";

export const PipelineStatus = result(() => ({
  book: bookName(),
  title: text("The book's title."),
  third_agents: texts("The review passes that follow the editor's."),
  words: number("How many words its drafts have."),
  ...fields(Next),
  ...fields(Strays),
  chapters: list(ChapterRow, "The chapters, in order."),
  ...fields(Paged),
}));
export type PipelineStatus = z.output<typeof PipelineStatus>;

export const NeedsHost = result(() => ({
  status: z.literal("needs_host").describe("You are to do the step yourself."),
  prompt: text("The instructions and all the material for it, or one part of that."),
  part: number("Which part this is, if the prompt is handed over in parts. They join to exactly the whole.").optional(),
  parts: number("How many parts there are.").optional(),
  version: text("The version of the text that the prompt is about."),
  omitted: z
    .record(z.string(), z.number())
    .describe("For each part of the prompt that did not fit, how many paragraphs or items were left out or cut."),
  next_tool: text("The tool to give your answer to."),
  next_arguments: fields(Next).next_arguments.unwrap().describe("Its arguments. Add your answer as `text`."),
  next: text("Says so in words."),
})).meta({ title: "Needs host", description: "No model is configured, and the call brought no `text`." });
export type NeedsHost = z.output<typeof NeedsHost>;

/** A step that was given its text has no model. */
export const Author = result(() => Provenance.unwrap().omit({ truncated: true, tools_dropped: true }).partial().shape);
const status = (): z.ZodEnum<{ done: "done"; partial: "partial" }> =>
  z.enum(["done", "partial"]).describe("`partial` if the model was cut off before the end.");

const PlannedPhase = result(() => ({
  status: status(),
  phase: z.enum(PHASES).describe("The phase that was planned or skipped."),
  next_phase: z.enum(PHASES).nullable().describe("The phase that comes next, or null after the last."),
  ...fields(Next),
  skipped: flag("The phase was skipped."),
  result: text("The text of the plan, shortened if it is long.").optional(),
  path: text("The file that holds it.").optional(),
  characters: number("After the phase `characters`, how many the book has.").optional(),
  chapters: number("After the phase `outline`, how many the book has.").optional(),
  kept: texts("The titles of chapters that the outline lacks, and that stay.").optional(),
  removed: texts("The titles of unwritten chapters that a new outline dropped.").optional(),
  ...fields(Undo),
  warning: text("Why the plan was not applied in full.").optional(),
  ...fields(Author),
}));
export type PlannedPhase = z.output<typeof PlannedPhase>;
export const PlanResult = either(PlannedPhase, NeedsHost, Running);

export const StartedChapter = result(() => ({
  chapter: chapterLabel(),
  brief: text("What the writer is told about the chapter."),
  path: text("The file that holds the brief. The author may edit it."),
  ...fields(Standing),
}));
export type StartedChapter = z.output<typeof StartedChapter>;

const WrittenDraft = result(() => ({
  status: status(),
  chapter: chapterLabel(),
  words: number("How many words the new text has."),
  path: text("The chapter's file."),
  version: text("The version of the new text."),
  kept_beside: flag("The new text was not taken, and is only kept as a version. `warning` says why."),
  left_out: texts("What the answer said before or after the prose, such as an offer of help.").optional(),
  warning: text("Says that the text is far from its target length, or was only kept as a version.").optional(),
  ...fields(Standing),
  ...fields(Author),
}));
export type WrittenDraft = z.output<typeof WrittenDraft>;
export const WriterResult = either(WrittenDraft, NeedsHost, Running);

const FinishedReview = result(() => ({
  status: z.literal("done").describe("The review is recorded."),
  chapter: chapterLabel(),
  verdict: z.enum(["approve", "revise", "unreadable"]).describe("`unreadable` if the report holds no verdict."),
  findings: list(ReviewFinding, "What the reviewer found."),
  omitted: number("How many more findings the report has.").optional(),
  dismissed: number("How many of its findings are not shown, since the author has dismissed them before.").optional(),
  facts_left_out: factsLeftOut(),
  path: text("The file that holds the report."),
  facts_recorded: number("For an approved chapter, how many new facts were taken from the review.").optional(),
  warning: text("Says that the report is unreadable, or is of an earlier version.").optional(),
  ...fields(Standing),
  ...fields(Author),
}));
export type FinishedReview = z.output<typeof FinishedReview>;
export const ReviewResult = either(FinishedReview, NeedsHost, Running);

export const RequestedRevision = result(() => ({ chapter: chapterLabel(), ...fields(Standing) }));
export type RequestedRevision = z.output<typeof RequestedRevision>;

const ApprovedChapter = result(() => ({
  chapter: chapterLabel(),
  stage: fields(Standing).stage,
  unchanged: flag("It was approved already."),
  forced: flag("It was approved by `force`."),
  minor_edit: flag("It was approved as a minor edit."),
  facts_recorded: number("How many new facts were taken from the editor's review.").optional(),
  facts_left_out: factsLeftOut(),
}));
export type ApprovedChapter = z.output<typeof ApprovedChapter>;

const ApprovalRow = result(() => ({
  ...fields(ApprovedChapter),
  refused: text("Why it was not approved, and what to do.").optional(),
}));
export type ApprovalRow = z.output<typeof ApprovalRow>;

export const ApprovalResult = either(
  result(() => ({ ...fields(ApprovedChapter), ...fields(Next) })).describe("For one chapter"),
  result(() => ({
    chapters: list(ApprovalRow, "Each chapter that has text. Those that were approved already come last."),
    ...fields(Unpaged),
    ...fields(Undo),
  })).describe('With `chapter="all"`'),
);
export type ApprovalResult = z.output<typeof ApprovalResult>;
