import { firstLine } from "../../../lib/text/tokens.ts";
import type { StoredEntry } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { ProjectMatch } from "../results.ts";
import { COMMIT, type Commit, commitKey, parseCommit, revertedHashKey, revertedSubjectKey } from "./entries.ts";

const MAX_SHOWN_FILES = 8;
const MAX_SHOWN_FILE_CHARS = 240;

interface DatedCommit extends Commit {
  at: string;
}

const parseCommits = (entries: StoredEntry[]): DatedCommit[] =>
  entries.flatMap((entry) => {
    const commit = parseCommit(entry);
    return commit ? { ...commit, at: entry.at } : [];
  });

/** After a rebase, a revert names a hash that is gone. Its subject and its files still tell what it undid. */
async function undoes(stream: Stream, revert: DatedCommit, commit: DatedCommit): Promise<boolean> {
  const { reverts = [], revertsSubject, files, at } = revert;
  if (reverts.some((named) => commit.hash.startsWith(named))) return true;
  if (revertsSubject !== firstLine(commit.message) || at < commit.at || files.join() !== commit.files.join())
    return false;
  return parseCommits(await stream.current(...reverts.map(commitKey))).length === 0;
}

/** The commit that reverted this one, unless that was reverted in its turn. */
async function findRevert(stream: Stream, commit: DatedCommit, seen: string[] = []): Promise<Commit | undefined> {
  const keys = [revertedHashKey(commit.hash), revertedSubjectKey(firstLine(commit.message))];
  const entries = [...(await stream.findBySecondaryKeys(keys)).values()].flat();
  const lost = await stream.successors(entries);
  const candidates = new Map(entries.flatMap((entry) => (lost.has(entry.id) ? [] : [[entry.id, entry]])));
  const path = [...seen, commit.hash];
  for (const revert of parseCommits([...candidates.values()])) {
    if (path.includes(revert.hash) || !(await undoes(stream, revert, commit))) continue;
    if (!(await findRevert(stream, revert, path))) return revert;
  }
  return undefined;
}

/** Undefined for an entry that is no commit. */
export async function describeCommit(stream: Stream, entry: StoredEntry): Promise<ProjectMatch | undefined> {
  const [commit] = parseCommits([entry]);
  if (!commit) return undefined;
  const revert = await findRevert(stream, commit);
  const files = commit.files
    .slice(0, MAX_SHOWN_FILES)
    .filter((_, index, first) => first.slice(0, index + 1).join().length <= MAX_SHOWN_FILE_CHARS);
  return {
    id: commit.short,
    text: commit.message,
    kind: COMMIT,
    files,
    files_omitted: commit.files.length - files.length + (commit.moreFiles ?? 0) || undefined,
    reverted: revert && true,
    reverted_by: revert?.short,
  };
}
