import { pack } from "../../context/pack.ts";
import { toBlock } from "../../lib/text/inert.ts";
import { countTokens, shorten } from "../../lib/text/tokens.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { Artifacts } from "./artifacts/artifacts.ts";
import { latestTurns } from "./chat/memory.ts";
import { nameSpeaker } from "./chat/prompt.ts";
import type { Message } from "./entries.ts";
import { openThread, type Thread } from "./thread.ts";

const PAGE_TURNS = 200;

export function turnMarkdown(message: Omit<Message, "turn"> & { turn?: number }): string {
  const { turn, at, model, content } = message;
  const details = [`${at.slice(0, 16).replace("T", " ")} UTC`, model].filter(Boolean).join(", ");
  return `\n### ${turn ? `${turn}. ` : ""}${nameSpeaker(message)} (${details})\n\n${toBlock(content)}\n`;
}

async function renderOpening(thread: Thread, summaryTokens = Number.POSITIVE_INFINITY): Promise<string> {
  const summaries = (await thread.recaps()).map(
    ({ text, to }) =>
      `\n## Summary${to > 0 ? ` of turns 1 to ${to}` : ""}\n\n${toBlock(shorten(text, summaryTokens))}\n`,
  );
  return `# ${await thread.title()}\n\nThread \`${thread.id}\`, ${thread.turns} turns.\n${summaries.join("")}`;
}

/** The summary, the artifacts' names and the latest turns. */
export async function threadDigest(thread: Thread, maxTokens: number): Promise<string> {
  const names = (await Artifacts.of(thread)).current.map(({ filename, title }) => `- ${title} (${filename})\n`);
  const opening = shorten(
    `${await renderOpening(thread, maxTokens / 8)}${names.length > 0 ? `\n## Artifacts\n\n${names.join("")}` : ""}`,
    maxTokens / 3,
  );
  const turns = (await latestTurns(thread, maxTokens)).map((message) =>
    turnMarkdown({ ...message, content: shorten(message.content, maxTokens / 5) }),
  );
  const { kept } = pack(turns, maxTokens / 2, countTokens);
  const more = kept.length < thread.turns ? "\nEarlier turns are in get_thread.\n" : "";
  return `${opening}\n## Latest turns\n${more}${kept.reverse().join("")}`;
}

/** The whole thread, read page by page. */
export async function* threadDocument(journal: Journal, threadId: string): AsyncGenerator<string> {
  const read = <Result>(work: (thread: Thread) => Promise<Result>): Promise<Result> =>
    journal.read(async (reader) => work(await openThread(reader, threadId)));
  yield `${await read((thread) => renderOpening(thread))}\n## Turns\n`;
  for (let first = 1; ; first += PAGE_TURNS) {
    const messages = await read((thread) => thread.between(first, first + PAGE_TURNS - 1));
    if (messages.length === 0) break;
    yield messages.map(turnMarkdown).join("");
  }
  for (const { title, filename, content } of (await read(Artifacts.of)).current) {
    yield `\n## Artifact: ${title} (${filename})\n\n${toBlock(content ?? "")}\n`;
  }
}
