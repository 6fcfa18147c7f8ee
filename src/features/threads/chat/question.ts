import type { Attached, FileSelection, Omission } from "../../../context/attachment.ts";
import { pack } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { countJsonTokens, countTokens } from "../../../lib/text/tokens.ts";
import { type Addressee, IMAGE_TOKENS, type Prompt } from "../../../models/prompt.ts";
import type { Reply, Request } from "../../../models/router.ts";
import { isNone } from "../../../tool/arguments.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { Artifacts } from "../artifacts/artifacts.ts";
import type { ThreadsContext } from "../context.ts";
import type { Delivery } from "../results.ts";
import { findThread, locateThread, type ThreadSettings } from "../thread.ts";
import { measureAttached, NOTHING_ATTACHED, packAttachments } from "./attachments.ts";
import { loadMemory, NO_MEMORY } from "./memory.ts";
import { chatPrompt, type Ingredients, leastTokens, SHARES } from "./prompt.ts";
import { addFiles, readRememberedFiles } from "./remembered-files.ts";

export const MAX_OUTPUT_TOKENS = 8192;
/** Beside the thread's own, unless the user has limited the whole prompt. */
const FILE_TOKENS = 60_000;
/** What files leave of a limited prompt for the thread. */
const LEAST_THREAD_SHARE = 0.2;
const DELIVERY_TOKENS = 1500;

export interface Asking {
  message: string;
  thread_id?: string | undefined;
  system_prompt?: string | undefined;
  project_id?: string | undefined;
  path?: string | undefined;
  files?: string[] | undefined;
  diff?: string | undefined;
  wait_seconds: number;
}

/** A message with all that goes with it, ready to be put to any model. */
export interface Question extends Ingredients {
  threadId: string;
  askedAt: string;
  attached: Attached;
  shared: Artifacts;
  preference: string | undefined;
  /** What storing it changes besides the turns. */
  settings: ThreadSettings;
  files: FileSelection[] | undefined;
  /** The streams of the other projects whose notes come with the project's context. Undefined if there is no context. */
  sources: string[] | undefined;
  /** The stream of the project whose searches are to find the thread, if it has none yet. */
  parent: string | undefined;
}

async function gatherFiles(
  { projectLinks }: ThreadsContext,
  { path, files: typed = [], diff }: Asking,
  remembered: FileSelection[],
  masker: Masker,
): Promise<Pick<Question, "attached" | "files">> {
  const patterns = typed.filter((pattern) => !isNone(pattern));
  const kept = patterns.length < typed.length ? [] : remembered;
  const given = patterns.length > 0 || diff ? await projectLinks.selectFiles(path, patterns) : undefined;
  const selections = given ? addFiles(kept, given) : kept;
  if (selections.length === 0) return { attached: NOTHING_ATTACHED, files: typed.length > 0 ? [] : undefined };
  const parts = await Promise.all(
    selections.map((selection, index) =>
      projectLinks.attach({ ...selection, diff: index === 0 ? diff : undefined }, masker),
    ),
  );
  const attached = {
    attachments: parts.flatMap(({ attachments }) => attachments),
    omitted: parts.flatMap(({ omitted }) => omitted),
    notes: parts.flatMap(({ notes }) => notes),
  };
  // What is remembered must not hide that this call names nothing.
  const hasEarlier = given && selections[0]?.patterns.length !== given.patterns.length;
  const isNarrowing = !diff && patterns.every((pattern) => pattern.startsWith("!"));
  const own = hasEarlier && !isNarrowing ? await projectLinks.attach({ ...given, diff }, masker) : parts[0];
  if (given && own?.attachments.length === 0) {
    const causes = own.omitted.slice(0, 10).map(({ name, reason }) => `${name}: ${reason}`);
    throw new InputError(`There is nothing to show, so no model was asked. ${causes.join(" ")}`);
  }
  return {
    attached,
    files: typed.length > 0 ? selections.filter((selection) => selection.patterns.length > 0) : undefined,
  };
}

