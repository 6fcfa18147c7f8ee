import { setTimeout as sleep } from "node:timers/promises";
import { type Draft, randomId, shortId } from "../journal/entry.ts";
import type { Journal } from "../journal/journal.ts";
import type { Answer } from "../tool.ts";
import { artifactHeads } from "./artifacts.ts";
import { MESSAGE, recapDraft, threadStreamId } from "./entries.ts";
import { refuseMissingTurn } from "./reading.ts";
import { changeThread, openThread, type Thread } from "./thread.ts";

const BATCH_TURNS = 500;

/** The artifacts as they stood before the next turn, and the summaries that tell of no later one. */
async function stateAt(thread: Thread, turn: number): Promise<Draft[]> {
  const [next] = await thread.stream.turns([turn + 1]);
  const drafts = (await thread.recaps()).filter(({ to }) => to <= turn).map((recap) => recapDraft(recap));
  for (const head of (await artifactHeads(thread)).reverse()) {
    const versions = await thread.stream.lineage([head], "earlier");
    const { kind, key, at, body } = versions.find(({ clock }) => !next || clock < next.clock) ?? {};
    if (kind && body?.content !== undefined) drafts.push({ kind, key, at, body });
  }
  return drafts;
}

/** Copies in batches, so that other writers get a turn. The fork gets its id last, and is unseen until then. */
export async function forkThread(journal: Journal, threadId: string, turn: number | undefined): Promise<Answer> {
  const { turns, settings, state } = await journal.read(async (reader) => {
    const thread = await openThread(reader, threadId);
    refuseMissingTurn(thread, turn);
    const { id: _, ...settings } = thread.settings;
    return { turns: turn ?? thread.turns, settings, state: await stateAt(thread, turn ?? thread.turns) };
  });
  const forkId = shortId(randomId());
  const copy = (drafts: (source: Thread) => Promise<Draft[]>): Promise<unknown> =>
    journal.write(async (writer) =>
      (await writer.edit({ id: threadStreamId(forkId), type: "thread" })).appendAll(
        await drafts(await openThread(writer, threadId)),
      ),
    );
  // First, so that a fork of the fork has them too.
  await copy(async () => state);
  for (let first = 1; first <= turns; first += BATCH_TURNS) {
    if (first > 1) await sleep(1);
    await copy(async (source) => {
      const messages = await source.between(first, Math.min(turns, first + BATCH_TURNS - 1));
      return messages.map(({ turn: _, reply_to: __, at, ...body }) => ({ kind: MESSAGE, at, body }));
    });
  }
  await journal.write((writer) => changeThread(writer, forkId, { settings }));
  return { thread_id: forkId, forked_from: threadId, turns };
}
