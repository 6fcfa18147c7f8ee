import { distance } from "fastest-levenshtein";
import { foldName } from "./fold.ts";

/** The candidates most like `name`, nearest first. */
export function nearest(name: string, candidates: readonly string[], count: number): string[] {
  const wanted = foldName(name);
  const remoteness = (candidate: string): number => {
    const known = foldName(candidate);
    const share = distance(wanted, known) / Math.max(wanted.length, known.length, 1);
    return known.includes(wanted) || wanted.includes(known) ? share / 2 : share;
  };
  return candidates
    .map((candidate) => ({ candidate, remoteness: remoteness(candidate) }))
    .sort((a, b) => a.remoteness - b.remoteness)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** Whether two names differ by no more than a slip of the keys. */
export function isTypo(name: string, meant: string): boolean {
  return distance(name, meant) <= (meant.length > 5 ? 2 : 1);
}
