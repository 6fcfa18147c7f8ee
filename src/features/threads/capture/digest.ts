import { compareText, derivedId, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader, StreamPartitions } from "../../../storage/log/transaction.ts";
import { TURNS } from "../../../storage/projections/projection.ts";
import { EDITS, type Message, MessageBody, parseBodies, parseMessages, threadStreamId } from "../entries.ts";
import { Thread } from "../thread.ts";

/** How far back to look for conversations on the branch in hand. */
const CANDIDATES = 16;
const FIRST_LOOK_TURNS = 4;
/** A conversation may open, or close, with a long stretch of the agent's work. */
const SECOND_LOOK_TURNS = 100;

/** A captured conversation in brief. */
export interface Digest {
  thread_id: string;
  at: string;
  host: string;
  branch: string | undefined;
  asked: string;
  ended: string;
  files: string[];
}

/** It is the same on every machine, and says nothing of the host's own id. */
export const capturedThreadId = (host: string, conversation: string): string =>
  `${host}-${shortId(derivedId(host, conversation))}`;

async function readLastTurn({ stream, partitions }: StreamPartitions): Promise<{ stream: Stream; last: Message }[]> {
  const turns = partitions.find(({ name }) => name === TURNS)?.entries ?? 0;
  return parseMessages(await stream.turns([turns])).map((last) => ({ stream, last }));
}

/** Latest first. */
async function listEditedFiles(stream: Stream): Promise<string[]> {
  const edits = (await stream.findBySecondaryKeys([EDITS])).get(EDITS) ?? [];
  return [...new Set(parseBodies(MessageBody, edits).flatMap(({ files = [] }) => files.toReversed()))];
}

/** What the person first asked, and the agent's last reply. */
export async function findEnds(thread: Thread): Promise<Record<"asked" | "ended", Message | undefined>> {
  const findRequest = async (count: number): Promise<Message | undefined> =>
    (await thread.between(1, count)).find(({ role }) => role === "user");
  const findReply = async (count: number): Promise<Message | undefined> =>
    (await thread.between(thread.turns - count + 1, thread.turns)).findLast(
      ({ role, name }) => role === "assistant" && !name,
    );
  const look = async (find: typeof findRequest): Promise<Message | undefined> =>
    (await find(FIRST_LOOK_TURNS)) ?? find(SECOND_LOOK_TURNS);
  return { asked: await look(findRequest), ended: await look(findReply) };
}

async function digest(stream: Stream, { at, branch }: Message): Promise<Digest[]> {
  const thread = await Thread.of(stream);
  if (!thread?.settings.host) return [];
  const ends = await findEnds(thread);
  const [asked, ended] = [ends.asked?.content ?? "", ends.ended?.content ?? ""];
  const files = await listEditedFiles(stream);
  return [{ thread_id: thread.id, at, host: thread.settings.host, branch, asked, ended, files }];
}

/** A project's last conversations, those on the branch in hand first. */
export async function digestRecentWork(
  reader: Reader,
  request: { project: string; limit: number; except: string | undefined; findBranch(): string | undefined },
): Promise<Digest[]> {
  const inHand = request.except && threadStreamId(request.except);
  const latest = await reader.placedIn(request.project, "thread", CANDIDATES);
  const streams = latest.filter(({ stream }) => stream.id !== inHand);
  if (streams.length === 0) return [];
  const branch = request.findBranch();
  // Some hosts record no branch, and their conversations must not always come last.
  const isHere = (last: Message): number => Number(branch !== undefined && (last.branch ?? branch) === branch);
  const chosen = (await Promise.all(streams.map(readLastTurn)))
    .flat()
    .sort((a, b) => isHere(b.last) - isHere(a.last) || compareText(b.last.at, a.last.at));
  const digests: Digest[] = [];
  // Chats are placed in the project too, and have no digest.
  for (const { stream, last } of chosen)
    if (digests.length < request.limit) digests.push(...(await digest(stream, last)));
  return digests;
}
