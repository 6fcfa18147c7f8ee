import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { folderKey, folderName, resolvePath, unquote } from "../../../lib/paths.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import { runGitSync } from "../code/git.ts";
import { normaliseOrigin, readLineage, stampFiles } from "./lineage.ts";
import type { Location } from "./profile.ts";

export interface Repository {
  /** The top of the working tree that was asked about. A repository that is named by its URL has none. */
  top?: string;
  /** The name of the main working tree's folder. */
  name: string;
  location: Location;
}

/** The repository that a URL names. Nothing is fetched. */
export function parseRepositoryUrl(typed: string): Repository | undefined {
  const url = unquote(typed);
  const origin = /^(?:[\w+]{2,}:\/\/|[\w.-]+@[\w.-]+:)/.test(url) ? normaliseOrigin(url) : undefined;
  return origin ? { name: folderName(origin), location: { folder: origin, origin } } : undefined;
}

/** A folder and each one above it. */
export function listAncestorFolders(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...listAncestorFolders(parent)];
}

/** The top of the working tree that holds a folder, without asking git. */
export const findWorkingTop = (folder: string): string | undefined =>
  listAncestorFolders(folder).find((each) => existsSync(join(each, ".git")));

const pointedTo = (file: string): string =>
  resolvePath(readFileSync(file, "utf8").replace(/^gitdir:/, ""), dirname(file));

/** A working tree's own git folder. */
function gitFolderAt(top: string): string | undefined {
  const dotGit = join(top, ".git");
  if (!existsSync(dotGit)) return undefined;
  const own = statSync(dotGit).isDirectory() ? dotGit : pointedTo(dotGit);
  return existsSync(join(own, "HEAD")) ? own : undefined;
}

/** The git folder that all of a repository's worktrees share. */
export function commonFolderAt(top: string): string | undefined {
  const own = gitFolderAt(top);
  return own && realpathSync.native(existsSync(join(own, "commondir")) ? pointedTo(join(own, "commondir")) : own);
}

/** Git writes `description` once, when it makes a repository. A rename keeps its inode and time; a copy does not. */
function identifyCheckout(common: string): string {
  const description = statSync(join(common, "description"), { bigint: true, throwIfNoEntry: false });
  const { ino, birthtimeNs } = description ?? statSync(common, { bigint: true });
  return derivedId("checkout", String(ino), String(description?.mtimeNs ?? birthtimeNs));
}

/** Changes when a working tree moves to another branch, or another may have become the default. */
export function stampRefs(top: string): string {
  const shared = stampFiles(commonFolderAt(top) ?? top, ["refs/heads", "refs/remotes/origin", "reftable"]);
  return stampFiles(gitFolderAt(top) ?? top, ["HEAD", "reftable"]) + shared;
}

/** The commits whose parents a shallow clone lacks. */
export function readShallowBoundary(top: string): string[] {
  const file = join(commonFolderAt(top) ?? top, "shallow");
  return (existsSync(file) && readFileSync(file, "utf8").match(/\w+/g)) || [];
}

/** The branch that is checked out, if any. */
export function readBranch(top: string): string | undefined {
  const own = gitFolderAt(top);
  const name = own && readFileSync(join(own, "HEAD"), "utf8").match(/^ref: refs\/heads\/(.+)/)?.[1];
  // A repository that keeps its references in a reftable has only a dummy there.
  return name === ".invalid" ? runGitSync(top, ["branch", "--show-current"])[0] : name;
}

/** The repository that holds a real, existing path. */
export async function findRepository(path: string, cacheFolder?: string): Promise<Required<Repository> | undefined> {
  for (const top of listAncestorFolders(path)) {
    const common = commonFolderAt(top);
    if (!common) continue;
    const main = /^\.(?:git|bare)$/.test(basename(common)) ? dirname(common) : top;
    const location = {
      folder: folderKey(main),
      ...(await readLineage(top, common, cacheFolder)),
      checkout: identifyCheckout(common),
    };
    return { top, name: basename(main) || "root", location };
  }
  return undefined;
}

function holdsSubmodule(folder: string, top: string): boolean {
  const file = join(folder, ".gitmodules");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const paths = readFileSync(file, "utf8").matchAll(/^\s*path\s*=(.+)/gim);
  return [...paths].some(([, path = ""]) => relative(join(folder, unquote(path)), top) === "");
}

/** The repositories that hold a working tree as a submodule, nearest first. */
export async function findSuperprojects(top: string, cacheFolder?: string): Promise<Repository[]> {
  const folder = listAncestorFolders(top).find((above) => above !== top && holdsSubmodule(above, top));
  const holder = folder && (await findRepository(folder, cacheFolder));
  return holder ? [holder, ...(await findSuperprojects(holder.top, cacheFolder))] : [];
}
