export interface Packed<Item> {
  kept: Item[];
  omitted: number;
  tokens: number;
}

/** Keeps items in order until the next would pass the budget, so that a cursor can take up where it stopped. */
export function pack<Item>(items: readonly Item[], maxTokens: number, measure: (item: Item) => number): Packed<Item> {
  const kept: Item[] = [];
  let tokens = 0;
  for (const item of items) {
    const cost = measure(item);
    if (tokens + cost > maxTokens) break;
    tokens += cost;
    kept.push(item);
  }
  return { kept, omitted: items.length - kept.length, tokens };
}

/** The largest whole number from `low` to `high` that fits, where all smaller ones fit too. */
export function largestThatFits(low: number, high: number, fits: (size: number) => boolean): number | undefined {
  if (low > high) return undefined;
  if (fits(high)) return high;
  if (!fits(low)) return undefined;
  let [good, bad] = [low, high];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (fits(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

export interface Claim {
  share: number;
  /** The tokens that it could use. */
  wants: number;
}

/** Divides a budget by shares. What one claim does not need goes to the others, by their shares. */
export function divide(claims: readonly Claim[], maxTokens: number): number[] {
  const grants = claims.map(() => 0);
  let left = Math.max(0, maxTokens);
  let shares = claims.reduce((sum, claim) => sum + claim.share, 0);
  const modestFirst = [...claims.entries()].sort(([, a], [, b]) => a.wants / a.share - b.wants / b.share);
  for (const [index, { share, wants }] of modestFirst) {
    // Whole quarters of a token, so that rounding cannot carry the sum past the budget.
    const grant = Math.min(wants, Math.floor((4 * left * share) / shares) / 4);
    grants[index] = grant;
    left -= grant;
    shares -= share;
  }
  return grants;
}
