import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { Cursor, Name, Text, Verbatim } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import type { BooksContext } from "../context.ts";
import { PHASES } from "../folder/formats.ts";
import { approveAll, approveChapter, requestRevision } from "../pipeline/approval.ts";
import { planningStep, skipPhase } from "../pipeline/planning.ts";
import { reviewStep } from "../pipeline/review.ts";
import { nextInBook, PAGE_TOKENS, pipelineStatus } from "../pipeline/status.ts";
import { runStep } from "../pipeline/step.ts";
import { startChapter, writerStep } from "../pipeline/writer.ts";
import {
  ApprovalResult,
  PipelineStatus,
  PlanResult,
  RequestedRevision,
  ReviewResult,
  StartedChapter,
  WriterResult,
} from "../results/pipeline.ts";
import { withUndo } from "../revision/snapshots.ts";
import { inBook, ofChapter, step } from "./shared.ts";

export const getPipelineStatus = defineTool({
  name: "get_pipeline_status",
  description: "Each chapter's stage and next call. Follow next_tool and next_arguments.",
  effect: "read",
  input: z.object({ ...inBook, cursor: Cursor.optional() }),
  output: PipelineStatus,
  run: async ({ book, cursor }, { library }: BooksContext) =>
    library.read(book, (opened) => pipelineStatus(opened, cursor)),
});

const planBook = defineTool({
  name: "plan_book",
  description: "Plan the next phase, or redo or skip one. Creates the characters and chapters.",
  effect: "write",
  isOpenWorld: true,
  input: z.object({
    ...inBook,
    phase: z.enum(PHASES).optional().meta({ doc: "The phase to plan. By default, the next." }),
    notes: Text.optional().meta({ doc: "The author's wishes for this phase." }),
    skip: z.boolean().optional().meta({ doc: "Pass over the phase without planning it." }),
    ...step,
  }),
  output: PlanResult,
  run: async (input, context: BooksContext, call) =>
    input.skip
      ? context.library.write(input.book, (book) => skipPhase(book, input.phase, input.notes))
      : runStep(context, planningStep(input.phase, input.notes), input, call),
});

const startChapterTool = defineTool({
  name: "start_chapter",
  description: "Write a chapter's brief.",
  effect: "write",
  input: z.object(ofChapter),
  output: StartedChapter,
  run: async ({ book, chapter }, { library }: BooksContext) =>
    library.write(book, (opened) => startChapter(opened, opened.chapter(chapter))),
});

const runWriterAgent = defineTool({
  name: "run_writer_agent",
  description: "Draft or revise a chapter, or submit one as text.",
  effect: "write",
  isOpenWorld: true,
  input: z.object({
    ...ofChapter,
    ...step,
    text: Verbatim.optional().meta({ doc: "The chapter's whole prose, written by you. No model is then called." }),
  }),
  output: WriterResult,
  run: async ({ text, ...input }, context: BooksContext, call) => {
    // Hosts send "" for an option that they leave out, but not with a version.
    if (text !== undefined && !text.trim() && (text || input.version))
      throw new InputError("The draft is empty.", { next: "Pass the chapter's prose as text." });
    return runStep(
      context,
      writerStep(context.library, input.chapter, Boolean(text)),
      { ...input, text: text || undefined },
      call,
    );
  },
});

const runEditorReview = defineTool({
  name: "run_editor_review",
  description: "Have the editor review a chapter, or submit a review as text.",
  effect: "write",
  isOpenWorld: true,
  input: z.object({ ...ofChapter, ...step }),
  output: ReviewResult,
  run: (input, context: BooksContext, call) =>
    runStep(context, reviewStep(context.library, input.chapter), input, call),
});

const runThirdAgent = defineTool({
  name: "run_third_agent",
  description: "Run a further review pass, after the editor.",
  effect: "write",
  isOpenWorld: true,
  input: z.object({
    ...ofChapter,
    agent: Name.meta({
      doc: "The pass: `comedy`, `pacing`, `continuity`, `dialogue`, `line` or one of the book's own.",
    }),
    ...step,
  }),
  output: ReviewResult,
  run: (input, context: BooksContext, call) =>
    runStep(context, reviewStep(context.library, input.chapter, input.agent), input, call),
});

export const requestRevisionTool = defineTool({
  name: "request_revision",
  description: "Send a chapter to the writer with the author's notes.",
  effect: "write",
  input: z.object({ ...ofChapter, notes: Text.meta({ doc: "What the author wants changed." }) }),
  output: RequestedRevision,
  run: async ({ book, chapter, notes }, { library }: BooksContext) =>
    library.write(book, (opened) => requestRevision(opened, opened.chapter(chapter), notes)),
});

const approveChapterTool = defineTool({
  name: "approve_chapter",
  description: 'Approve a reviewed chapter, or "all".',
  effect: "write",
  input: z.object({
    ...ofChapter,
    force: z
      .boolean()
      .default(false)
      .describe("Only if the author says so.")
      .meta({ doc: "Approve it without its reviews. Only if the author says so." }),
    minor_edit: z.boolean().default(false).describe("Carry the reviews over up to 50 changed words."),
  }),
  output: ApprovalResult,
  run: async (input, { library }: BooksContext) =>
    library.write(input.book, (book): ApprovalResult => {
      if (input.chapter.toLowerCase() !== "all")
        return { ...approveChapter(book, book.chapter(input.chapter), input), ...nextInBook(book) };
      const { rows, ...undo } = withUndo(book, "approval", () => ({ rows: approveAll(book, input) }));
      rows.sort((a, b) => Number(a.unchanged ?? false) - Number(b.unchanged ?? false));
      const { chapters, omitted } = listPage(rows, { maxTokens: PAGE_TOKENS }, (chapters) => ({ chapters }));
      return { chapters, omitted, ...undo };
    }),
});

export const pipelineTools: Tool<BooksContext>[] = [
  getPipelineStatus,
  planBook,
  startChapterTool,
  runWriterAgent,
  runEditorReview,
  runThirdAgent,
  requestRevisionTool,
  approveChapterTool,
];
