import { explain, InputError, ThroughlineError } from "../../../lib/errors.ts";
import { countTokens } from "../../../lib/text/tokens.ts";
import type { Job } from "../../../models/jobs.ts";
import { type PromptMessage, promptTokens } from "../../../models/prompt.ts";
import type { Running } from "../../../models/results.ts";
import { describeProvenance, type Reply } from "../../../models/router.ts";
import type { Answer, Call } from "../../../tool/define.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import { Folder } from "../folder/folder.ts";
import type { NeedsHost } from "../results/pipeline.ts";
import type { NextArguments } from "../results/shared.ts";
import type { Similarities } from "../search/passages.ts";
import { type Dossier, packDossier } from "./dossier.ts";
import { type HandOver, handOver } from "./hand-over.ts";

/** Beside the chapter. */
const MODEL_TOKENS = 60_000;

export interface StepInput extends HandOver {
  book?: string | undefined;
  text?: string | undefined;
  wait_seconds: number;
}

/** What a step is answered with, by a model or by the host. */
export interface Outcome {
  text: string;
  model?: string | undefined;
  isTruncated?: boolean;
  fallbacks?: Reply["fallbacks"];
  adjusted?: Reply["adjusted"];
}

export type Ask = (more?: PromptMessage[]) => Promise<Reply>;

/** One step, as its guards have let it begin. */
export interface Begun<Result> {
  /** Of the text that it is about. */
  version: string;
  /** Of what else its prompt rests on. The host hands it back with the version. */
  basis?: string;
  /** Its arguments, less the book. They tell it from every other step. */
  arguments: Omit<NextArguments, "book" | "version">;
  /** What else makes it a different request. */
  variant?: unknown;
  outputTokens: number;
  /** The most that a model is shown beside the chapter, if less than usual. */
  contextTokens?: number;
  dossier(): Dossier;
  /** For a step that may take several requests. */
  converse?(ask: Ask): Promise<Outcome>;
  /** The book has been opened again by now, and may have changed. */
  finish(book: Book, outcome: Outcome): Result;
}

export interface Step<Result> {
  tool: string;
  /** The name under which its usage is recorded. */
  job: string;
  /** What to compare by meaning first, since no model can be waited for while the book is open. */
  recall?(book: Book): { query: string; passages: string[] };
  begin(book: Book, similarities?: Similarities): Begun<Result>;
}

/** The text has been paid for, so it goes back to the caller if not even the book's folder will take it. */
function keepPaidText(path: string, job: string, text: string): string {
  try {
    return `The model's text is kept in ${new Folder(path).rescue(`${job}.md`, text)}.`;
  } catch {
    return `The model's text could not be saved, so here it is:\n\n${text}`;
  }
}

/** A server with a small window would trim the prompt without a word. */
function refuseOversized(dossier: Dossier, moreTokens: number, limit: number | undefined): void {
  const least = limit === undefined ? 0 : Math.ceil(promptTokens(packDossier(dossier, 0).prompt) + moreTokens);
  if (limit === undefined || least <= limit) return;
  throw new InputError(
    `This prompt needs ${least} tokens, and THROUGHLINE_CONTEXT_TOKENS is ${limit}. The chapter is never cut.`,
    {
      next: "Raise that, or split the chapter with edit_chapter's split_at.",
    },
  );
}

export async function runWithModel<Result extends Answer>(
  { library, models }: BooksContext,
  path: string,
  step: Step<Result>,
  begun: Begun<Result>,
  dossier: Dossier,
  job: Pick<Job, "signal" | "onProgress">,
): Promise<Result> {
  const ask: Ask = async (more = []) => {
    const moreTokens = countTokens(more.map(({ content }) => content).join(""));
    refuseOversized(dossier, moreTokens, models.contextLimit);
    const usual = dossier.chapterTokens + (begun.contextTokens ?? MODEL_TOKENS);
    return models.ask({
      ...job,
      job: step.job,
      preferred: [models.catalogue.literary],
      prompt: (maxTokens) => {
        const { prompt } = packDossier(dossier, maxTokens - moreTokens);
        return { ...prompt, messages: [...prompt.messages, ...more] };
      },
      maxPromptTokens: Math.min(usual, models.contextLimit ?? usual),
      maxOutputTokens: begun.outputTokens,
    });
  };
  const outcome = await (begun.converse ?? ((once: Ask) => once()))(ask);
  job.signal.throwIfAborted();
  const { model = "", fallbacks = [], adjusted = [] } = outcome;
  try {
    return await library.write(path, (book) => ({
      ...begun.finish(book, outcome),
      ...describeProvenance({ model, fallbacks, adjusted }),
    }));
  } catch (error) {
    throw new ThroughlineError(`${explain(error)} ${keepPaidText(path, step.job, outcome.text)}`);
  }
}

/** Runs a step in whichever way is open: on the text that was given, by a model, or by asking the host. */
export async function runStep<Result extends Answer>(
  context: BooksContext,
  step: Step<Result>,
  input: StepInput,
  call: Call,
): Promise<Result | NeedsHost | Running> {
  const { library, models } = context;
  const path = library.find(input.book);
  const { text, version } = input;
  if (text !== undefined) {
    return library.write(path, (book) => {
      const begun = step.begin(book);
      if ([undefined, begun.version, `${begun.version}.${begun.basis}`].includes(version?.split("~")[0]))
        return begun.finish(book, { text });
      const kept = book.folder.rescue(`${step.job}.md`, text);
      throw new InputError(
        `The text has changed, or its place or notes have, since version ${version}, so this answer was only set aside, in ${kept}.`,
        {
          next: `Call ${step.tool} again without text, for a new prompt.`,
        },
      );
    });
  }
  const { recall } = step;
  const similarities = recall && (await context.embeddings.compare(() => library.read(path, recall)));
  if (!models.catalogue.isConfigured)
    return library.write(path, (book) => {
      const { version, basis, dossier, arguments: own } = step.begin(book, similarities);
      const next = { book: book.name, ...own, version: [version, basis].filter(Boolean).join(".") };
      return handOver({ tool: step.tool, dossier: dossier(), version, arguments: next }, input, call.client);
    });
  const { begun, dossier } = await library.write(path, (book) => {
    const begun = step.begin(book, similarities);
    return { begun, dossier: begun.dossier() };
  });
  return models.jobs.run<Result>(
    {
      identity: [step.tool, path, begun.arguments, begun.variant],
      waitSeconds: input.wait_seconds,
      work: (job) => runWithModel(context, path, step, begun, dossier, job),
    },
    call,
  );
}
