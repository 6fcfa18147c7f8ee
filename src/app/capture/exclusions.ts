import { join, relative } from "node:path";
import type { Config } from "../../config/config.ts";
import { realPath, type Site } from "../../features/projects/identity/locate.ts";
import { folderKey } from "../../lib/paths.ts";
import type { BaseContext } from "../context.ts";

/** Whether `THROUGHLINE_CAPTURE_EXCLUDE` lists this folder, one above it, or its counterpart in the main worktree. */
export function isExcluded({ settings }: Config, { path, repository }: Site): boolean {
  const inMainTree = repository?.top && join(repository.location.folder, relative(repository.top, path));
  // In any letter case: most desktops' disks ignore it, and leaving out too much is the safer mistake.
  const toPrefix = (folder: string): string => folderKey(folder).toLowerCase().replace(/\/?$/, "/");
  const excluded = settings.capture.excluded.flatMap((folder) => [folder, realPath(folder)].map(toPrefix));
  return [path, inMainTree || path].some((folder) => excluded.some((prefix) => toPrefix(folder).startsWith(prefix)));
}

/** As `isExcluded`, for the folders that a conversation passes through. Each is looked at once. */
export function createExclusionCheck({ config, projects }: BaseContext): (folder: string) => Promise<boolean> {
  if (config.settings.capture.excluded.length === 0) return async () => false;
  const answers = new Map<string, boolean>();
  return async (folder) => {
    const answer = answers.get(folder) ?? isExcluded(config, await projects.inspect(folder));
    answers.set(folder, answer);
    return answer;
  };
}