export async function prepareQuestion(
  context: ThreadsContext,
  threadId: string,
  input: Asking,
  masker: Masker,
): Promise<Question> {
  const { journal, projectLinks, models } = context;
  const { contextTokens } = models;
  const { message, system_prompt, project_id } = input;
  const askedAt = new Date().toISOString();
  const settings: ThreadSettings = {};
  if (system_prompt) settings.system_prompt = isNone(system_prompt) ? undefined : system_prompt;
  if (project_id) settings.project = isNone(project_id) ? undefined : await projectLinks.resolveStream(project_id);

  const meaning = await context.embeddings.interpret(message);
  const { isFirst, remembered, ...prepared } = await journal.read(async (reader) => {
    await reader.refuseBarred({ id: await locateThread(reader, threadId), type: "thread" });
    const thread = await findThread(reader, threadId);
    if (thread?.origin.private)
      throw new InputError(`Thread ${threadId} is a captured conversation, and is not sent to a model.`, {
        next: `Use another thread, or ask the user to release it with: throughline publish ${threadId}`,
      });
    const { system_prompt: systemPrompt, project, model } = { ...thread?.settings, ...settings };
    const least = Math.ceil(leastTokens({ message, systemPrompt }));
    if (least > contextTokens) {
      throw new InputError(
        `The message and system prompt take ${least} tokens, and a prompt may hold ${contextTokens}.`,
        {
          next: "Shorten it, pass the long part in files, or raise THROUGHLINE_CONTEXT_TOKENS.",
        },
      );
    }
    const shared = await Artifacts.of(thread);
    const brief = project
      ? await projectLinks.renderContext(reader, project, contextTokens * SHARES.project)
      : undefined;
    return {
      systemPrompt,
      project: brief?.text,
      sources: brief?.sources,
      artifacts: shared.current,
      memory: thread ? await loadMemory(reader, thread, message, contextTokens, meaning) : NO_MEMORY,
      shared,
      preference: model,
      isFirst: !thread?.turns,
      remembered: thread ? await readRememberedFiles(reader, threadId) : [],
    };
  });
  const parent = settings.project ?? (isFirst ? await projectLinks.findStreamAt(input.path) : undefined);
  return {
    ...prepared,
    ...(await gatherFiles(context, input, remembered, masker)),
    message,
    threadId,
    askedAt,
    settings,
    parent,
  };
}

/** How a question is packed for whichever model gets it. `preface` goes before the message. */
export function describeRequest(
  { models }: ThreadsContext,
  question: Question,
  preface = "",
): Pick<Request, "prompt" | "maxPromptTokens"> {
  const { contextTokens, contextLimit } = models;
  const asked = { ...question, message: preface + question.message };
  const prompt = (maxTokens: number, { model, takesImages }: Addressee): Prompt => {
    const spare = maxTokens - leastTokens(asked);
    const room = Math.min(contextLimit ?? FILE_TOKENS, spare - LEAST_THREAD_SHARE * Math.min(spare, contextTokens));
    const { text, images, sent, omitted } = packAttachments(question.attached, room, takesImages);
    const threadTokens = Math.min(contextTokens, maxTokens - countTokens(text) - images.length * IMAGE_TOKENS);
    const { messages, contents, ...rest } = chatPrompt(asked, threadTokens, model);
    return {
      ...rest,
      messages: messages.with(-1, { role: "user", content: text + asked.message }),
      images,
      contents: { sent, omitted: [...omitted, ...(contents?.omitted ?? [])] },
    };
  };
  return {
    prompt,
    maxPromptTokens:
      contextLimit ?? contextTokens + Math.min(FILE_TOKENS, Math.ceil(measureAttached(question.attached))),
  };
}

/** What went to the model that answered, and what did not. */
export function describeDelivery({ prompt: { contents } }: Reply, maxTokens = DELIVERY_TOKENS): Delivery {
  const [sent, omitted] = [
    pack(contents?.sent ?? [], maxTokens, countJsonTokens),
    pack<Omission>(contents?.omitted ?? [], maxTokens, countJsonTokens),
  ];
  const unlisted = sent.omitted + omitted.omitted > 0 ? { sent: sent.omitted, omitted: omitted.omitted } : undefined;
  return { sent: omitEmpty(sent.kept), omitted: omitEmpty(omitted.kept), unlisted };
}
