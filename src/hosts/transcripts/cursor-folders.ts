import { existsSync } from "node:fs";
import { basename, join, sep } from "node:path";
import * as v from "valibot";
import type { Folders } from "../host.ts";
import { parseAs, parseJson } from "./reading/fields.ts";
import { isInAny, listFolder, readIfPresent } from "./reading/folders.ts";

const Trust = v.object({ workspacePath: v.string() });

const encode = (path: string): string =>
  path
    .split(/[^a-zA-Z0-9]+/)
    .filter(Boolean)
    .join("-")
    .toLowerCase();

const leadsTo = (name: string, path: string): boolean => `${name}-`.startsWith(`${encode(path)}-`);

/** The folders on this disk that have the name. */
function decode(name: string, from: string): string[] {
  return listFolder(from)
    .filter((path) => encode(basename(path)) && leadsTo(name, path))
    .filter((path) => existsSync(path + sep))
    .flatMap((path) => (encode(path) === name ? [path] : decode(name, path)));
}

/** No transcript says where it was, and `a-b` and `a/b` share a name. If both exist, nothing can tell. */
export function readWorkingFolder(project: string, candidates: string[] = []): string | undefined {
  const trusted = parseAs(Trust, parseJson(readIfPresent(join(project, ".workspace-trusted"))));
  if (trusted) return trusted.workspacePath;
  const name = encode(basename(project));
  const existing = decode(name, process.platform === "win32" ? `${name.charAt(0)}:\\` : "/");
  if (existing.length > 1) return undefined;
  return existing[0] ?? candidates.find((folder) => encode(folder) === name);
}

export const listProjects = ({ home }: Folders, workingFolders: string[]) =>
  listFolder(join(home, ".cursor", "projects"))
    .filter((project) => workingFolders.some((folder) => leadsTo(encode(basename(project)), folder)))
    .map((project) => ({ project, folder: readWorkingFolder(project, workingFolders) }))
    .filter(({ folder }) => isInAny(workingFolders, folder));

/** Each is in a folder of its own, and older ones are not. */
export const listTranscripts = (project: string): string[] =>
  listFolder(join(project, "agent-transcripts")).flatMap((path) =>
    path.endsWith(".jsonl") ? [path] : listFolder(path, /\.jsonl$/),
  );
