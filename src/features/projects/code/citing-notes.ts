import { posix, relative } from "node:path";
import type { Truncatable } from "../../../context/sections.ts";
import { isInside } from "../../../lib/paths.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { openNoteStreams } from "../annexes.ts";
import type { Project } from "../identity/profile.ts";
import { fileKey, isLive, type Note, parseNotes, toState } from "../notes/notes.ts";
import { briefNote } from "../notes/show.ts";
import type { Reading } from "../projects.ts";
import type { ShownNote } from "../results.ts";
import type { WorkingTree } from "./working-tree.ts";

/** For each path. A busy folder may be cited by thousands, of which a few can be shown. */
const LATEST_NOTES = 50;
/** What someone who is about to change a file most needs to know comes first. */
const KINDS = ["risk", "decision", "memo", "task"];

/** A path from the top of a repository, and each folder above it, nearest first. */
function listPathAndFolders(path: string): string[] {
  return path === "." ? [] : [path, ...listPathAndFolders(posix.dirname(path))];
}

async function findCurrent(stream: Stream, tree: WorkingTree, path: string): Promise<Note[]> {
  const versions = parseNotes(await stream.latestBySecondaryKey(fileKey(path), LATEST_NOTES));
  const successors = await stream.successors(versions.map(({ entry }) => entry));
  const current: Note[] = [];
  for (const note of versions) {
    // One that is replaced only on another branch still holds on this one.
    const heads = successors.has(note.entry.id) ? parseNotes(await stream.current(note.entry.key)) : undefined;
    const displaced = await Promise.all(heads?.map((head) => tree.displacedBy(stream, head)) ?? []);
    const holds = !heads || displaced.flat().some(({ entry }) => entry.id === note.entry.id);
    if (holds && isLive(toState(note.status)) && !tree.isVoid(note)) current.push(note);
  }
  const rank = ({ pinned, entry }: Note): number => (pinned ? -1 : KINDS.indexOf(entry.kind));
  return current.sort((a, b) => rank(a) - rank(b));
}

async function findInProject(
  reading: Reading,
  owner: Project,
  files: string[],
  ownId: string | undefined,
): Promise<Truncatable<ShownNote>[]> {
  const streams = await openNoteStreams(reading.reader, [owner.streamId]);
  const tree = streams.length > 0 && reading.findTree?.(owner);
  if (!tree) return [];
  const ladders = files
    .filter((file) => isInside(tree.top, file))
    .map((file) => listPathAndFolders(relative(tree.top, file).replaceAll("\\", "/") || "."));
  const steps = ladders.flatMap((ladder) => ladder.map((path, distance) => ({ path, distance })));
  const paths = new Set(steps.sort((a, b) => a.distance - b.distance).map(({ path }) => path));
  const notes = (
    await Promise.all([...paths].flatMap((path) => streams.map((stream) => findCurrent(stream, tree, path))))
  ).flat();
  const from = owner.id === ownId ? undefined : owner.id;
  return [...new Map(notes.map((note) => [note.entry.id, note])).values()].map((note) =>
    briefNote(note, { from, ...tree.checkNote(note) }),
  );
}

/**
 * The current notes of a project and its hubs that cite any of these absolute paths, or a folder above one. Each says
 * which project it is from, unless that is `ownId`.
 */
export async function findCitingNotes(
  reading: Reading,
  files: string[],
  ownId: string | undefined,
): Promise<Truncatable<ShownNote>[]> {
  const owners = [reading.project, ...reading.directory.listAncestors(reading.project)];
  return (await Promise.all(owners.map((owner) => findInProject(reading, owner, files, ownId)))).flat();
}
