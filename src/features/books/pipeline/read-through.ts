import { explain, InputError, ThroughlineError } from "../../../lib/errors.ts";
import { countTokens } from "../../../lib/text/tokens.ts";
import type { Job } from "../../../models/jobs.ts";
import type { Running } from "../../../models/results.ts";
import type { Call } from "../../../tool/define.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import type { ReadBook, ReadChapter, ReadingEstimate } from "../results/bible.ts";
import type { NeedsHost } from "../results/pipeline.ts";
import { HOST_TOKENS } from "./hand-over.ts";
import { isUnread, leadOn, readerStep } from "./reader.ts";
import { runStep, runWithModel, type StepInput } from "./step.ts";

/** What an answer takes, and what each chapter adds to the bible that the next is shown. */
const ANSWER_TOKENS = 900;
const INSTRUCTION_TOKENS = 450;
const MAX_LEFT_OUT = 30;
/** A model that cannot do the task should not be paid to fail at every chapter. */
const MAX_UNREADABLE_IN_A_ROW = 3;

function estimate(book: Book, isHosted: boolean): ReadingEstimate {
  const unread = book.chapters.filter(isUnread);
  const input = unread.reduce(
    (sum, { draft, numbering }) =>
      sum + countTokens(draft.text) + Math.min(HOST_TOKENS, INSTRUCTION_TOKENS + (ANSWER_TOKENS / 2) * numbering.index),
    0,
  );
  const next = leadOn(book, isHosted);
  return {
    status: "estimate",
    chapters: unread.length,
    estimated_tokens: Math.ceil(input) + ANSWER_TOKENS * unread.length,
    input_tokens: Math.ceil(input),
    ...next,
    note: next.note ?? (isHosted ? undefined : "If the author agrees, call this again with confirm=true."),
  };
}

/** Each chapter is recorded as it is read, so a job that stops loses nothing, and the next goes on from there. */
async function readThrough(context: BooksContext, path: string, job: Job<ReadBook>): Promise<ReadBook> {
  const { library } = context;
  const tried = new Set<string>();
  const results: ReadChapter[] = [];
  const faults: string[] = [];
  for (let failures = 0; failures < MAX_UNREADABLE_IN_A_ROW; ) {
    const next = await library.read(path, (book) => {
      const chapter = book.chapters.find((each) => !tried.has(each.plan.id) && isUnread(each));
      if (!chapter) return undefined;
      const step = readerStep(String(chapter.label));
      const begun = step.begin(book);
      return { chapter, step, begun, dossier: begun.dossier() };
    });
    if (!next) break;
    tried.add(next.chapter.plan.id);
    const onProgress = (): void => job.onProgress(`Reading ${next.chapter.name}`);
    onProgress();
    try {
      const result = await runWithModel(context, path, next.step, next.begun, next.dossier, {
        signal: job.signal,
        onProgress,
      });
      failures = result.status === "done" ? 0 : failures + 1;
      if (result.status === "done") results.push(result);
      else faults.push(`${next.chapter.name}: ${result.warning}`);
    } catch (error) {
      if (!(error instanceof ThroughlineError) || job.signal.aborted) throw error;
      faults.push(`${next.chapter.name}: ${explain(error)}`);
      // One chapter may be too long. Any other failure would meet the next as well.
      if (!(error instanceof InputError)) break;
    }
  }
  const remaining = await library.read(path, (book) => book.chapters.filter(isUnread).length);
  return {
    status: remaining > 0 ? "partial" : "done",
    read: results.length,
    remaining,
    facts_recorded: results.reduce((sum, { facts_recorded = 0 }) => sum + facts_recorded, 0),
    facts_left_out: omitEmpty(results.flatMap(({ facts_left_out = [] }) => facts_left_out).slice(0, MAX_LEFT_OUT)),
    warning: faults.slice(-5).join(" ") || undefined,
  };
}

export async function readChapters(
  context: BooksContext,
  input: StepInput & { chapter: string; confirm?: boolean | undefined },
  call: Call,
): Promise<ReadChapter | ReadingEstimate | ReadBook | NeedsHost | Running> {
  const { library, models } = context;
  const path = library.find(input.book);
  const isHosted = !models.catalogue.isConfigured;
  if (input.chapter.toLowerCase() !== "all") {
    const unchanged = await library.read(path, (book): ReadChapter | undefined => {
      const { label, record, draft, plan } = book.chapter(input.chapter);
      if (record.read?.version !== draft.version || input.text !== undefined) return undefined;
      return { status: "unchanged", chapter: label, pov: plan.pov, ...leadOn(book, isHosted) };
    });
    return unchanged ?? runStep(context, readerStep(input.chapter), input, call);
  }
  if (input.text !== undefined)
    throw new InputError("An answer is of one chapter.", { next: "Pass its number as chapter." });
  const planned = await library.read(path, (book) => estimate(book, isHosted));
  if (!input.confirm) return planned;
  const first = planned.next_arguments?.chapter;
  if (first !== undefined) return runStep(context, readerStep(String(first)), input, call);
  const work = (job: Job<ReadBook>): Promise<ReadBook> => readThrough(context, path, job);
  return models.jobs.run({ identity: ["read_chapter", path], waitSeconds: input.wait_seconds, work }, call);
}
