import { readdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode, InputError } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { folderKey } from "../../../lib/paths.ts";

/** For a host's files, which it may delete at any time, and of which one that is unreadable must not hide the rest. */
export function ignoreUnreadable(error: unknown): undefined {
  if (errorCode(error) === undefined && !(error instanceof InputError)) throw error;
  return undefined;
}

/** The paths in a folder whose names match, in order. A missing folder has none. */
export function listFolder(folder: string, names = /./): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => names.test(name))
      .sort()
      .map((name) => join(folder, name));
  } catch (error) {
    return ignoreUnreadable(error) ?? [];
  }
}

const MAX_NOTE_BYTES = 4 * 1024 * 1024;

/** One of the small files in which a host notes its projects, if it is there. */
export function readIfPresent(file: string): string | undefined {
  try {
    return readText(file, MAX_NOTE_BYTES);
  } catch (error) {
    return ignoreUnreadable(error);
  }
}

export function isInAny(workingFolders: string[], folder: string | undefined): boolean {
  if (folder === undefined) return false;
  const key = `${folderKey(folder)}/`;
  return workingFolders.some((working) => key.startsWith(folderKey(working).replace(/\/?$/, "/")));
}
