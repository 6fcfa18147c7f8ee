import { divide, largestThatFits, pack } from "../../../context/pack.ts";
import { countTokens, shorten } from "../../../lib/text/tokens.ts";
import type { Prompt } from "../../../models/prompt.ts";

const MIN_PART_TOKENS = 15;
const FRAME_TOKENS = 24;

/** When all cannot fit, prose gives way first: it keeps only this much against what the author has laid down. */
const GROUP_SHARES = { reference: 13, recalled: 3, recent: 4 };

export interface Part {
  /** The tag that encloses it, and its name in `omitted`. */
  tag: string;
  /** Most needed first. */
  items: string[];
  group: keyof typeof GROUP_SHARES;
  /** Its items are the paragraphs of a text that ends where the chapter begins, last first. */
  isTail?: boolean;
  maxTokens?: number;
}

/** All that one step has to say to a model. Only `parts` can give way. */
export interface Dossier {
  instructions: string;
  /** Given how many tokens the recent prose is sure of. */
  parts(sureTokens: number): Part[];
  /** The brief and the text at hand. They come last, where models attend best. */
  task: string;
  /** How much of `task` is the chapter. */
  chapterTokens: number;
}

export function tagged(tag: string, text: string): string {
  return text.trim() ? `<${tag}>\n${text.trim()}\n</${tag}>\n\n` : "";
}

const itemTokens = (item: string): number => countTokens(item) + 0.5;

function takeEnd(text: string, maxTokens: number): string {
  const length = largestThatFits(1, text.length, (chars) => countTokens(text.slice(-chars)) <= maxTokens - 1) ?? 0;
  return `…${text.slice(text.length - length).replace(/^\S{0,20}\s/, "")}`.toWellFormed();
}

function fill({ items, isTail }: Part, maxTokens: number): { shown: string[]; omitted: number } {
  const { kept, omitted, tokens } = pack(items, maxTokens, itemTokens);
  const [next, room] = [items[kept.length], maxTokens - tokens - 1];
  if (next && room >= MIN_PART_TOKENS && (isTail || kept.length === 0))
    kept.push(isTail ? takeEnd(next, room) : shorten(next, room));
  return { shown: isTail ? kept.reverse() : kept, omitted };
}

/** `omitted` counts, for each part, the paragraphs or items that were left out or cut. */
export function packDossier(
  { instructions, parts: all, task }: Dossier,
  maxTokens: number,
): { prompt: Prompt; omitted: Record<string, number> } {
  const shares = Object.values(GROUP_SHARES).reduce((sum, share) => sum + share);
  const sureTokens = ((maxTokens - countTokens(instructions + task)) * GROUP_SHARES.recent) / shares;
  const parts = all(sureTokens).filter(({ items }) => items.length > 0);
  const tagTokens = parts.reduce((sum, { tag }) => sum + countTokens(tagged(tag, ".")), 0);
  const room = maxTokens - countTokens(instructions) - countTokens(task) - tagTokens - FRAME_TOKENS;
  const measureDemand = ({ items, maxTokens: most = maxTokens }: Part): number =>
    Math.min(
      most,
      items.reduce((sum, item) => sum + itemTokens(item), 0),
    );
  const groups = Object.entries(GROUP_SHARES).map(([name, share]) => {
    const members = parts.filter(({ group }) => group === name);
    return { members, share, wants: members.reduce((sum, part) => sum + measureDemand(part), 0) };
  });
  const groupGrants = divide(groups, room);
  const grants = new Map(
    groups.flatMap(({ members }, index) => {
      const own = divide(
        members.map((part) => ({ share: 1, wants: measureDemand(part) })),
        groupGrants[index] ?? 0,
      );
      return members.map((part, position) => [part, own[position] ?? 0] as const);
    }),
  );
  const filled = parts.map((part) => ({ tag: part.tag, ...fill(part, grants.get(part) ?? 0) }));
  const content = filled.map(({ tag, shown }) => tagged(tag, shown.join("\n\n"))).join("") + task;
  return {
    prompt: { system: instructions, messages: [{ role: "user", content }] },
    omitted: Object.fromEntries(filled.filter(({ omitted }) => omitted > 0).map(({ tag, omitted }) => [tag, omitted])),
  };
}
