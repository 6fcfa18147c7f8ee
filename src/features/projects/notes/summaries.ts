import { derivedId } from "../../../storage/log/entry.ts";
import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import { type Branch, type Note, parseNotes, SUMMARY, SUMMARY_KEY } from "./notes.ts";
import type { Saved } from "./save.ts";

const LATEST_BRANCH_SUMMARIES = 30;

/** Each branch has a summary of its own. */
export async function saveSummary(stream: WritableStream, summary: string, branch?: Branch): Promise<Saved> {
  const key = branch ? derivedId(SUMMARY, branch.name) : SUMMARY_KEY;
  const heads = parseNotes(await stream.current(key));
  const [current] = heads;
  if (current?.note === summary && !heads.slice(1).some(({ entry }) => entry.isOverlaid))
    return { entry: current.entry, isDuplicate: true, replaced: [] };
  const entry = await stream.append({ kind: SUMMARY, key, body: { note: summary, branch } });
  return { entry, isDuplicate: false, replaced: entry.replaces };
}

export interface Summaries {
  summary: Note | undefined;
  /** From the repository's files, and written without knowing of `summary`. */
  rivals: Note[];
}

/** The summary of the branch in hand, else the main one, else that of the last branch to be merged. */
export async function findSummary(
  own: StreamPartitions | undefined,
  tree: WorkingTree | undefined,
): Promise<Summaries> {
  const partitions = own?.partitions.filter(({ name }) => name === SUMMARY) ?? [];
  if (!own || partitions.length === 0) return { summary: undefined, rivals: [] };
  const heads = parseNotes(await own.stream.current(SUMMARY_KEY));
  const main = heads.find(({ entry }) => !entry.isOverlaid) ?? heads[0];
  const hasOthers = !main || partitions.length > 1 || partitions.some(({ entries }) => entries > 1);
  const latest = hasOthers ? parseNotes(await own.stream.latest(partitions, { limit: LATEST_BRANCH_SUMMARIES })) : [];
  const ofBranch = latest.find((note) => note.branch && tree?.isOnBranchOf(note));
  return {
    summary: ofBranch ?? main ?? latest.find((note) => tree?.holds(note) !== false),
    rivals: heads.filter(({ entry, note }) => entry.isOverlaid && note !== main?.note),
  };
}
