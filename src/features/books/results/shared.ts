import * as z from "zod";
import { type Fields, fields, flag, list, number, result, text, texts } from "../../../tool/results.ts";
import { type Finding, PHASES } from "../folder/formats.ts";

export const bookName = (): z.ZodString => text("The book's slug or folder. Pass it as `book`.");
export const chapterLabel = (): z.ZodUnion<readonly [z.ZodNumber, z.ZodString]> =>
  z.union([z.number(), z.string()]).describe("The chapter's number, or its title if it has no number.");

const NextArguments = result(() => ({
  book: bookName(),
  chapter: chapterLabel().optional(),
  phase: z.enum(PHASES).optional().describe("The phase to plan."),
  agent: text("The review pass to run.").optional(),
  quote: text("The passage to revise.").optional(),
  scene: number("The scene to revise.").optional(),
  finding: text("The finding to answer.").optional(),
  notes: text("What the author wants.").optional(),
  part: number("The part of the prompt to hand over.").optional(),
  max_tokens: number("The size of the whole prompt.").optional(),
  confirm: flag("Go through the book."),
  version: text("Ties your answer to the text that its prompt was made from.").optional(),
})).meta({ title: "Next arguments" });
export type NextArguments = z.output<typeof NextArguments>;

export const Next = result(() => ({
  next_tool: text("The tool to call next. Null if the work is done, or the author must decide.").nullable(),
  next_arguments: NextArguments.optional().describe("The arguments for that call."),
  note: text("Why there is no next tool, or what else the author should know.").optional(),
}));
export type Next = z.output<typeof Next>;

/** Where a chapter stands in the pipeline. */
export const Standing = result(() => ({
  stage: z
    .enum(["planned", "started", "partial", "drafted", "needs_revision", "in_review", "ready", "approved", "edited"])
    .describe("How far the chapter has come. [Books](../books.md) explains each stage."),
  ...fields(Next),
}));
export type Standing = z.output<typeof Standing>;
export type Stage = Standing["stage"];

export const ChapterRow = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  words: number("How many words its draft has."),
  target_words: number("How many it is meant to have.").optional(),
  locked: flag("The writer may not change it."),
  forced: flag("It was approved without its reviews, by force or by import."),
  minor_edit: flag("Its approval carries over the reviews of an earlier text."),
  open_suggestions: number("How many suggestions and comments wait for the author.").optional(),
  open_findings: number("How many findings its latest reviews have.").optional(),
  ...fields(Standing),
})).meta({ title: "Chapter row" });
export type ChapterRow = z.output<typeof ChapterRow>;

export const ReviewFinding = result(() => ({
  id: text("Pass it to `revise_passage` as `finding`, or to `resolve_suggestion` to dismiss it."),
  dismissed: flag("The author has dismissed it."),
  ...({
    quote: text("The words that it is about.").optional(),
    problem: text("What is wrong."),
    fix: text("What the reviewer suggests.").optional(),
    line: number("The line on which the quotation begins.").optional(),
    quote_not_found: flag("The quotation is not in the chapter."),
  } satisfies Fields<Finding>),
})).meta({ title: "Review finding" });

export const earlierBook = (): z.ZodOptional<z.ZodString> =>
  text("The earlier book of the series that it is from.").optional();

export const Citation = result(() => ({
  chapter: chapterLabel(),
  line: number("The line that it is on."),
  text: text("The sentence."),
})).meta({ title: "Citation" });
export type Citation = z.output<typeof Citation>;

const LeftOutFact = result(() => ({ fact: text("What the model said."), quote: text("What it quoted.") }));
export type LeftOutFact = z.output<typeof LeftOutFact>;
export const factsLeftOut = (): z.ZodOptional<z.ZodArray<typeof LeftOutFact>> =>
  list(LeftOutFact, "The facts that do not count, since their quotations are not in the chapter.").optional();

export const KeptWords = result(() => ({ line: number("The line on which it begins."), text: text("Its start.") }));

export const Undo = result(() => ({
  snapshot: text("The snapshot of the book as it was before this call, which changed several chapters.").optional(),
  undo: text("The call that takes it back.").optional(),
}));
export type Undo = z.output<typeof Undo>;

export const Marker = result(() => ({
  chapter: chapterLabel(),
  line: number("The line that it is on."),
  text: text("The marker, with the words around it."),
}));
export type Marker = z.output<typeof Marker>;

export const faultWarning = (): z.ZodOptional<z.ZodString> => text("Names a draft that cannot be read.").optional();

export const Strays = result(() => ({
  stray_files: texts("Files in `manuscript` that belong to no chapter.").optional(),
  warning: text("Says what to do about those files, or names a draft that cannot be read.").optional(),
}));
export type Strays = z.output<typeof Strays>;

/** For a list that is the record of a change, and so cannot be asked for again. */
export const Unpaged = result(() => ({
  omitted: number("How many more chapters there are than fit the result.").optional(),
}));
