import { setTimeout as sleep } from "node:timers/promises";
import { type Draft, randomId, type StoredEntry, shortId } from "../../storage/log/entry.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { draftPlacement } from "../../storage/log/placement.ts";
import { artifactHeads } from "./artifacts/artifacts.ts";
import { readRememberedFiles, rememberFiles } from "./chat/remembered-files.ts";
import {
  ArtifactBody,
  artifactDraft,
  MESSAGE,
  parseBodies,
  recapDraft,
  SettingBody,
  settingDraft,
  threadStreamId,
} from "./entries.ts";
import { refuseMissingTurn } from "./reading.ts";
import type { Fork } from "./results.ts";
import { changeThread, identifyOwner, openThread, settingHeads, type Thread } from "./thread.ts";

const BATCH_TURNS = 500;

/** The settings and artifacts as they stood before the next turn, and the summaries that tell of no later one. */
async function stateAt(thread: Thread, turn: number): Promise<Draft[]> {
  const [last, next] = await thread.stream.turns([turn, turn + 1]);
  const versionsBefore = async (heads: StoredEntry[], clock: number | undefined): Promise<StoredEntry[]> => {
    const versions = await thread.stream.lineage(heads, "earlier");
    return heads.flatMap(
      (head) => versions.find((version) => version.key === head.key && (!next || version.clock < (clock ?? 0))) ?? [],
    );
  };
  // A call's settings are written before its question, and its artifacts after its reply.
  const settings = parseBodies(SettingBody, await versionsBefore(await settingHeads(thread), last?.clock));
  const artifacts = parseBodies(ArtifactBody, await versionsBefore(await artifactHeads(thread), next?.clock)).reverse();
  const recaps = (await thread.recaps()).filter(({ to }) => to <= turn);
  return [
    ...settings
      .filter(({ name }) => name !== "id" && name !== "alias" && name !== "owner")
      .map(({ name, value }) => settingDraft(name, value)),
    ...recaps.map((recap) => recapDraft(recap)),
    ...artifacts.filter(({ content }) => content !== undefined).map((artifact) => artifactDraft(artifact)),
  ];
}

/** Copies in batches, so that other writers get a turn. The fork gets its id last, and is unseen until then. */
export async function forkThread(journal: Journal, threadId: string, turn: number | undefined): Promise<Fork> {
  const { turns, state } = await journal.read(async (reader) => {
    const thread = await openThread(reader, threadId);
    refuseMissingTurn(thread, turn);
    const owner = identifyOwner(reader);
    const { parent, visibility } = thread.stream;
    // A copy of a private thread is as private.
    const placement = parent || visibility !== "shared" ? [draftPlacement({ parent, visibility })] : [];
    const state = [...placement, ...(await stateAt(thread, turn ?? thread.turns))];
    return { turns: turn ?? thread.turns, state: owner ? [...state, settingDraft("owner", owner)] : state };
  });
  const forkId = shortId(randomId());
  const copy = (drafts: (source: Thread) => Promise<Draft[]>): Promise<unknown> =>
    journal.write(
      async (writer) =>
        (await writer.edit({ id: threadStreamId(forkId), type: "thread" })).appendAll(
          await drafts(await openThread(writer, threadId)),
        ),
      [threadStreamId(forkId)],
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
  await journal.write(async (writer) => {
    await changeThread(writer, forkId, {});
    const files = await readRememberedFiles(writer, threadId);
    if (files.length > 0) rememberFiles(writer, forkId, files);
  });
  return { thread_id: forkId, forked_from: threadId, turns };
}
