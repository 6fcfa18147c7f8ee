import { firstLine, shorten } from "../../../lib/text/tokens.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import { type Note, ON_BRANCH, parseNotes, SUMMARY } from "../notes/notes.ts";
import type { OtherBranch } from "../results.ts";
import type { Gathered } from "./gather.ts";

const LATEST_NOTES = 60;
const LINE_TOKENS = 25;
const DATE_CHARS = 10;

/** Among the last notes and summaries to be written on any branch, the current ones of other branches. Latest first. */
export async function listElsewhere(stream: Stream, tree: WorkingTree, limit: number): Promise<Note[]> {
  const versions = await stream.latestBySecondaryKey(ON_BRANCH, limit);
  const replaced = await stream.successors(versions);
  return parseNotes(versions).filter((note) => !replaced.has(note.entry.id) && tree.isElsewhere(note));
}

/** A line for each branch that is neither merged nor checked out here. */
export async function gatherBranches(
  stream: Stream | undefined,
  tree: WorkingTree | undefined,
): Promise<Gathered<OtherBranch>> {
  if (!stream || !tree) return { items: [], total: 0 };
  const elsewhere = await listElsewhere(stream, tree, LATEST_NOTES);
  const names = [...new Set(elsewhere.flatMap((note) => tree.findUnmergedBranch(note) ?? []))];
  const items = names.flatMap((branch) => {
    const written = elsewhere.filter((note) => tree.findUnmergedBranch(note) === branch);
    const notes = written.filter(({ entry }) => entry.kind !== SUMMARY);
    const [latest] = written;
    const abandoned = written.every((note) => tree.isAbandoned(note)) || undefined;
    if (!latest || (abandoned && notes.length === 0)) return [];
    const text = firstLine((written.find(({ entry }) => entry.kind === SUMMARY) ?? latest).note);
    return (textTokens: number): OtherBranch => ({
      branch,
      // What it said does not hold, so it is not repeated.
      summary: abandoned ? "Deleted without being merged." : shorten(text, Math.min(textTokens, LINE_TOKENS)),
      notes: notes.length,
      at: latest.entry.at.slice(0, DATE_CHARS),
      abandoned,
    });
  });
  return { items, total: items.length };
}
