import * as z from "zod";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import type { Message } from "../../features/threads/entries.ts";
import { refuseMissingTurn } from "../../features/threads/reading.ts";
import { openThread, type Thread } from "../../features/threads/thread.ts";
import type { Reader } from "../../storage/log/transaction.ts";
import { Count, Name } from "../../tool/arguments.ts";
import type { BaseContext } from "../context.ts";
import { defineOperation } from "./operation.ts";

const PAGE_TURNS = 30;
/** Enough to keep several models' answers to one question together across the end of a page. */
const MARGIN_TURNS = 5;

async function describe(reader: Reader, thread: Thread) {
  const project = (await readDirectory(reader)).findByStream(thread.settings.project ?? thread.stream.parent ?? "");
  const { id: thread_id, turns, origin } = thread;
  return { thread_id, title: await thread.title(), turns, ...origin, project_id: project?.id };
}

function groupAnswers(messages: Message[]): Message[][] {
  const groups: Message[][] = [];
  for (const message of messages) {
    const last = groups.at(-1);
    if (message.reply_to && !message.synthesis && last?.[0]?.reply_to === message.reply_to) last.push(message);
    else groups.push([message]);
  }
  return groups;
}

/** The page that holds a turn, or else the last. Pages have fixed bounds, so that a link to one stays true. */
export const readTurnPage = defineOperation({
  effect: "read",
  syncs: "thread",
  input: z.object({ thread_id: Name, turn: Count.optional() }),
  run: ({ thread_id, turn }, { journal }: BaseContext) =>
    journal.read(async (reader) => {
      const thread = await openThread(reader, thread_id);
      refuseMissingTurn(thread, turn);
      const first = Math.max(0, Math.ceil((turn ?? thread.turns) / PAGE_TURNS) - 1) * PAGE_TURNS + 1;
      const last = Math.min(first + PAGE_TURNS - 1, thread.turns);
      const groups = groupAnswers(await thread.between(first - MARGIN_TURNS, last + MARGIN_TURNS));
      return {
        ...(await describe(reader, thread)),
        summary: (await thread.recaps()).map(({ text }) => text).join("\n\n"),
        first,
        last,
        groups: groups.filter((group) => group.some((message) => message.turn >= first && message.turn <= last)),
      };
    }),
});

export const readTurn = defineOperation({
  effect: "read",
  syncs: "thread",
  input: z.object({ thread_id: Name, turn: Count }),
  run: ({ thread_id, turn }, { journal }: BaseContext) =>
    journal.read(async (reader) => {
      const thread = await openThread(reader, thread_id);
      refuseMissingTurn(thread, turn);
      return { ...(await describe(reader, thread)), message: (await thread.messages([turn]))[0] };
    }),
});
