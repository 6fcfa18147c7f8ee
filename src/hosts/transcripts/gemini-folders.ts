import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import * as v from "valibot";
import type { Folders } from "../host.ts";
import type { MemoryFile } from "./format.ts";
import { parseAs, parseJson } from "./reading/fields.ts";
import { isInAny, listFolder, readIfPresent } from "./reading/folders.ts";

const Registry = v.object({ projects: v.record(v.string(), v.string()) });

/** The working folder of one of `.gemini/tmp`'s. An old one is named by a hash, which can only be tried against some. */
export function readWorkingFolder(project: string, candidates: string[] = []): string | undefined {
  const marked = readIfPresent(join(project, ".project_root"))?.trim();
  if (marked) return marked;
  const name = basename(project);
  const registry = parseAs(Registry, parseJson(readIfPresent(join(project, "..", "..", "projects.json"))));
  const projects = registry?.projects ?? {};
  return [...Object.keys(projects), ...candidates].find(
    (folder) => projects[folder] === name || createHash("sha256").update(folder).digest("hex") === name,
  );
}

export const listProjects = ({ home, gemini = home }: Folders, workingFolders: string[]) =>
  listFolder(join(gemini, ".gemini", "tmp"))
    .map((project) => ({ project, folder: readWorkingFolder(project, workingFolders) }))
    .filter(({ folder }) => isInAny(workingFolders, folder));

export const findMemory = (folders: Folders, workingFolders: string[]): MemoryFile[] =>
  listProjects(folders, workingFolders).flatMap(({ project, folder = "" }) =>
    listFolder(join(project, "memory"), /\.md$/i).map((file) => ({ file, folders: [folder] })),
  );
