import { divide, pack } from "../../../context/pack.ts";
import { bestPassage } from "../../../context/passage.ts";
import { countTokens, shorten } from "../../../lib/text/tokens.ts";
import { MESSAGE_FRAME_TOKENS, type Prompt, type PromptMessage, promptTokens } from "../../../models/prompt.ts";
import type { Artifact, Message, Recap } from "../entries.ts";
import { type Memory, messageTokens } from "./memory.ts";

const USUAL_SYSTEM_PROMPT =
  "You are a thoughtful partner in a long conversation. Where earlier turns disagree, the later one holds. " +
  "If what you are shown of the past does not say, say so.";
const NOT_SHOWN = "(Too long to show here.)";
const RECALLED_HEADING = "# Earlier turns that may bear on the latest message\n";

/** The most of a prompt that each stable part may take. */
export const SHARES = { project: 0.15, summary: 0.12, artifacts: 0.15 };
/** Of the room for turns, what the latest are sure of. They also get what recall leaves. */
const LATEST_SHARE = 0.35;
const MIN_PART_TOKENS = 20;
const MIN_PASSAGE_TOKENS = 150;
/** The best hits bring their neighbours at once. The others do if room remains. */
const HITS_WITH_NEIGHBOURS = 5;

export interface Ingredients {
  message: string;
  systemPrompt: string | undefined;
  project: string | undefined;
  artifacts: Artifact[];
  memory: Memory;
}

export function nameSpeaker({
  role,
  name,
  model,
  stance,
  synthesis,
}: Pick<Message, "role" | "name" | "model" | "stance" | "synthesis">): string {
  return `${name ?? model ?? role}${stance ? `, arguing: ${stance}` : synthesis ? ", comparing the answers" : ""}`;
}

/** A turn as it is quoted to a model. */
export function quoted(message: Message, content = message.content): string {
  return `[Turn ${message.turn}, ${message.at.slice(0, 10)}] ${nameSpeaker(message)}: ${content}\n`;
}

function summaryText(recaps: Recap[], maxTokens: number): string {
  const texts = recaps.map(
    ({ text, to }) => `# Summary of ${to > 0 ? `turns 1 to ${to}` : "the talk before turn 1"}\n${text}`,
  );
  const grants = divide(
    texts.map((text) => ({ share: 1, wants: countTokens(JSON.stringify(text)) })),
    maxTokens,
  );
  return texts.map((text, index) => shorten(text, grants[index] ?? 0)).join("\n\n");
}

/** Each is shown whole, or else by its name alone: the model can read any that it knows of. */
function packArtifacts(artifacts: Artifact[], maxTokens: number): { text: string; unshown: Artifact[] } {
  if (artifacts.length === 0 || maxTokens < MIN_PART_TOKENS) return { text: "", unshown: artifacts };
  const formatHeading = ({ filename, title }: Artifact): string => `\n## ${title} (${filename})\n`;
  const { kept, omitted, tokens } = pack(artifacts, maxTokens * 0.6, (artifact) =>
    countTokens(formatHeading(artifact) + NOT_SHOWN),
  );
  let room = maxTokens - tokens - MIN_PART_TOKENS;
  const shown = kept.filter(({ content = "" }) => {
    const fits = countTokens(content) <= room;
    if (fits) room -= countTokens(content);
    return fits;
  });
  const parts = kept.map(
    (artifact) => formatHeading(artifact) + (shown.includes(artifact) ? artifact.content : NOT_SHOWN),
  );
  return {
    text: `# Shared artifacts${omitted > 0 ? ` (${omitted} older ones are not listed)` : ""}${parts.join("")}`,
    unshown: artifacts.filter((artifact) => !shown.includes(artifact)),
  };
}

/** The latest turns that fit, latest first. The very last is cut rather than left out. */
function latestWithin(latest: Message[], maxTokens: number): { kept: Message[]; tokens: number } {
  const packed = pack(latest, maxTokens, messageTokens);
  const [last] = latest;
  if (packed.kept.length > 0 || !last) return packed;
  const room = maxTokens - messageTokens({ ...last, content: "" });
  return room < MIN_PART_TOKENS
    ? packed
    : { kept: [{ ...last, content: shorten(last.content, room) }], tokens: maxTokens };
}

