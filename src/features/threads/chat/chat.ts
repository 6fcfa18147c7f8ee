import { InputError } from "../../../lib/errors.ts";
import { takeTokens } from "../../../lib/text/tokens.ts";
import type { Job } from "../../../models/jobs.ts";
import type { Running } from "../../../models/results.ts";
import { describeProvenance, type Reply } from "../../../models/router.ts";
import { type Draft, randomId, shortId } from "../../../storage/log/entry.ts";
import { isNone } from "../../../tool/arguments.ts";
import type { Call } from "../../../tool/define.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { Artifacts } from "../artifacts/artifacts.ts";
import { ArtifactToolbox } from "../artifacts/toolbox.ts";
import type { ThreadsContext } from "../context.ts";
import { type Artifact, artifactDraft, MESSAGE, threadStreamId } from "../entries.ts";
import { cursorAt } from "../reading.ts";
import type { ArtifactCall, ChatReply } from "../results.ts";
import { changeThread, findThread, type ThreadSettings } from "../thread.ts";
import { compressSoon } from "./compress.ts";
import { loadMemory, NO_MEMORY } from "./memory.ts";
import { chatPrompt, type Ingredients, leastTokens, SHARES } from "./prompt.ts";

const MAX_OUTPUT_TOKENS = 8192;
/** Leaves room in an answer for all else that it says. */
const MAX_REPLY_TOKENS = 16_000;
const MAX_REPORTED_CALLS = 30;

export interface Chat {
  message: string;
  thread_id?: string | undefined;
  model?: string | undefined;
  system_prompt?: string | undefined;
  project_id?: string | undefined;
  wait_seconds: number;
}

interface Prepared extends Ingredients {
  shared: Artifacts;
  preference: string | undefined;
}

async function prepare(
  context: ThreadsContext,
  threadId: string,
  message: string,
  given: ThreadSettings,
): Promise<Prepared> {
  const { contextTokens } = context.models;
  const meaning = await context.embeddings.interpret(message);
  return context.journal.read(async (reader) => {
    await reader.refuseBarred({ id: threadStreamId(threadId), type: "thread" });
    const thread = await findThread(reader, threadId);
    if (thread?.origin.private)
      throw new InputError(`Thread ${threadId} is a captured conversation, and is not sent to a model.`, {
        next: `Use another thread, or ask the user to release it with: throughline publish ${threadId}`,
      });
    const { system_prompt: systemPrompt, project, model } = { ...thread?.settings, ...given };
    const least = Math.ceil(leastTokens({ message, systemPrompt }));
    if (least > contextTokens) {
      throw new InputError(
        `The message and system prompt take ${least} tokens, and a prompt may hold ${contextTokens}.`,
        {
          next: "Shorten it, save the long part with save_artifact, or raise THROUGHLINE_CONTEXT_TOKENS.",
        },
      );
    }
    const shared = await Artifacts.of(thread);
    return {
      message,
      systemPrompt,
      project: project && (await context.projectLinks.renderContext(reader, project, contextTokens * SHARES.project)),
      artifacts: shared.current,
      memory: thread ? await loadMemory(reader, thread, message, contextTokens, meaning) : NO_MEMORY,
      shared,
      preference: model,
    };
  });
}

function draftExchange(
  message: string,
  askedAt: string,
  { text, model, isTruncated }: Reply,
  artifacts: Artifact[],
): Draft[] {
  const id = randomId();
  return [
    { id, kind: MESSAGE, at: askedAt, body: { role: "user", content: message } },
    {
      kind: MESSAGE,
      body: { role: "assistant", content: text, model, truncated: isTruncated || undefined, reply_to: id },
    },
    ...artifacts.map((artifact) => artifactDraft({ ...artifact, model })),
  ];
}

async function exchange(
  context: ThreadsContext,
  threadId: string,
  input: Chat,
  job: Job<ChatReply>,
): Promise<ChatReply> {
  const { models, projectLinks } = context;
  const { message, system_prompt, project_id } = input;
  const askedAt = new Date().toISOString();
  const settings: ThreadSettings = {};
  if (system_prompt) settings.system_prompt = isNone(system_prompt) ? undefined : system_prompt;
  if (project_id) settings.project = isNone(project_id) ? undefined : await projectLinks.resolveStream(project_id);

  const prepared = await prepare(context, threadId, message, settings);
  const masker = await models.masker();
  const reply = await masker.fields(
    await models.ask({
      ...job,
      job: "chat",
      preferred: [input.model, prepared.preference],
      prompt: (maxTokens) => chatPrompt(prepared, maxTokens),
      maxPromptTokens: models.contextTokens,
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      toolbox: () => new ArtifactToolbox(prepared.shared, Math.max(200, models.contextTokens / 4)),
    }),
    ["text"],
  );

  const changes = await Promise.all(
    (reply.toolbox?.artifacts.changes ?? []).map((change) => masker.fields(change, ["title", "content"])),
  );
  const answer = await job.commit(
    async (writer) => {
      const artifacts = await Artifacts.of(changes.length > 0 ? await findThread(writer, threadId) : undefined);
      const filenames = new Map(changes.map((change) => [change.filename, artifacts.repeat(change).filename]));
      const { created, stored } = await changeThread(writer, threadId, {
        settings,
        drafts: draftExchange(message, askedAt, reply, artifacts.changes),
      });
      const [turn = 0] =
        (await (await writer.open(threadStreamId(threadId)))?.findTurnNumbers(stored.slice(1, 2)))?.values() ?? [];
      const shown = takeTokens(reply.text, MAX_REPLY_TOKENS);
      const calls = (reply.toolbox?.calls ?? []).map(
        ({ tool, filename }): ArtifactCall => ({
          tool,
          filename: filenames.get(filename) ?? filename,
        }),
      );
      const isCut = shown !== reply.text;
      return masker.told<ChatReply>({
        thread_id: threadId,
        reply: shown,
        turn,
        ...describeProvenance(reply),
        created: created || undefined,
        artifacts: omitEmpty(calls.slice(-MAX_REPORTED_CALLS)),
        next_cursor: isCut ? cursorAt(turn, shown.length) : undefined,
        next: isCut ? "Pass next_cursor to get_thread." : undefined,
      });
    },
    {
      thread_id: threadId,
      reply: takeTokens(reply.text, MAX_REPLY_TOKENS),
      ...describeProvenance(reply),
      unsaved_artifacts: omitEmpty(changes.flatMap(({ filename, content }) => (content ? { filename, content } : []))),
    },
    [threadStreamId(threadId)],
  );
  compressSoon(context, threadId);
  return answer;
}

/** The question, the reply and the model's artifacts are stored together, so a call that fails leaves no trace. */
export function chat(context: ThreadsContext, input: Chat, call: Call): Promise<ChatReply | Running> {
  const { wait_seconds: waitSeconds, ...identity } = input;
  const threadId = input.thread_id ?? shortId(randomId());
  return context.models.jobs.run<ChatReply>(
    {
      identity: ["chat", identity],
      stream: threadStreamId(threadId),
      waitSeconds,
      work: (job) => exchange(context, threadId, input, job),
    },
    call,
  );
}
