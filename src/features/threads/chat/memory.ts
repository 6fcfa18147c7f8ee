import { countTokens } from "../../../lib/text/tokens.ts";
import { MESSAGE_FRAME_TOKENS } from "../../../models/prompt.ts";
import { readQuery } from "../../../search/query.ts";
import { search } from "../../../search/search.ts";
import type { Meaning } from "../../../search/signals/closeness.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import { TURNS } from "../../../storage/projections/projection.ts";
import { type Message, parseMessages, type Recap } from "../entries.ts";
import type { Thread } from "../thread.ts";

const FIRST_PAGE_TURNS = 32;
/** A recalled turn with its share of neighbours seldom costs less, which bounds how many are worth loading. */
const TOKENS_PER_HIT = 100;
/** The words around another model's reply. */
const ATTRIBUTION_TOKENS = 20;
const HITS_TO_SURROUND = 20;

/** All of a thread that a prompt of a given size could use. Packing it needs no further look at the store. */
export interface Memory {
  turns: number;
  recaps: Recap[];
  /** Latest first. */
  latest: Message[];
  /** The turns that bear on the message, best first. */
  hits: number[];
  /** Those turns and their neighbours, by number. */
  older: Map<number, Message>;
  weights: Map<string, number>;
}

export const NO_MEMORY: Memory = { turns: 0, recaps: [], latest: [], hits: [], older: new Map(), weights: new Map() };

export const messageTokens = ({ content, name = "", model, stance = "" }: Message): number =>
  countTokens(content) +
  countTokens(name) +
  (model ? countTokens(model + stance) + ATTRIBUTION_TOKENS : 0) +
  MESSAGE_FRAME_TOKENS;

/** Latest first, up to and including the turn that passes `maxTokens`. */
export async function latestTurns(thread: Thread, maxTokens: number): Promise<Message[]> {
  const latest: Message[] = [];
  let tokens = 0;
  for (let last = thread.turns, count = FIRST_PAGE_TURNS; last > 0; last -= count) {
    if (latest.length > 0) count = Math.ceil(((maxTokens - tokens) * latest.length) / tokens) + 8;
    for (const message of (await thread.between(last - count + 1, last)).reverse()) {
      latest.push(message);
      tokens += messageTokens(message);
      if (tokens > maxTokens) return latest;
    }
  }
  return latest;
}

/** A question about "turn 12" or how it all began shares no word with its answer. */
function turnsNamedIn(message: string): number[] {
  const numbers = Array.from(message.matchAll(/\bturn #?(\d{1,9})\b/gi), ([, turn]) => Number(turn)).slice(
    0,
    HITS_TO_SURROUND,
  );
  return /\bfirst (?:thing|message|question)|\bvery (?:beginning|start)\b/i.test(message) ? [1, ...numbers] : numbers;
}

export async function loadMemory(
  reader: Reader,
  thread: Thread,
  message: string,
  maxTokens: number,
  meaning?: Meaning,
): Promise<Memory> {
  const partitions = thread.partitions.filter(({ name }) => name === TURNS);
  const limit = Math.ceil(maxTokens / TOKENS_PER_HIT) + 10;
  const found = await search(
    reader,
    [{ stream: thread.stream, partitions }],
    { ...readQuery(message), meaning },
    limit,
  );
  const turnAt = await thread.stream.findTurnNumbers(found.hits.map(({ entry }) => entry));
  const best = parseMessages(
    found.hits.flatMap(({ entry }) => {
      const turn = turnAt.get(entry.position);
      return turn ? Object.assign(entry, { turn }) : [];
    }),
  );
  const named = await thread.messages(turnsNamedIn(message));
  const hits = [...named, ...best].map(({ turn }) => turn);
  const neighbours = await thread.messages(hits.slice(0, HITS_TO_SURROUND).flatMap((turn) => [turn - 1, turn + 1]));
  // Where the thread cannot fit whole and recall has plenty to offer, the latest turns will get only their share.
  const isRecallFull = hits.length >= limit && (partitions[0]?.terms ?? 0) > 4 * maxTokens;
  return {
    turns: thread.turns,
    recaps: await thread.recaps(),
    latest: await latestTurns(thread, isRecallFull ? maxTokens / 2 : maxTokens),
    hits,
    older: new Map([...named, ...best, ...neighbours].map((turn) => [turn.turn, turn])),
    weights: found.weights,
  };
}
