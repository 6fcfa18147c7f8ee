import type { Branch } from "../notes/notes.ts";
import type { Refs } from "./refs.ts";

const RECENT_MOVES = 2000;
const RECENT_MERGES = 500;
const MAX_LOST_COMMITS = 10;
/** In a large repository this is not enough, and nothing is found. */
const FSCK_MS = 1000;

/** `unused` had no commit of its own. `unknown` counts as merged: a note must not be lost to a guess. */
export type Fate = "merged" | "abandoned" | "unused" | "unknown";

export interface Evidence {
  refs: Refs;
  /** Where this machine last saw the branch. */
  lastSeen: string | undefined;
  isMerged(commit: string): boolean;
}

/** Where the branch stood each time that this working tree left it, latest first. */
function listLeftAt(refs: Refs, name: string, since: number): string[] {
  const moves = refs.readReflog("HEAD", RECENT_MOVES);
  return moves.flatMap(({ cause, time }, index) =>
    time > since && cause.startsWith(`checkout: moving from ${name} to `) ? (moves[index + 1]?.commit ?? []) : [],
  );
}

function isNamedByMerge(refs: Refs, name: string, since: number): boolean {
  const local = refs.defaults.find(({ isLocal }) => isLocal);
  const moves = local ? refs.readReflog(`refs/heads/${local.name}`, RECENT_MOVES) : [];
  if (moves.some(({ cause, time }) => time > since && cause.startsWith(`merge ${name}:`))) return true;
  const merges = ["log", "--merges", "--format=%ct %s", `--max-count=${RECENT_MERGES}`, ...refs.defaultTips, "--"];
  return refs.ask(merges).some((line) => {
    const [, seconds, local, pulled] =
      line.match(/^(\d+) Merge (?:branch '(\S+)'|pull request \S+ from [^/\s]+\/(\S+))/) ?? [];
    return (local ?? pulled) === name && (Number(seconds) + 1) * 1000 > since;
  });
}

/** The last commits of deleted branches that grew from a commit. A worktree takes its reflog along when it goes. */
function listLostTips(refs: Refs, from: string, since: number): string[] {
  const lost = refs
    .ask(["fsck", "--connectivity-only", "--no-reflogs", "--no-progress"], FSCK_MS)
    .flatMap((line) => line.match(/ ([\da-f]{40,64})$/)?.[1] ?? []);
  if (lost.length === 0) return [];
  const age = `--max-age=${Math.floor(since / 1000)}`;
  const later = refs.ask(["rev-list", "--ancestry-path", age, `^${from}`, ...lost.slice(0, RECENT_MERGES), "--"]);
  return later.filter((commit) => lost.includes(commit)).slice(0, MAX_LOST_COMMITS);
}

/** What became of a branch that is gone, from what git still has. `since` is when a note was written on it. */
export function judgeDeleted({ name, commit, fresh }: Branch, since: number, evidence: Evidence): Fate {
  const { refs, lastSeen, isMerged } = evidence;
  const leftAt = listLeftAt(refs, name, since);
  const own = [...new Set([...leftAt, lastSeen ?? commit, commit])].filter((tip) => !(fresh && tip === commit));
  // It may be a colleague's, and not fetched.
  if (!lastSeen && leftAt.length === 0) return "unknown";
  if (own.some(isMerged) || isNamedByMerge(refs, name, since)) return "merged";
  const lost = leftAt.length > 0 ? [] : listLostTips(refs, own[0] ?? commit, since);
  if (lost.some(isMerged)) return "merged";
  const isKept = (tip: string): boolean => refs.ask(["rev-parse", "--quiet", "--verify", `${tip}^{commit}`]).length > 0;
  if (own.length + lost.length > 0) return [...own, ...lost].some(isKept) ? "abandoned" : "unknown";
  return leftAt.length > 0 || refs.defaultTips.every((tip) => tip === commit) ? "unused" : "unknown";
}
