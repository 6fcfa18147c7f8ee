export const K1 = 1.2;
const B = 0.75;

export function rarity(documents: number, withTerm: number): number {
  return Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));
}

/** Each further occurrence adds less, and less still in a long document. */
export const saturate = (count: number, damping: number): number => (count * (K1 + 1)) / (count + damping);

export const dampen = (length: number, averageLength: number): number => K1 * (1 - B + (B * length) / averageLength);
