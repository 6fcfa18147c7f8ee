import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { WaitSeconds } from "../../../models/models.ts";
import { AnswerTokens, Cursor, Name, Text, Verbatim } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import type { BooksContext } from "../context.ts";
import { PHASES } from "../folder/formats.ts";
import { approveAll, approveChapter, requestRevision } from "../pipeline/approval.ts";
import { planningStep, skipPhase } from "../pipeline/planning.ts";
import { reviewStep } from "../pipeline/review.ts";
import { nextInBook, PAGE_TOKENS, pipelineStatus } from "../pipeline/status.ts";
import { runStep } from "../pipeline/step.ts";
import { startChapter, writerStep } from "../pipeline/writer.ts";
import { inBook, ofChapter } from "./shared.ts";

const step = {
  text: Text.optional(),
  version: Name.optional(),
  max_tokens: AnswerTokens.optional(),
  wait_seconds: WaitSeconds,
};

export const pipelineTools: Tool<BooksContext>[] = [
  defineTool({
    name: "get_pipeline_status",
    description: "Each chapter's stage and next call. Follow next_tool and next_arguments.",
    effect: "read",
    input: z.object({ ...inBook, cursor: Cursor.optional() }),
    run: async ({ book, cursor }, { library }: BooksContext) =>
      library.read(book, (opened) => pipelineStatus(opened, cursor)),
  }),
  defineTool({
    name: "plan_book",
    description: "Plan the next phase, or redo or skip one. Creates the characters and chapters.",
    effect: "write",
    isOpenWorld: true,
    input: z.object({
      ...inBook,
      phase: z.enum(PHASES).optional(),
      notes: Text.optional(),
      skip: z.boolean().optional(),
      ...step,
    }),
    run: async (input, context: BooksContext, call) =>
      input.skip
        ? context.library.write(input.book, (book) => skipPhase(book, input.phase))
        : runStep(context, planningStep(input.phase, input.notes), input, call),
  }),
  defineTool({
    name: "start_chapter",
    description: "Write a chapter's brief.",
    effect: "write",
    input: z.object(ofChapter),
    run: async ({ book, chapter }, { library }: BooksContext) =>
      library.write(book, (opened) => startChapter(opened, opened.chapter(chapter))),
  }),
  defineTool({
    name: "run_writer_agent",
    description: "Draft or revise a chapter, or submit one as text.",
    effect: "write",
    isOpenWorld: true,
    input: z.object({ ...ofChapter, ...step, text: Verbatim.optional() }),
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
  }),
  defineTool({
    name: "run_editor_review",
    description: "Have the editor review a chapter, or submit a review as text.",
    effect: "write",
    isOpenWorld: true,
    input: z.object({ ...ofChapter, ...step }),
    run: (input, context: BooksContext, call) =>
      runStep(context, reviewStep(context.library, input.chapter), input, call),
  }),
  defineTool({
    name: "run_third_agent",
    description: "Run a further review pass, after the editor.",
    effect: "write",
    isOpenWorld: true,
    input: z.object({ ...ofChapter, agent: Name, ...step }),
    run: (input, context: BooksContext, call) =>
      runStep(context, reviewStep(context.library, input.chapter, input.agent), input, call),
  }),
  defineTool({
    name: "request_revision",
    description: "Send a chapter to the writer with the author's notes.",
    effect: "write",
    input: z.object({ ...ofChapter, notes: Text }),
    run: async ({ book, chapter, notes }, { library }: BooksContext) =>
      library.write(book, (opened) => requestRevision(opened, opened.chapter(chapter), notes)),
  }),
  defineTool({
    name: "approve_chapter",
    description: 'Approve a reviewed chapter, or "all".',
    effect: "write",
    input: z.object({
      ...ofChapter,
      force: z.boolean().default(false).describe("Only if the author says so."),
      minor_edit: z.boolean().default(false).describe("Carry the reviews over up to 50 changed words."),
    }),
    run: async (input, { library }: BooksContext) =>
      library.write(input.book, (book) => {
        if (input.chapter.toLowerCase() !== "all")
          return { ...approveChapter(book, book.chapter(input.chapter), input), ...nextInBook(book) };
        const rows = approveAll(book, input).sort(
          (a, b) => Number(a.unchanged ?? false) - Number(b.unchanged ?? false),
        );
        return { ...listPage(rows, { maxTokens: PAGE_TOKENS }, (chapters) => ({ chapters })), next_cursor: undefined };
      }),
  }),
];
