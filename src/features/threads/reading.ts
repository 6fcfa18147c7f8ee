import { largestThatFits } from "../../context/pack.ts";
import { packPage } from "../../context/pages.ts";
import { InputError } from "../../lib/errors.ts";
import { countJsonTokens, shorten, takeTokens } from "../../lib/text/tokens.ts";
import type { Message } from "./entries.ts";
import type { ShownMessage, ThreadPage } from "./results.ts";
import type { Thread } from "./thread.ts";

const BRIEF_TURNS = 20;
const BRIEF_TEXT_TOKENS = 300;
const AROUND_TURNS = 3;
const MIN_MESSAGE_TOKENS = 16;
const MIN_TEXT_TOKENS = 8;

export interface PageRequest {
  full: boolean;
  turn?: number | undefined;
  cursor?: string | undefined;
  max_tokens: number;
}

type ToPage = (messages: ShownMessage[], nextCursor: string | undefined) => ThreadPage;

/** Reads forwards from a character of a turn. */
export const cursorAt = (turn: number, offset = 0): string => `${turn}:${offset}`;

function show({ reply_to: _, files: __, ...message }: Message, content: string): ShownMessage {
  return { ...message, content, shortened: content !== message.content || undefined };
}

/** Whole messages in order. One that no page could hold is split, and its parts join to exactly its text. */
async function forwards(
  thread: Thread,
  [first, offset]: [number, number],
  maxTokens: number,
  toPage: ToPage,
): Promise<ThreadPage> {
  const messages = await thread.between(first, first + maxTokens / MIN_MESSAGE_TOKENS);
  const shown: ShownMessage[] = [];
  let room = maxTokens - countJsonTokens(toPage([], cursorAt(thread.turns, 1e9)));
  for (const message of messages) {
    const start = message.turn === first ? offset : 0;
    const part = (content: string): ShownMessage => ({
      ...show({ ...message, content }, content),
      offset: start || undefined,
    });
    const whole = part(message.content.slice(start));
    if (countJsonTokens(whole) > room) {
      if (shown.length > 0) return toPage(shown, cursorAt(message.turn));
      const cut = (content: string): ShownMessage => ({ ...part(content), continues: true });
      const content = takeTokens(message.content.slice(start), room - countJsonTokens(cut("")));
      if (!content) throw new InputError("No message fits this budget.", { next: "Raise max_tokens." });
      return toPage([cut(content)], cursorAt(message.turn, start + content.length));
    }
    shown.push(whole);
    room -= countJsonTokens(whole);
  }
  return toPage(shown, first + shown.length <= thread.turns ? cursorAt(first + shown.length) : undefined);
}

/** The messages up to `last`, with long ones shortened. The cursor leads further back. */
async function backwards(thread: Thread, last: number, maxTokens: number, toPage: ToPage): Promise<ThreadPage> {
  const messages = (await thread.between(last - BRIEF_TURNS + 1, last)).reverse();
  const items = messages.map((message) => (tokens: number) => show(message, shorten(message.content, tokens)));
  return packPage(items, { maxTokens, maxTextTokens: BRIEF_TEXT_TOKENS }, (shown) =>
    toPage(shown.toReversed(), last > shown.length ? `before:${last - shown.length + 1}` : undefined),
  );
}

/** The turn asked for keeps the most of its text. The cursor reads on from it if it is cut, else from the page's end. */
async function around(thread: Thread, turn: number, maxTokens: number, toPage: ToPage): Promise<ThreadPage> {
  for (let distance = AROUND_TURNS; distance > 0; distance--) {
    const messages = await thread.between(turn - distance, turn + distance);
    const pageAt = (tokens: number): ThreadPage => {
      const shown = messages.map((message) =>
        show(message, shorten(message.content, message.turn === turn ? tokens * 4 : tokens)),
      );
      const next = shown.some((message) => message.turn === turn && message.shortened) ? turn : turn + distance + 1;
      return toPage(shown, next <= thread.turns ? cursorAt(next) : undefined);
    };
    const size = largestThatFits(MIN_TEXT_TOKENS, maxTokens, (tokens) => countJsonTokens(pageAt(tokens)) <= maxTokens);
    if (size) return pageAt(size);
  }
  return forwards(thread, [turn, 0], maxTokens, toPage);
}

export function refuseMissingTurn({ id, turns }: Thread, turn: number | undefined): void {
  if (turn !== undefined && turn > turns) throw new InputError(`Thread ${id} has ${turns} turns, so no turn ${turn}.`);
}

export async function readThread(
  thread: Thread,
  projectId: string | undefined,
  page: PageRequest,
): Promise<ThreadPage> {
  const { cursor, turn, max_tokens: maxTokens } = page;
  refuseMissingTurn(thread, turn);
  const recaps = await thread.recaps();
  const to = recaps.at(-1)?.to;
  const head: Omit<ThreadPage, "messages" | "omitted"> = {
    thread_id: thread.id,
    title: await thread.title(),
    // Once is enough.
    summary: cursor ? "" : shorten(recaps.map(({ text }) => text).join("\n\n"), maxTokens / 3),
    summary_covers: to ? { from: 1, to } : undefined,
    model_preference: thread.settings.model ?? null,
    system_prompt: cursor
      ? undefined
      : thread.settings.system_prompt && shorten(thread.settings.system_prompt, maxTokens / 8),
    project_id: projectId,
    ...thread.origin,
    turns: thread.turns,
  };
  const toPage: ToPage = (messages, next_cursor): ThreadPage => ({
    ...head,
    messages,
    omitted: thread.turns - messages.length,
    next_cursor,
  });

  const [, start, offset] = cursor?.match(/^(before|[1-9]\d{0,8}):(\d{1,9})$/) ?? [];
  if (cursor && !start)
    throw new InputError("That cursor is not from this thread.", {
      next: "Pass the last page's next_cursor, or none.",
    });
  if (start === "before") return backwards(thread, Math.min(Number(offset) - 1, thread.turns), maxTokens, toPage);
  if (start) return forwards(thread, [Number(start), Number(offset)], maxTokens, toPage);
  if (turn) return around(thread, turn, maxTokens, toPage);
  return page.full ? forwards(thread, [1, 0], maxTokens, toPage) : backwards(thread, thread.turns, maxTokens, toPage);
}
