import type { Draft } from "../../../storage/log/entry.ts";
import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import {
  CLAIM,
  type Claim,
  claimKey,
  claimPartition,
  commitKey,
  parseClaim,
  parseCommit,
  TOMBSTONE,
} from "./entries.ts";

const draftTombstone = (key: string): Draft => ({ kind: TOMBSTONE, key, body: {} });

export function countClaims(annex: StreamPartitions | undefined, clone: string): number {
  return annex?.partitions.find(({ name }) => name === claimPartition(clone))?.entries ?? 0;
}

/** Every claim of one clone, by hash. */
export async function readClaims(annex: StreamPartitions | undefined, clone: string): Promise<Map<string, Claim>> {
  const own = annex?.partitions.filter(({ name }) => name === claimPartition(clone)) ?? [];
  const entries = (await annex?.stream.latest(own, { limit: countClaims(annex, clone) })) ?? [];
  return new Map(entries.flatMap((entry) => parseClaim(entry) ?? []).map((claim) => [claim.hash, claim]));
}

/** Makes the claims, and stores those of their commits that no clone has brought. Answers how many those were. */
export async function claimCommits(stream: WritableStream, items: { claim: Claim; commit: Draft }[]): Promise<number> {
  const keys = items.flatMap(({ claim: { clone, hash } }) => [commitKey(hash), claimKey(clone, hash)]);
  const stored = new Map(
    (await stream.current(...keys)).map((entry) => [entry.key, parseCommit(entry) ?? parseClaim(entry)]),
  );
  const isNeeded = (key: string, { shallow }: Claim): boolean => {
    const known = stored.get(key);
    return !known || (known.shallow === true && !shallow);
  };
  const commits = items.filter(({ claim }) => isNeeded(commitKey(claim.hash), claim));
  const claims = items
    .map(({ claim, commit }) => ({ kind: CLAIM, key: claimKey(claim.clone, claim.hash), at: commit.at, body: claim }))
    .filter(({ key, body }) => isNeeded(key, body));
  await stream.appendAll([...commits.map(({ commit }) => commit), ...claims]);
  return commits.filter(({ claim }) => !stored.get(commitKey(claim.hash))).length;
}

/** Gives up a clone's claims, and retires the commits that no other clone has. Answers how many those were. */
export async function releaseCommits(stream: WritableStream, clone: string, hashes: string[]): Promise<number> {
  const prefix = claimPartition("");
  const clones = stream.partitions().flatMap(({ name }) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
  const entries = await stream.current(...clones.flatMap((each) => hashes.map((hash) => claimKey(each, hash))));
  const claims = entries.flatMap((entry) => parseClaim(entry) ?? []);
  const released = claims.filter((claim) => claim.clone === clone).map(({ hash }) => hash);
  const kept = new Set(claims.filter((claim) => claim.clone !== clone).map(({ hash }) => hash));
  const lost = released.filter((hash) => !kept.has(hash));
  await stream.appendAll(
    [...released.map((hash) => claimKey(clone, hash)), ...lost.map(commitKey)].map(draftTombstone),
  );
  return lost.length;
}
