import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { readCacheFile, writeCacheFile } from "../../../lib/cache-file.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import { runGit } from "../code/git.ts";
import type { Location } from "./profile.ts";

/** Where a repository comes from: its origin, and its first commit. */
type Lineage = Pick<Location, "origin" | "root">;

const Cached = v.object({ settings: v.string(), origin: v.optional(v.string()), root: v.string() });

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

/** Changes when any of these files does. */
export function stampFiles(folder: string, names: string[]): string {
  const stats = names.map((name) => statSync(join(folder, name), { bigint: true, throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.ino}:${stat?.mtimeNs}:${stat?.size}`).join();
}

/** Git may have no answer: no origin, no commit yet, or no git. The checkout still tells the project. */
async function askGit(top: string, common: string): Promise<Lineage> {
  // A shallow clone's oldest commit is not the root.
  const isShallow = existsSync(join(common, "shallow"));
  const [url, root] = await Promise.all([
    runGit(top, ["remote", "get-url", "origin"]),
    isShallow ? undefined : runGit(top, ["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]),
  ]);
  return { origin: normaliseOrigin(url ?? ""), root: root?.trim() || undefined };
}

/** Finding the root walks the whole history, and a hook is a new process each time, so the answer is kept on disk. */
async function askOnce(top: string, common: string, settings: string, cacheFolder: string): Promise<Lineage> {
  const file = join(cacheFolder, `${derivedId(top)}.json`);
  const cached = readCacheFile(file, Cached);
  if (cached?.settings === settings) return { origin: cached.origin, root: cached.root };
  const lineage = await askGit(top, common);
  if (lineage.root) writeCacheFile(file, { settings, ...lineage });
  return lineage;
}

const known = new Map<string, { settings: string; commits: string; lineage: Promise<Lineage> }>();

/** Starting git costs more than a whole call, so it is asked again only when its answer may have changed. */
export async function readLineage(top: string, common: string, cacheFolder: string | undefined): Promise<Lineage> {
  const settings = stampFiles(common, ["config", "shallow", "description"]);
  const commits = stampFiles(common, ["objects", "refs/heads", "reftable"]);
  const cached = known.get(common);
  if (cached?.settings === settings && (cached.commits === commits || (await cached.lineage).root)) {
    return cached.lineage;
  }
  // The user's own settings may rewrite an origin's address, and an amended first commit is another root.
  const allSettings =
    settings +
    commits +
    stampFiles(common, ["HEAD", "logs/HEAD"]) +
    stampFiles(homedir(), [".gitconfig", ".config/git/config"]);
  const lineage = cacheFolder ? askOnce(top, common, allSettings, cacheFolder) : askGit(top, common);
  known.set(common, { settings, commits, lineage });
  return lineage;
}
