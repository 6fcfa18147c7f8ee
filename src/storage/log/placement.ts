import * as v from "valibot";
import { readBody } from "./body.ts";
import { type Draft, derivedId, type Entry, ID } from "./entry.ts";

/** The kind of entry that says where a stream belongs and who may see it, and also that entry's partition. */
export const PLACEMENT = "placement";

const Placement = v.object({
  /** The stream of the project that this one belongs to, if any. */
  parent: v.optional(v.pipe(v.string(), v.regex(ID))),
  /**
   * - `shared`: as any stream without a placement.
   * - `roaming`: for the local user, on all their machines. Remotes are sent it, and no token sees it.
   * - `private`: for the local user. No token sees it, and no remote is sent it.
   * - `derived`: private, and left out of exports, since it can be made again.
   */
  visibility: v.picklist(["shared", "roaming", "private", "derived"]),
  /** The token that a private stream is for. The local user can still export and erase it. */
  account: v.optional(v.string()),
});
export type Placement = v.InferOutput<typeof Placement>;

export const parsePlacement = ({ kind, body }: Entry): Placement | undefined =>
  kind === PLACEMENT ? readBody(Placement, body) : undefined;

/** One that hides a stream must be its first entry, so that nothing in it is ever seen without it. */
export const draftPlacement = (body: Placement, at?: string): Draft => ({
  kind: PLACEMENT,
  key: derivedId(PLACEMENT),
  body,
  at,
});
