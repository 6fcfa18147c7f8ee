import { BudgetError, InputError } from "../lib/errors.ts";
import { countJsonTokens, takeTokens } from "../lib/text/tokens.ts";
import { largestThatFits, pack } from "./pack.ts";
import type { Truncatable } from "./sections.ts";

const MIN_TEXT_TOKENS = 4;

export function parseOffset(cursor: string | undefined): number {
  if (cursor === undefined || /^\d{1,9}$/.test(cursor)) return Number(cursor ?? 0);
  throw new InputError("That cursor is not from this list.", { next: "Pass the last page's next_cursor, or none." });
}

function tooSmall(page: unknown): InputError {
  return new BudgetError("This answer", Math.ceil(countJsonTokens(page)));
}

/** The page with the most items that fits, serialised whole. It never holds none, so that paging always ends. */
export function packPage<Item, Page>(
  items: Truncatable<Item>[],
  { maxTokens, maxTextTokens = maxTokens }: { maxTokens: number; maxTextTokens?: number },
  toPage: (shown: Item[]) => Page,
): Page {
  const fits = (shown: Item[]): boolean => countJsonTokens(toPage(shown)) <= maxTokens;
  const shown = pack(items, maxTokens, (item) => countJsonTokens(item(maxTextTokens))).kept.map((item) =>
    item(maxTextTokens),
  );
  while (shown.length > 0 && !fits(shown)) shown.pop();
  const [first] = items;
  if (shown.length > 0 || !first) return toPage(shown);
  const size = largestThatFits(MIN_TEXT_TOKENS, Math.min(maxTokens, maxTextTokens), (tokens) => fits([first(tokens)]));
  if (size === undefined) throw tooSmall(toPage([first(MIN_TEXT_TOKENS)]));
  return toPage([first(size)]);
}

/** One page of a long text. The pages join to exactly the text. */
export function textPage<Page>(
  text: string,
  cursor: string | undefined,
  maxTokens: number,
  toPage: (part: string, nextCursor: string | undefined) => Page,
): Page {
  const start = parseOffset(cursor);
  const frame = toPage("", String(text.length));
  const part = takeTokens(text.slice(start), maxTokens - countJsonTokens(frame));
  const end = start + part.length;
  if (part === "" && end < text.length)
    throw tooSmall(toPage(takeTokens(text.slice(start), MIN_TEXT_TOKENS), String(text.length)));
  return toPage(part, end < text.length ? String(end) : undefined);
}

/** One page of a list, with `omitted` and `next_cursor` if more remains. */
export function listPage<Item, Page>(
  items: readonly Item[],
  { cursor, maxTokens }: { cursor?: string | undefined; maxTokens: number },
  toPage: (shown: Item[]) => Page,
): Page & { omitted?: number; next_cursor?: string } {
  const start = parseOffset(cursor);
  const rest = items.slice(start, start + maxTokens).map((item) => () => item);
  return packPage(rest, { maxTokens }, (shown) => {
    const omitted = items.length - start - shown.length;
    return { ...toPage(shown), ...(omitted > 0 && { omitted, next_cursor: String(start + shown.length) }) };
  });
}

/** One page of a list by count, for a reader who has no budget of tokens. */
export function slicePage<Item>(all: Item[], start: number, size: number): { items: Item[]; next_cursor?: string } {
  const end = start + size;
  return { items: all.slice(start, end), next_cursor: end < all.length ? String(end) : undefined };
}
