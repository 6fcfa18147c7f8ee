import { execFile } from "node:child_process";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { gitEnvironment } from "../../../config/config.ts";
import { folderKey, folderName, resolvePath, unquote } from "../../../lib/paths.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import type { Location } from "./profile.ts";

const GIT_TIMEOUT_MS = 30_000;

export interface Repository {
  /** The top of the working tree that was asked about. A repository that is named by its URL has none. */
  top?: string;
  /** The name of the main working tree's folder. */
  name: string;
  location: Location;
}

/** `host/owner/name`, the same for HTTPS and SSH, without credentials. A local path is no origin. */
export function normaliseOrigin(url: string): string | undefined {
  // Helpers such as `gcrypt::` wrap another address.
  const address = url.trim().replace(/^[\w+-]+::/, "");
  if (/^(?:file:|[a-z]:[\\/])/i.test(address)) return undefined;
  // Up to the last @, since people paste passwords without escaping them.
  const [, host, path] =
    address.match(/^[\w+.-]+:\/\/(?:.*@)?(\[[^\]]*\]|[^/:?#]+)(?::\d*)?([^?#]*)/) ??
    address.match(/^(?:[^/]*@)?([^/\\:]+):([^?#]*)/) ??
    [];
  if (!host) return undefined;
  const segments = [host, ...(path ?? "").split("/")].filter(Boolean);
  return segments
    .join("/")
    .toLowerCase()
    .replace(/\/?\.git$/, "");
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
function commonFolderAt(top: string): string | undefined {
  const own = gitFolderAt(top);
  return own && realpathSync.native(existsSync(join(own, "commondir")) ? pointedTo(join(own, "commondir")) : own);
}

/** Git writes `description` once, when it makes a repository. A rename keeps its inode and time; a copy does not. */
function identifyCheckout(common: string): string {
  const description = statSync(join(common, "description"), { bigint: true, throwIfNoEntry: false });
  const { ino, birthtimeNs } = description ?? statSync(common, { bigint: true });
  return derivedId("checkout", String(ino), String(description?.mtimeNs ?? birthtimeNs));
}

/** Undefined where git has no answer: no origin, no commit yet, or no git. The checkout still tells the project. */
async function git(top: string, ...args: string[]): Promise<string | undefined> {
  const options = { env: gitEnvironment(), timeout: GIT_TIMEOUT_MS, windowsHide: true };
  const result = await promisify(execFile)("git", ["-C", top, ...args], options).catch(() => undefined);
  return result?.stdout.trim() || undefined;
}

type Lineage = Pick<Location, "origin" | "root">;

async function askGit(top: string, common: string): Promise<Lineage> {
  // A shallow clone's oldest commit is not the root.
  const isShallow = existsSync(join(common, "shallow"));
  const [url, root] = await Promise.all([
    git(top, "remote", "get-url", "origin"),
    isShallow ? undefined : git(top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"),
  ]);
  return { origin: url && normaliseOrigin(url), root };
}

const known = new Map<string, { settings: string; commits: string; lineage: Promise<Lineage> }>();

function stampFiles(common: string, names: string[]): string {
  const stats = names.map((name) => statSync(join(common, name), { bigint: true, throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.ino}:${stat?.mtimeNs}:${stat?.size}`).join();
}

/** Changes when a working tree moves to another branch, or another may have become the default. */
export function stampRefs(top: string): string {
  const shared = stampFiles(commonFolderAt(top) ?? top, ["refs/heads", "refs/remotes/origin", "reftable"]);
  return stampFiles(gitFolderAt(top) ?? top, ["HEAD", "reftable"]) + shared;
}

/** Starting git costs more than a whole call, so it is asked again only when its answer may have changed. */
async function readLineage(top: string, common: string): Promise<Lineage> {
  const settings = stampFiles(common, ["config", "shallow"]);
  const commits = stampFiles(common, ["objects", "refs/heads", "reftable"]);
  const cached = known.get(common);
  if (cached?.settings === settings && (cached.commits === commits || (await cached.lineage).root)) {
    return cached.lineage;
  }
  const lineage = askGit(top, common);
  known.set(common, { settings, commits, lineage });
  return lineage;
}

/** The repository that holds a real, existing path. */
export async function findRepository(path: string): Promise<Required<Repository> | undefined> {
  for (const top of listAncestorFolders(path)) {
    const common = commonFolderAt(top);
    if (!common) continue;
    const main = /^\.(?:git|bare)$/.test(basename(common)) ? dirname(common) : top;
    const location = {
      folder: folderKey(main),
      ...(await readLineage(top, common)),
      checkout: identifyCheckout(common),
    };
    return { top, name: basename(main) || "root", location };
  }
  return undefined;
}
