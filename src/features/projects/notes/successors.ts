import type { Hit } from "../../../search/search.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { FindTree, WorkingTree } from "../code/working-tree.ts";
import type { Directory } from "../identity/directory.ts";
import { type Note, parseNotes, SUMMARY, sourceKey } from "./notes.ts";

const MAX_STEPS = 10;

/** The last of a note's versions, which may be the note itself. Most versions share a key, and need no walk. */
async function findLatestVersion(stream: Stream, { entry }: Note): Promise<Note | undefined> {
  const [head] = parseNotes(await stream.current(entry.key));
  return head ?? parseNotes(await stream.lineage([entry], "later"))[0];
}

/** What stands in a note's place today. An imported record names its successor, and is not replaced by it. */
async function findSuccessor(stream: Stream, note: Note): Promise<Note | undefined> {
  let latest = await findLatestVersion(stream, note);
  for (let step = 0; latest?.successor && step < MAX_STEPS; step++) {
    const [named] = parseNotes([...(await stream.findBySecondaryKeys([sourceKey(latest.successor)])).values()].flat());
    latest = named && (await findLatestVersion(stream, named));
  }
  return latest?.entry.id === note.entry.id ? undefined : latest;
}

async function findBranch(stream: Stream, tree: WorkingTree, note: Note, successor: Note): Promise<string | undefined> {
  const stillHolds = (await tree.displacedBy(stream, successor)).some(({ entry }) => entry.id === note.entry.id);
  return stillHolds ? tree.findUnmergedBranch(successor) : undefined;
}

/** The unmerged branch on which alone a replaced note is replaced, so that it still holds here. */
export async function findReplacingBranch(stream: Stream, tree: WorkingTree, note: Note): Promise<string | undefined> {
  const successor = await findLatestVersion(stream, note);
  return successor && findBranch(stream, tree, note, successor);
}

/** What holds here for a note that was replaced: the note itself, its successor, or nothing. */
export async function followReplaced(
  { directory, findTree }: { directory: Directory; findTree?: FindTree | undefined },
  hit: Hit,
): Promise<Hit | undefined> {
  const { stream, entry, score } = hit;
  const [note] = entry.kind === SUMMARY ? [] : parseNotes([entry]);
  const successor = note && (await findSuccessor(stream, note));
  if (!successor) return undefined;
  const project = successor.branch && directory.findByStream(stream.id);
  const tree = project && findTree?.(project);
  if (tree && (await findBranch(stream, tree, note, successor))) return { stream, entry, score };
  // The latest version that is left may have been replaced by one that is now erased.
  if ((await stream.successors([successor.entry])).size > 0) return undefined;
  return { stream, entry: successor.entry, score, predecessor: entry };
}
