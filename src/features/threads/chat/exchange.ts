import type { Reply } from "../../../models/router.ts";
import { type Draft, randomId } from "../../../storage/log/entry.ts";
import { draftPlacement } from "../../../storage/log/placement.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Writer } from "../../../storage/log/transaction.ts";
import { CATALOGUE } from "../../../storage/projections/projection.ts";
import { listSources } from "../access.ts";
import { MESSAGE, type MessageBody, parseBodies, SettingBody } from "../entries.ts";
import { changeThread, locateThread, readPartition } from "../thread.ts";
import type { Question } from "./question.ts";
import { rememberFiles } from "./remembered-files.ts";

export const toReplyBody = ({ text, model, isTruncated }: Reply): MessageBody => ({
  role: "assistant",
  content: text,
  model,
  truncated: isTruncated || undefined,
});

/** The list only grows, since the earlier replies stay. */
async function addSources(stream: Stream, sources: string[]): Promise<string> {
  const settings = parseBodies(
    SettingBody,
    await readPartition({ stream, partitions: stream.partitions() }, CATALOGUE),
  );
  return [...new Set([...listSources(settings), ...sources])].sort().join(" ");
}

/** The question and its replies are stored together, so a call that fails leaves no trace. Answers the replies' turns. */
export async function storeExchange(
  writer: Writer,
  { threadId, message, askedAt, settings, sources, files, parent }: Question,
  replies: MessageBody[],
  more: Draft[] = [],
): Promise<{ created: boolean; turns: number[] }> {
  const stream = await writer.edit({ id: await locateThread(writer, threadId), type: "thread" });
  // It is then found by searches in that project. Who may open it does not change.
  if (parent && !stream.parent && stream.visibility === "shared")
    await stream.append(draftPlacement({ parent, visibility: "shared" }));
  const id = randomId();
  const drafts = [
    { id, kind: MESSAGE, at: askedAt, body: { role: "user", content: message } },
    ...replies.map((body) => ({ kind: MESSAGE, body: { ...body, reply_to: id } })),
  ];
  const { created, stored } = await changeThread(writer, threadId, {
    settings: sources ? { ...settings, sources: await addSources(stream, sources) } : settings,
    drafts: [...drafts, ...more],
  });
  if (files) rememberFiles(writer, threadId, files);
  const own = stored.slice(1, drafts.length);
  const numbers = await stream.findTurnNumbers(own);
  return { created, turns: own.map(({ position }) => numbers.get(position) ?? 0) };
}
