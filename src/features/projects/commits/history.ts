import { InputError } from "../../../lib/errors.ts";
import { runGit } from "../code/git.ts";

/** A partial clone must not fetch what it lacks, and `git replace` must not change what a hash means. */
const LOCAL_OBJECTS = ["-c", "protocol.allow=never", "--no-replace-objects"];
/** The local branches, and the HEAD of every worktree. */
const TIPS = ["--exclude=refs/*", "--all", "--branches"];
/** Plumbing, since `git log` obeys the user's settings for signatures, notes, colour and renames. */
const SHOW = [
  ...["-c", "core.abbrev=auto", "diff-tree", "--stdin", "--always", "--abbrev", "--encoding=UTF-8", "--no-renames"],
  ...["-z", "--format=%x00%H %h %at%n%B"],
];

export interface LoggedCommit {
  hash: string;
  short: string;
  /** The author's date, in seconds since 1970. */
  seconds: number;
  message: string;
  /** None for a merge, whose changes are those of the commits that it brings in. */
  files: string[];
}

const ask = (top: string, args: string[], lines: string[] = []): Promise<string | undefined> =>
  runGit(top, [...LOCAL_OBJECTS, ...args], lines.map((line) => `${line}\n`).join(""));

const splitLines = (output: string | undefined): string[] | undefined =>
  output === undefined ? undefined : (output.match(/.+/g) ?? []);

export function refuseUnreadable(top: string): never {
  throw new InputError(`Git cannot read the history of ${top}.`, {
    next: "Check that git is installed, and that `git log` works there.",
  });
}

/** In a fixed order. An empty repository has none. */
export async function listTips(top: string): Promise<string[]> {
  return splitLines(await ask(top, ["rev-list", "--no-walk", ...TIPS, "--"]))?.sort() ?? refuseUnreadable(top);
}

export async function countReachable(top: string): Promise<number> {
  return Number((await ask(top, ["rev-list", "--count", ...TIPS, "--"])) ?? refuseUnreadable(top));
}

/** What `tips` reach and `others` do not, newest first. Undefined if git has pruned any of them. */
export async function listReachable(
  top: string,
  tips: string[],
  others: string[] = [],
  limit = Number.POSITIVE_INFINITY,
): Promise<string[] | undefined> {
  const excluded = new Set(others);
  if (tips.every((tip) => excluded.has(tip))) return [];
  const bound = Number.isFinite(limit) ? [`--max-count=${limit}`] : [];
  return splitLines(await ask(top, ["rev-list", ...bound, "--stdin"], [...tips, ...others.map((hash) => `^${hash}`)]));
}

/** No path is empty and no message holds a NUL, so two NULs in a row stand only between commits. */
function parseLog(output: string): LoggedCommit[] {
  return output
    .slice(1, -1)
    .split("\0\0")
    .map((record) => {
      const [header = "", ...paths] = record.split("\0");
      const end = header.indexOf("\n");
      const [hash = "", short = "", seconds] = header.slice(0, end).split(" ");
      const files = paths.map((path, index) => (index === 0 ? path.replace(/^\n/, "") : path)).filter(Boolean);
      return { hash, short, seconds: Number(seconds), message: header.slice(end + 1), files };
    });
}

export async function readCommits(top: string, hashes: string[]): Promise<LoggedCommit[]> {
  if (hashes.length === 0) return [];
  const output = await ask(top, [...SHOW, "--root", "-r", "--name-only"], hashes);
  if (output) return parseLog(output);
  // A clone without trees can tell only the messages. `diff-tree` would read the trees even so.
  const format = "--format=%x00%H %h %at%n%B%x00";
  const plain = await ask(
    top,
    ["rev-list", "--no-walk=unsorted", "--abbrev=9", "--encoding=UTF-8", format, "--stdin"],
    hashes,
  );
  if (!plain) refuseUnreadable(top);
  return plain.split("\0").flatMap((record, index) => (index % 2 === 1 ? parseLog(`\0${record}\0`) : []));
}