/** Quotations, by turn, of the best turns before `before`. */
function recalledWithin({ hits, older, weights }: Memory, before: number, maxTokens: number): Map<number, string> {
  const wanted = hits.filter((turn) => turn < before);
  const around = (turn: number): number[] => [turn, turn + 1, turn - 1];
  const order = [
    ...wanted.flatMap((turn, index) => (index < HITS_WITH_NEIGHBOURS ? around(turn) : turn)),
    ...wanted.flatMap(around),
  ];
  const best = new Set(wanted.slice(0, HITS_WITH_NEIGHBOURS));
  const quotations = new Map<number, string>();
  let room = maxTokens;
  for (const turn of new Set(order)) {
    const message = older.get(turn);
    if (room < 2 * MIN_PART_TOKENS) break;
    if (!message || turn >= before) continue;
    const most = Math.max(MIN_PASSAGE_TOKENS, maxTokens / (best.has(turn) ? 8 : 24));
    const text = quoted(message, bestPassage(message.content, weights, Math.min(most, room - MIN_PART_TOKENS)));
    if (countTokens(text) > room) continue;
    quotations.set(turn, text);
    room -= countTokens(text);
  }
  return quotations;
}

/** Another model's reply is something that this one has been told, and not something that it has said. */
function toPromptMessage(message: Message, addressee: string): PromptMessage {
  const { role, name, model, content } = message;
  const isAnothers =
    role === "assistant" && model !== undefined && model !== addressee && !addressee.endsWith(`:${model}`);
  if (isAnothers)
    return {
      role: "user",
      content: `[Reply by another model, ${nameSpeaker(message)}]\n${content}\n[End of its reply]`,
    };
  // What it was told to argue is not its own opinion.
  if (message.stance ?? message.synthesis)
    return { role: "assistant", content: `[As ${nameSpeaker(message)}]\n${content}` };
  const label = name ?? (role === "user" || role === "assistant" ? undefined : role);
  return { role: role === "assistant" ? role : "user", content: label ? `${label}: ${content}` : content };
}

/** What stays the same from call to call comes first, and its size depends on the message only where it must. */
function buildSystemPrompt(
  { systemPrompt, project, artifacts, memory }: Ingredients,
  maxTokens: number,
  room: number,
): { system: string; unshown: Artifact[] } {
  const scale = Math.min(maxTokens, room * 1.5);
  const within = (share: number, text: (tokens: number) => string): string =>
    scale * share < MIN_PART_TOKENS ? "" : text(Math.floor(scale * share));
  const { text, unshown } = packArtifacts(artifacts, scale * SHARES.artifacts);
  const parts = [
    systemPrompt ?? USUAL_SYSTEM_PROMPT,
    within(SHARES.project, (tokens) => shorten(project ? `# Project context\n${project}` : "", tokens)),
    within(SHARES.summary, (tokens) => summaryText(memory.recaps, tokens)),
    text,
  ];
  return { system: parts.filter(Boolean).join("\n\n"), unshown };
}

/** What no packing can leave out. */
export function leastTokens({ message, systemPrompt }: Pick<Ingredients, "message" | "systemPrompt">): number {
  return promptTokens({ system: systemPrompt ?? USUAL_SYSTEM_PROMPT, messages: [{ role: "user", content: message }] });
}

export function chatPrompt(ingredients: Ingredients, maxTokens: number, addressee = ""): Prompt {
  const { memory } = ingredients;
  const question: PromptMessage = { role: "user", content: ingredients.message };
  const { system, unshown } = buildSystemPrompt(ingredients, maxTokens, maxTokens - leastTokens(ingredients));
  const room =
    maxTokens - promptTokens({ system, recalled: RECALLED_HEADING, messages: [question] }) - MESSAGE_FRAME_TOKENS;

  const sure = latestWithin(memory.latest, room * LATEST_SHARE);
  const fitsWhole = pack(memory.latest, room, messageTokens).kept.length === memory.turns;
  const before = fitsWhole ? 0 : (sure.kept.at(-1)?.turn ?? memory.turns + 1);
  const quotations = recalledWithin(memory, before, room - sure.tokens);
  const { kept } = latestWithin(memory.latest, room - countTokens([...quotations.values()].join("")));
  const earlier = [...quotations].filter(([turn]) => turn < (kept.at(-1)?.turn ?? before)).sort(([a], [b]) => a - b);
  return {
    system,
    recalled: earlier.length > 0 ? RECALLED_HEADING + earlier.map(([, text]) => text).join("") : undefined,
    messages: [...kept.reverse().map((message) => toPromptMessage(message, addressee)), question],
    contents: {
      sent: [],
      omitted: unshown.map(({ filename }) => ({ name: `artifact ${filename}`, reason: "It does not fit the prompt." })),
    },
  };
}
