import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { resolvePath } from "../../../lib/paths.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Directory } from "../identity/directory.ts";
import { isCheckoutOf, realPath, type Site } from "../identity/locate.ts";
import type { Project } from "../identity/profile.ts";
import { readBranch } from "../identity/repository.ts";
import { isLive, isOpenTask, listMissing, type Note, type NoteBody, parseNotes, toState } from "../notes/notes.ts";
import type { Standing } from "../results.ts";
import { Branches, type Unmerged } from "./branches.ts";
import { listChanges } from "./changes.ts";
import { hashFile, normaliseCitation } from "./cited-files.ts";

const MAX_STALE_FILES = 10;

/** A project's folder on this machine, as one call sees it. */
export class WorkingTree {
  readonly top: string;
  readonly #branches: Branches | undefined;
  /** Undefined for a caller who works elsewhere. */
  readonly #callersFolder: string | undefined;
  /** Showing one note asks about its branch several times. */
  readonly #unmerged = new Map<Note, Unmerged | undefined>();

  constructor(top: string, cacheFolder: string | undefined, callersFolder?: string) {
    this.top = top;
    this.#branches = existsSync(join(top, ".git")) ? new Branches(top, cacheFolder) : undefined;
    this.#callersFolder = callersFolder;
  }

  get branch(): string | undefined {
    return this.#branches && readBranch(this.top);
  }

  listChanges(): string[] {
    return this.#branches ? listChanges(this.top) : [];
  }

  /** A file as it is stored. It may be typed from the top or from the caller's folder, or through a link. */
  cite(typed: string): string {
    const usual = normaliseCitation(typed, this.top);
    if (hashFile(this.top, usual)) return usual;
    const path = resolvePath(typed, this.#callersFolder ?? this.top);
    const others = [path, join(realPath(dirname(path)), basename(path))].map((other) =>
      normaliseCitation(other, this.top),
    );
    return others.find((file) => hashFile(this.top, file)) ?? usual;
  }

  /** What a note that is written now records. Someone who works elsewhere is not on this folder's branch. */
  observe(files: string[] = []): Pick<NoteBody, "digests" | "branch"> {
    const digests = files.map((file) => [file, hashFile(this.top, file)]).filter(([, digest]) => digest);
    return {
      digests: Object.fromEntries(digests),
      branch: this.#callersFolder ? this.#branches?.toRecord() : undefined,
    };
  }

  checkNote(note: Note): Standing {
    const { digests = {} } = note;
    const stale = Object.keys(digests).filter((file) => hashFile(this.top, file) !== digests[file]);
    return {
      stale: stale.length > 0 ? stale.slice(0, MAX_STALE_FILES) : listMissing(note),
      branch: this.findUnmergedBranch(note),
      abandoned: this.isAbandoned(note) || undefined,
    };
  }

  findUnmergedBranch(note: Note): string | undefined {
    return this.#findUnmerged(note)?.name;
  }

  /** Its branch was deleted, and never merged. */
  isAbandoned(note: Note): boolean {
    return (this.#findUnmerged(note)?.state ?? "live") !== "live";
  }

  /** It was written on the branch that is checked out here, whatever that was called then. */
  isOnBranchOf(note: Note): boolean {
    const current = this.branch;
    return current !== undefined && (this.findUnmergedBranch(note) ?? note.branch?.name) === current;
  }

  /** It was written on a branch that is neither merged nor checked out here. */
  isElsewhere(note: Note): boolean {
    const unmerged = this.#findUnmerged(note);
    return unmerged !== undefined && unmerged.name !== this.#branches?.current;
  }

  /** All branches work from one queue, so an open task holds wherever it was written. */
  holds(note: Note): boolean {
    return isOpenTask(note) || !this.isElsewhere(note);
  }

  /** A change of mind that never landed. What was merely learned on that branch is still of use. */
  isVoid(note: Note): boolean {
    return (
      this.isAbandoned(note) && !isOpenTask(note) && (note.entry.kind === "decision" || note.entry.replaces.length > 0)
    );
  }

  /** The notes that still hold here, although one on another branch has replaced them. */
  async displacedBy(stream: Stream, note: Note): Promise<Note[]> {
    const isElsewhere = (version: Note): boolean => !this.holds(version);
    if (note.entry.replaces.length === 0 || !isElsewhere(note)) return [];
    const earlier = new Map(
      parseNotes(await stream.lineage([note.entry], "earlier")).map((each) => [each.entry.id, each]),
    );
    const reached = new Set([note]);
    for (const version of reached)
      for (const before of isElsewhere(version) ? version.entry.replaces.flatMap((id) => earlier.get(id) ?? []) : [])
        reached.add(before);
    return [...reached].filter((version) => !isElsewhere(version) && isLive(toState(version.status)));
  }

  #findUnmerged(note: Note): Unmerged | undefined {
    const { branch, entry } = note;
    if (!branch) return undefined;
    if (!this.#unmerged.has(note)) this.#unmerged.set(note, this.#branches?.findUnmerged(branch, entry.at));
    const unmerged = this.#unmerged.get(note);
    // Hosts delete a worktree in which nothing was changed. What was only talked over there stays.
    return unmerged?.state === "unused" && entry.replaces.length === 0 ? undefined : unmerged;
  }
}

export type FindTree = (project: Project) => WorkingTree | undefined;

/** The tree that the call comes from, else the last in which the project was seen. None for a caller from afar. */
export function createTreeFinder(directory: Directory, site: Site): FindTree {
  const trees = new Map<string, WorkingTree | undefined>();
  const find = (project: Project): WorkingTree | undefined => {
    if (site.repository?.top && isCheckoutOf(directory, site, project))
      return new WorkingTree(site.repository.top, site.cacheFolder, site.path);
    // A location that was named by its URL has no folder.
    const folders = project.locations
      .filter(({ folder, origin }) => folder !== origin)
      .map(({ folder }) => resolvePath(folder, "/"));
    const folder = folders.findLast((known) => existsSync(known));
    return folder ? new WorkingTree(folder, site.cacheFolder) : undefined;
  };
  return (project) => {
    if (site.isOnDisk && !trees.has(project.streamId)) trees.set(project.streamId, find(project));
    return trees.get(project.streamId);
  };
}
