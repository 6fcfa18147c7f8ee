import { basename, join } from "node:path";
import * as v from "valibot";
import type { Folders } from "../host.ts";
import type { MemoryFile } from "./format.ts";
import { parseAs } from "./reading/fields.ts";
import { ignoreUnreadable, isInAny, listFolder } from "./reading/folders.ts";
import { parseLine, readRange } from "./reading/lines.ts";

/** A longer name is cut here, and given a hash. */
const NAME_CHARS = 200;
const HEAD_BYTES = 256 * 1024;

const encode = (folder: string): string =>
  folder
    .replace(/[\\/]$/, "")
    .replace(/[^a-zA-Z0-9]/g, "-")
    .toLowerCase();

export const listSessions = (project: string): string[] => listFolder(project, /\.jsonl$/);

/** Those that may be of these folders. `a-b`, `a.b` and `a/b` share a name, so only a transcript can tell. */
export function listProjects({ home, claude = join(home, ".claude") }: Folders, workingFolders: string[]): string[] {
  const prefixes = workingFolders.map((folder) => encode(folder).slice(0, NAME_CHARS));
  return listFolder(join(claude, "projects")).filter((project) =>
    prefixes.some((prefix) => encode(basename(project)).startsWith(prefix)),
  );
}

function readWorkingFolder(session: string): string | undefined {
  try {
    for (const line of readRange(session, 0, HEAD_BYTES).toString().split("\n")) {
      const record = parseAs(v.object({ cwd: v.string() }), parseLine(Buffer.from(line)));
      if (record) return record.cwd;
    }
    return undefined;
  } catch (error) {
    return ignoreUnreadable(error);
  }
}

/** Memory outlives the transcripts beside it. Without them, only a folder's exact name will do. */
export function findMemory(folders: Folders, workingFolders: string[]): MemoryFile[] {
  return listProjects(folders, workingFolders).flatMap((project) => {
    const files = listFolder(join(project, "memory"), /\.md$/i);
    if (files.length === 0) return [];
    const recorded = listSessions(project).flatMap((session) => readWorkingFolder(session) ?? []);
    const ours =
      recorded.length > 0
        ? [...new Set(recorded)].filter((folder) => isInAny(workingFolders, folder))
        : workingFolders.filter((folder) => encode(folder) === encode(basename(project)));
    return ours.length > 0 ? files.map((file) => ({ file, folders: ours })) : [];
  });
}
