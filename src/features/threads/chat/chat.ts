import { takeTokens } from "../../../lib/text/tokens.ts";
import type { Job } from "../../../models/jobs.ts";
import type { Running } from "../../../models/results.ts";
import { describeProvenance } from "../../../models/router.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import type { Writer } from "../../../storage/log/transaction.ts";
import type { Answer, Call } from "../../../tool/define.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { Artifacts } from "../artifacts/artifacts.ts";
import { ArtifactToolbox } from "../artifacts/toolbox.ts";
import type { ThreadsContext } from "../context.ts";
import { artifactDraft } from "../entries.ts";
import { cursorAt } from "../reading.ts";
import type { ChatReply } from "../results.ts";
import { findThread, locateThreadAhead } from "../thread.ts";
import { compressSoon } from "./compress.ts";
import { storeExchange, toReplyBody } from "./exchange.ts";
import { type Asking, describeDelivery, describeRequest, MAX_OUTPUT_TOKENS, prepareQuestion } from "./question.ts";

/** Leaves room in an answer for all else that it says. */
const MAX_REPLY_TOKENS = 16_000;
const MAX_REPORTED_CALLS = 30;

export interface Chat extends Asking {
  model?: string | undefined;
}

async function converse(
  context: ThreadsContext,
  threadId: string,
  input: Chat,
  job: Job<ChatReply>,
): Promise<ChatReply> {
  const { models } = context;
  const masker = await models.masker();
  const question = await prepareQuestion(context, threadId, input, masker);
  const reply = await masker.fields(
    await models.ask({
      ...job,
      ...describeRequest(context, question),
      job: "chat",
      preferred: [input.model, question.preference],
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      toolbox: () => new ArtifactToolbox(question.shared, Math.max(200, models.contextTokens / 4)),
    }),
    ["text"],
  );
  const changes = await Promise.all(
    (reply.toolbox?.artifacts.changes ?? []).map((change) => masker.fields(change, ["title", "content"])),
  );
  const shown = takeTokens(reply.text, MAX_REPLY_TOKENS);
  const answer = masker.told<ChatReply>({
    thread_id: threadId,
    reply: shown,
    ...describeProvenance(reply),
    ...describeDelivery(reply),
  });

  const store = async (writer: Writer): Promise<ChatReply> => {
    const artifacts = await Artifacts.of(changes.length > 0 ? await findThread(writer, threadId) : undefined);
    const filenames = new Map(changes.map((change) => [change.filename, artifacts.repeat(change).filename]));
    const drafts = artifacts.changes.map((artifact) => artifactDraft({ ...artifact, model: reply.model }));
    const {
      created,
      turns: [turn = 0],
    } = await storeExchange(writer, question, [toReplyBody(reply)], drafts);
    const calls = (reply.toolbox?.calls ?? []).map(({ tool, filename }) => ({
      tool,
      filename: filenames.get(filename) ?? filename,
    }));
    const isCut = shown !== reply.text;
    return {
      ...answer,
      turn,
      created: created || undefined,
      artifacts: omitEmpty(calls.slice(-MAX_REPORTED_CALLS)),
      next_cursor: isCut ? cursorAt(turn, shown.length) : undefined,
      next: isCut ? "Pass next_cursor to get_thread." : undefined,
    };
  };
  const unsaved = omitEmpty(changes.flatMap(({ filename, content }) => (content ? { filename, content } : [])));
  return job.commit(store, { ...answer, unsaved_artifacts: unsaved }, [
    await locateThreadAhead(context.journal, threadId),
  ]);
}

/** Runs an exchange as a job, in the thread that is named or in a new one. */
export async function runInThread<Result extends Answer>(
  context: ThreadsContext,
  tool: string,
  input: Asking,
  call: Call,
  work: (threadId: string, job: Job<Result>) => Promise<Result>,
): Promise<Result | Running> {
  const { wait_seconds: waitSeconds, ...identity } = input;
  const threadId = input.thread_id ?? shortId(randomId());
  return context.models.jobs.run<Result>(
    {
      // The same paths are other files for a server in another folder.
      identity: [tool, identity, (input.files ?? input.diff) && context.config.workingFolder],
      stream: await locateThreadAhead(context.journal, threadId),
      waitSeconds,
      work: async (job) => {
        const answer = await work(threadId, job);
        compressSoon(context, threadId);
        return answer;
      },
    },
    call,
  );
}

export const chat = (context: ThreadsContext, input: Chat, call: Call): Promise<ChatReply | Running> =>
  runInThread<ChatReply>(context, "chat", input, call, (threadId, job) => converse(context, threadId, input, job));
