/** BM25's `k1` and `b`: how much a term's repeats count, and how much a document's length counts against it. */
export interface Tuning {
  k1: number;
  b: number;
}

export const USUAL_TUNING: Tuning = { k1: 1.2, b: 0.75 };

export function rarity(documents: number, withTerm: number): number {
  return Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));
}

/** Each further occurrence adds less, and less still in a long document. `length` is 1 for an average one. */
export const saturate = (count: number, length: number, { k1, b }: Tuning = USUAL_TUNING): number =>
  (count * (k1 + 1)) / (count + k1 * (1 - b + b * length));

/** What one posting is worth for each unit of its term's weight. */
export interface Similarity {
  /** Two with the same name differ in `averageLength` alone. */
  name: string;
  averageLength: number;
  /** At most 2.5. It may grow with `averageLength`, but no faster. */
  rate(count: number, length: number, flag: number): number;
}

export const createBm25 = (averageLength: number): Similarity => ({
  name: "bm25",
  averageLength,
  rate: (count, length) => saturate(count, length / averageLength),
});
