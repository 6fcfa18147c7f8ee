import { homedir } from "node:os";
import { explain, isSystemError, ThroughlineError } from "../../../lib/errors.ts";
import { escapeRegExp } from "../../../lib/text/words.ts";
import { type StoredEntry, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import type { Location, Project } from "../identity/profile.ts";
import { findCurrentVersions } from "../notes/current.ts";
import { isLive, type Note, parseNotes, SUMMARY, toState } from "../notes/notes.ts";
import type { SharedFolder } from "./folder.ts";
import { isPortable, nameFile, renderFile, type SharedNote, SUBFOLDERS } from "./format.ts";
import { readSharing, saveSharing } from "./state.ts";

/** Versions in between may be on a branch that is never merged. */
const NAMED_PREDECESSORS = 3;

/** A project, as seen from one of its working trees. */
export interface Checkout {
  reader: Reader;
  project: Project;
  stream: Stream;
  tree: WorkingTree;
  clone: Location;
  folder: SharedFolder;
}

/** With either kind of slash. */
const escapePath = (path: string): string => path.split(/[\\/]/).map(escapeRegExp).join("[\\\\/]");

/** Paths in the project become relative, and the home folder becomes `~`. */
function createScrubber({ project, tree }: Checkout): (text: string) => string {
  const tops = [tree.top, ...project.locations.filter(({ checkout }) => checkout).map(({ folder }) => folder)];
  const match = (folder: string): RegExp =>
    new RegExp(`(?<![\\w.-])${escapePath(folder)}(?:([\\\\/])|(?![\\w-]|\\.\\w))`, "gi");
  const patterns = tops
    .filter((top) => top.length > 1)
    .sort((a, b) => b.length - a.length)
    .map(match);
  const home = homedir().length > 1 && match(homedir());
  return (text) => {
    const relative = patterns.reduce((rest, pattern) => rest.replace(pattern, (_, slash) => (slash ? "" : ".")), text);
    return home ? relative.replace(home, "~$1") : relative;
  };
}

async function toSharedBody(checkout: Checkout, note: Note): Promise<SharedNote["body"]> {
  const scrub = createScrubber(checkout);
  const links = note.blockedBy?.flatMap(({ task, stream }) => (stream ? [] : task)) ?? [];
  const blockers = [...(await findCurrentVersions(checkout.stream, links)).values()];
  return {
    note: scrub(note.note),
    status: note.status && scrub(note.status),
    topic: note.topic && scrub(note.topic),
    files: omitEmpty(note.files?.filter(isPortable) ?? []),
    keywords: note.keywords?.map(scrub),
    priority: note.priority,
    // By their present ids, since an earlier one may have no file.
    blockedBy: omitEmpty(blockers.map(({ entry }) => ({ task: entry.id }))),
    comments: note.comments?.map((comment) => ({ ...comment, text: scrub(comment.text) })),
    created: note.created,
  };
}

/** Undefined for a note that colleagues need not hear of. `isNew` says that its past may be in another worktree. */
async function toSharedNote(
  checkout: Checkout,
  note: Note,
  present: Set<string>,
  isNew: boolean,
): Promise<SharedNote | undefined> {
  const { id, kind, key, at } = note.entry;
  if (present.has(shortId(id)) || note.entry.isOverlaid || (kind === SUMMARY && note.branch)) return undefined;
  const earlier = parseNotes(await checkout.stream.lineage([note.entry], "earlier")).filter(
    ({ entry }) => entry.id !== id,
  );
  const written = earlier.find(({ entry }) => present.has(shortId(entry.id)));
  const nearest = [...note.entry.replaces, ...earlier.slice(0, NAMED_PREDECESSORS).map(({ entry }) => entry.id)];
  const replaces = [...new Set([...nearest, ...(written ? [written.entry.id] : [])])];
  if (!SUBFOLDERS.has(kind)) {
    // A memo is not shared, but the end of the note that it replaces is.
    if (!written || !note.entry.replaces.includes(written.entry.id)) return undefined;
    const body = { ...(await toSharedBody(checkout, written)), status: "dropped" };
    return { id, kind: written.entry.kind, at, replaces, body };
  }
  if (!isLive(toState(note.status)) && !written && !(isNew && replaces.length > 0)) return undefined;
  const standsAlone = (key === id && replaces.length > 0) || undefined;
  return { id, kind, at, replaces, standsAlone, body: await toSharedBody(checkout, note) };
}

/** The files that these current entries lack, by name. What holds only on another branch is left to that branch. */
export async function planFiles(
  checkout: Checkout,
  heads: StoredEntry[],
  isNew: boolean,
): Promise<Map<string, SharedNote>> {
  const { stream, tree, folder } = checkout;
  const present = folder.listIds();
  const planned = new Map<string, SharedNote>();
  for (const head of parseNotes(heads)) {
    for (const note of tree.holds(head) ? [head] : isNew ? [] : await tree.displacedBy(stream, head)) {
      const shared = await toSharedNote(checkout, note, present, isNew);
      if (shared) planned.set(nameFile(shared), shared);
    }
  }
  return planned;
}

export function writeFiles({ folder }: Checkout, planned: Map<string, SharedNote>): void {
  folder.check();
  for (const [name, note] of planned) folder.add(name, renderFile(note));
}

/**
 * Where sharing is on, writes what has been saved since the last time into the caller's worktree. It runs inside the
 * write, so that each note goes to one worktree only: an untracked copy in another would stand in the way of the merge.
 */
export async function shareNewNotes(checkout: Checkout): Promise<void> {
  const { reader, project, stream, clone } = checkout;
  const sharing = await readSharing(reader, project, clone);
  if (!sharing || sharing.isOff || sharing.position === stream.position) return;
  const entries = await stream.after(sharing.position);
  const replaced = await stream.successors(entries);
  const planned = await planFiles(
    checkout,
    entries.filter(({ id }) => !replaced.has(id)),
    true,
  );
  try {
    if (planned.size > 0) writeFiles(checkout, planned);
    saveSharing(reader, project, clone, { position: stream.position });
  } catch (error) {
    if (!(error instanceof ThroughlineError || isSystemError(error))) throw error;
    // The note is saved all the same, and the next write tries again.
    saveSharing(reader, project, clone, { ...sharing, failure: explain(error) });
  }
}
