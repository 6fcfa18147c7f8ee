import * as v from "valibot";
import type { Claim } from "./entries.ts";
import { listReachable, refuseUnreadable } from "./history.ts";

/** Where a clone's history stood when a run last finished. The clone then had no claim on anything else. */
export const Checkpoint = v.object({
  tips: v.array(v.string()),
  /** The commits at which a shallow clone ends. */
  boundary: v.array(v.string()),
  /** False if a limit left some commits out. */
  isComplete: v.boolean(),
  /** How many claims the clone had, which tells whether the project has been forgotten since. */
  claims: v.number(),
});
export type Checkpoint = v.InferOutput<typeof Checkpoint>;

export interface Clone extends Pick<Checkpoint, "tips" | "boundary"> {
  top: string;
}

export interface Changes {
  /** Newest first. */
  gained: string[];
  lost: string[];
  isComplete: boolean;
}

/** Asks git only for the difference. Undefined if the checkpoint is of no use for that. */
export async function compareWithCheckpoint(
  { top, tips, boundary }: Clone,
  last: Checkpoint,
  limit: number,
): Promise<Changes | undefined> {
  if (last.boundary.join() !== boundary.join() || !(last.isComplete || Number.isFinite(limit))) return undefined;
  const [gained, suspects] = await Promise.all([
    listReachable(top, tips, last.tips, limit + 1),
    listReachable(top, last.tips, tips),
  ]);
  if (!gained || !suspects) return undefined;
  // Where commit dates are out of order, git lists too much as a difference. A whole history is always right.
  const reachable = new Set(suspects.length > 0 ? ((await listReachable(top, tips)) ?? refuseUnreadable(top)) : []);
  const lost = suspects.filter((hash) => !reachable.has(hash));
  return { gained: gained.slice(0, limit), lost, isComplete: last.isComplete && gained.length <= limit };
}

/** Needs nothing of the commits that are gone, and so works after `git gc`. */
export async function compareWithClaims(
  { top, tips, boundary }: Clone,
  claims: Map<string, Claim>,
  limit: number,
): Promise<Changes> {
  const all = (await listReachable(top, tips, [], claims.size > 0 ? undefined : limit + 1)) ?? refuseUnreadable(top);
  const reachable = new Set(all);
  const gained = all.filter((hash) => !claims.has(hash) || (claims.get(hash)?.shallow && !boundary.includes(hash)));
  const lost = [...claims.keys()].filter((hash) => !reachable.has(hash));
  return { gained: gained.slice(0, limit), lost, isComplete: gained.length <= limit };
}
