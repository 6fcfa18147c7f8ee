import { pack } from "../../../context/pack.ts";
import { countTokens, shorten } from "../../../lib/text/tokens.ts";
import type { Message } from "../entries.ts";
import type { Thread } from "../thread.ts";

const TURNS_TO_READ = 400;

/** What the person asked for in a conversation, as Markdown: their first message, and as many of the last as fit. */
export async function renderRequests(thread: Thread, maxTokens: number): Promise<string> {
  const turns = [
    ...(await thread.between(1, 4)),
    ...(await thread.between(Math.max(5, thread.turns - TURNS_TO_READ), thread.turns)),
  ];
  const [first, ...later] = turns.filter(({ role }) => role === "user");
  if (!first) return "";
  const toLine = ({ turn, content }: Message): string =>
    `- ${shorten(content.trim().replace(/\s+/g, " "), maxTokens / 4)} (turn ${turn})\n`;
  const opening = `# What the user has asked for in this conversation\n\n${toLine(first)}`;
  const closing = `\nThe whole of it is in get_thread(thread_id="${thread.id}").\n\n`;
  const { kept } = pack(later.reverse().map(toLine), maxTokens - countTokens(opening + closing), countTokens);
  return opening + kept.reverse().join("") + closing;
}
