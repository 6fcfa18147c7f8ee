import * as v from "valibot";
import { readBody } from "../../../storage/log/body.ts";
import { derivedId, type Entry } from "../../../storage/log/entry.ts";
import type { Projection, Projectors } from "../../../storage/projections/projection.ts";

/** Each of these is a kind of entry, and the name of its partition or the start of it. */
export const COMMIT = "commit";
/** Says that one clone has a commit. A commit is found for as long as any clone has a claim on it. */
export const CLAIM = "claim";
/** Takes the place of a commit or a claim. */
export const TOMBSTONE = "tombstone";

/** The lengths to which git and people shorten a hash. */
const SHORT_HASH_CHARS = [7, 8, 9, 10, 11, 12];

const Commit = v.object({
  hash: v.string(),
  /** As git abbreviated it when it was indexed. */
  short: v.string(),
  message: v.string(),
  files: v.array(v.string()),
  /** How many more it changed. */
  moreFiles: v.optional(v.number()),
  /** Its parents were cut off by a shallow clone, so its files are unknown. */
  shallow: v.optional(v.boolean()),
  /** The hashes, whole or short, of the commits that it says it reverts. */
  reverts: v.optional(v.array(v.string())),
  /** The subject that its own subject quotes as reverted. */
  revertsSubject: v.optional(v.string()),
});
export type Commit = v.InferOutput<typeof Commit>;

const Claim = v.object({ clone: v.string(), hash: v.string(), shallow: v.optional(v.boolean()) });
export type Claim = v.InferOutput<typeof Claim>;

export const parseCommit = ({ kind, body }: Entry): Commit | undefined =>
  kind === COMMIT ? readBody(Commit, body) : undefined;
export const parseClaim = ({ kind, body }: Entry): Claim | undefined =>
  kind === CLAIM ? readBody(Claim, body) : undefined;

export const commitKey = (hash: string): string => derivedId(COMMIT, hash);
export const claimKey = (clone: string, hash: string): string => derivedId(CLAIM, clone, hash);
export const claimPartition = (clone: string): string => `${CLAIM}:${clone}`;
export const revertedHashKey = (hash: string): string => derivedId("reverts", hash.slice(0, SHORT_HASH_CHARS[0]));
export const revertedSubjectKey = (subject: string): string => derivedId("reverts subject", subject);

function projectCommit(entry: Entry): Projection | undefined {
  const commit = parseCommit(entry);
  if (!commit) return undefined;
  const { hash, message, files, reverts = [], revertsSubject } = commit;
  return {
    partition: COMMIT,
    text: [message, ...files].join("\n"),
    files,
    identifiers: [hash, ...SHORT_HASH_CHARS.map((chars) => hash.slice(0, chars))],
    secondaryKeys: () => [
      ...new Set(reverts.map(revertedHashKey)),
      ...(revertsSubject ? [revertedSubjectKey(revertsSubject)] : []),
    ],
  };
}

export const commitProjectors: Projectors = {
  [COMMIT]: projectCommit,
  [CLAIM]: (entry) => {
    const claim = parseClaim(entry);
    return claim && { partition: claimPartition(claim.clone) };
  },
  [TOMBSTONE]: () => ({ partition: TOMBSTONE }),
};
