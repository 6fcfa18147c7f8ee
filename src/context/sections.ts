import { countJsonTokens } from "../lib/text/tokens.ts";
import { divide, largestThatFits, type Packed, pack } from "./pack.ts";

/** Renders an item with its text cut to at most `textTokens`. */
export type Truncatable<Item> = (textTokens: number) => Item;

/** Packing asks for a few sizes again and again. More than this many are of budgets that no longer matter. */
const REMEMBERED_SIZES = 24;

/** Makes an item give the same object each time that it is asked for one size, so that it is measured once. */
export function rememberSizes<Item extends object>(render: Truncatable<Item>): Truncatable<Item> {
  const sizes = new Map<number, Item>();
  return (textTokens) => {
    const known = sizes.get(textTokens);
    if (known) return known;
    if (sizes.size >= REMEMBERED_SIZES) sizes.clear();
    const item = render(textTokens);
    sizes.set(textTokens, item);
    return item;
  };
}

export interface Section<Item> {
  /** Most important first. */
  items: Truncatable<Item>[];
  /** Every item in its briefest form, in which those that do not fit whole follow the others. */
  lines?: Truncatable<Item>[];
  share: number;
  /** Gives up its share when that lets every other section in whole. */
  yields?: boolean;
  /** The most that the whole section may take. */
  maxTokens?: number;
  /** The most that one item's text may take. */
  maxTextTokens: number;
}

/** A text up to this size is never cut to make room for another item: half a sentence misleads. */
const SHORT_TEXT_TOKENS = 60;
/** The least that says what a long text is about. */
const GLIMPSE_TOKENS = 22;
const MIN_TEXT_TOKENS = 6;
/** What whole items keep of a section, however many lines are waiting. */
const WHOLE_PART = 0.5;

const costs = new WeakMap<object, number>();

/** An item that is whole is the same object at every size, and packing tries many sizes. */
function measureItem(item: unknown): number {
  if (typeof item !== "object" || item === null) return countJsonTokens(item);
  const known = costs.get(item);
  if (known !== undefined) return known;
  const cost = countJsonTokens(item);
  costs.set(item, cost);
  return cost;
}

function packAt<Item>(items: Truncatable<Item>[], maxTokens: number, textTokens: number): Packed<Item> {
  const shown: Item[] = [];
  const { omitted, tokens } = pack(items, maxTokens, (item) => {
    const rendered = item(textTokens);
    shown.push(rendered);
    return measureItem(rendered);
  });
  return { kept: shown.slice(0, items.length - omitted), omitted, tokens };
}

function keepingShortTexts<Item>(item: Truncatable<Item>): Truncatable<Item> {
  let short: { item: Item; isWhole: boolean } | undefined;
  return (textTokens) => {
    if (!short) {
      const shown = item(SHORT_TEXT_TOKENS);
      short = { item: shown, isWhole: measureItem(shown) === measureItem(item(SHORT_TEXT_TOKENS * 2)) };
    }
    return short.isWhole ? short.item : item(textTokens);
  };
}

/** The first items as they were packed, and as many of the others as fit as lines. */
function packWithLines<Item>(whole: Item[], lines: Truncatable<Item>[], maxTokens: number): Packed<Item> {
  const mix = (count: number): Packed<Item> => {
    const first = pack(whole.slice(0, count), maxTokens, measureItem);
    const rest = packAt(lines.slice(count), maxTokens - first.tokens, GLIMPSE_TOKENS);
    return { kept: [...first.kept, ...rest.kept], omitted: rest.omitted, tokens: first.tokens + rest.tokens };
  };
  const least = Math.max(1, pack(whole, maxTokens * WHOLE_PART, measureItem).kept.length);
  const fullest = mix(least);
  if (fullest.omitted > 0) return fullest;
  return mix(largestThatFits(least, whole.length, (count) => mix(count).omitted === 0) ?? least);
}

/** Shows every item if long ones can be shortened enough; else as many as fit; else a little of the first. */
function packSection<Item>(section: Section<Item>, room: number): Packed<Item> {
  const { items, maxTextTokens, lines } = section;
  const maxTokens = Math.min(room, section.maxTokens ?? room);
  const flexible = items.map(keepingShortTexts);
  const fitsAll = (size: number): boolean => packAt(flexible, maxTokens, size).omitted === 0;
  const size = largestThatFits(GLIMPSE_TOKENS, Math.min(maxTextTokens, Math.ceil(maxTokens)), fitsAll);
  const packed = packAt(flexible, maxTokens, size ?? GLIMPSE_TOKENS * 1.5);
  if (lines && packed.omitted > 0 && packed.kept.length > 0) {
    return packWithLines(packed.kept, lines, maxTokens);
  }
  if (packed.kept.length > 0) return packed;
  const first = items.slice(0, 1);
  const cut = largestThatFits(
    MIN_TEXT_TOKENS,
    SHORT_TEXT_TOKENS,
    (size) => packAt(first, maxTokens, size).omitted === 0,
  );
  const alone = packAt(cut ? first : [], maxTokens, cut ?? 0);
  return { ...alone, omitted: items.length - alone.kept.length };
}

function measureDemand<Item>(items: Truncatable<Item>[], maxTokens: number, textTokens: number): number {
  const { omitted, tokens } = packAt(items, maxTokens, textTokens);
  return omitted > 0 ? Number.POSITIVE_INFINITY : tokens;
}

/** Fills one budget from several sections, given in order of importance. No section has a count limit. */
export function packSections<Item>(sections: Section<Item>[], maxTokens: number): Packed<Item>[] {
  const essentials = sections.map(({ items, yields }) =>
    yields ? 0 : measureDemand(items, maxTokens, SHORT_TEXT_TOKENS),
  );
  const essential = essentials.reduce((sum, tokens) => sum + tokens, 0);
  const reserved = essential <= maxTokens ? essentials : essentials.map(() => 0);
  const claims = sections.map(({ items, share, maxTextTokens, maxTokens: most = Infinity }, index) => ({
    share,
    wants: Math.max(0, Math.min(most, measureDemand(items, maxTokens, maxTextTokens)) - (reserved[index] ?? 0)),
  }));
  const grants = divide(claims, essential <= maxTokens ? maxTokens - essential : maxTokens);
  const packed = sections.map((section, index) => packSection(section, (reserved[index] ?? 0) + (grants[index] ?? 0)));

  // Items are whole, so most sections leave a remainder. Together those make room for more.
  let spare = maxTokens - packed.reduce((sum, { tokens }) => sum + tokens, 0);
  return sections.map((section, index) => {
    const before = packed[index] ?? { kept: [], omitted: 0, tokens: 0 };
    if (before.omitted === 0 && !section.lines) return before;
    const after = packSection(section, before.tokens + spare);
    if (section.lines && after.omitted > before.omitted) return before;
    spare -= after.tokens - before.tokens;
    return after;
  });
}
