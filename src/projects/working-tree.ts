import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Stream } from "../journal/stream.ts";
import { resolvePath } from "../text/paths.ts";
import { Branches } from "./branches.ts";
import { digestOfFile } from "./cited-files.ts";
import type { Directory } from "./directory.ts";
import { locateSite, type Site } from "./locate.ts";
import { isLive, type Note, type NoteBody, notesOf, stateOf } from "./notes.ts";
import type { Project } from "./profile.ts";

const MAX_STALE_FILES = 10;

/** What the code on this machine says of a note. */
export interface Standing {
  /** Cited files that have changed or gone. */
  stale?: string[] | undefined;
  /** The unmerged branch that it was written on. */
  branch?: string | undefined;
}

/** A project's folder on this machine, as one call sees it. */
export class WorkingTree {
  readonly top: string;
  readonly #branches: Branches | undefined;
  readonly #isCallers: boolean;

  constructor(top: string, isCallers: boolean) {
    this.top = top;
    this.#branches = existsSync(join(top, ".git")) ? new Branches(top) : undefined;
    this.#isCallers = isCallers;
  }

  /** What a note that is written now records. Someone who works elsewhere is not on this folder's branch. */
  observe(files: string[] = []): Pick<NoteBody, "digests" | "branch"> {
    const digests = files.map((file) => [file, digestOfFile(this.top, file)]).filter(([, digest]) => digest);
    return { digests: Object.fromEntries(digests), branch: this.#isCallers ? this.#branches?.toRecord() : undefined };
  }

  standingOf({ digests = {}, branch }: Note): Standing {
    const stale = Object.keys(digests).filter((file) => digestOfFile(this.top, file) !== digests[file]);
    return {
      stale: stale.length > 0 ? stale.slice(0, MAX_STALE_FILES) : undefined,
      branch: branch && this.#branches?.isOpen(branch) ? branch.name : undefined,
    };
  }

  /** The notes that still hold here, although one on another branch has replaced them. */
  async displacedBy(stream: Stream, note: Note): Promise<Note[]> {
    const isElsewhere = ({ branch }: Note): boolean =>
      branch !== undefined && branch.name !== this.#branches?.current && Boolean(this.#branches?.isOpen(branch));
    if (note.entry.replaces.length === 0 || !isElsewhere(note)) return [];
    const earlier = new Map(
      notesOf(await stream.lineage([note.entry], "earlier")).map((each) => [each.entry.id, each]),
    );
    const reached = new Set([note]);
    for (const version of reached)
      for (const before of isElsewhere(version) ? version.entry.replaces.flatMap((id) => earlier.get(id) ?? []) : [])
        reached.add(before);
    return [...reached].filter((version) => !isElsewhere(version) && isLive(stateOf(version.status)));
  }
}

export type TreeOf = (project: Project) => WorkingTree | undefined;

/** The tree that the call comes from, else the last in which the project was seen. None for a caller from afar. */
export function treesAround(directory: Directory, site: Site): TreeOf {
  const trees = new Map<string, WorkingTree | undefined>();
  const find = ({ streamId, places }: Project): WorkingTree | undefined => {
    if (site.repository?.top && locateSite(directory, site, false)?.project.streamId === streamId)
      return new WorkingTree(site.repository.top, true);
    // A place that was named by its URL has no folder.
    const folders = places
      .filter(({ folder, origin }) => folder !== origin)
      .map(({ folder }) => resolvePath(folder, "/"));
    const folder = folders.findLast((known) => existsSync(known));
    return folder ? new WorkingTree(folder, false) : undefined;
  };
  return (project) => {
    if (site.isOnDisk && !trees.has(project.streamId)) trees.set(project.streamId, find(project));
    return trees.get(project.streamId);
  };
}
