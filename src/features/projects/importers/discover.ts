import { existsSync, statSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { readText } from "../../../lib/files.ts";
import { resolvePath } from "../../../lib/paths.ts";
import { runGit } from "../code/git.ts";
import { RECORD_EXTENSION } from "./records/names.ts";

const RECORD_FOLDER =
  /^(?:.*\/)?(?:adrs?|decisions|(?:architecture[-_ ]?)?decision[-_ ]?(?:records|log)|architecture[-_ ]?decisions)(?=\/)/i;
/** What is found there belongs to a test or an example, or to someone else's project. */
const FOREIGN_FOLDER =
  /(?:^|\/)(?:node_modules|vendor|third[-_]party|(?:__)?fixtures(?:__)?|testdata|(?:__)?tests?(?:__)?|examples?|samples?|templates?)\//i;
const NOT_A_RECORD = /^(?:readme|index|.*template)\./i;
const MAX_POINTER_BYTES = 64 * 1024;

export const isForeign = (file: string): boolean => FOREIGN_FOLDER.test(file);

/** A repository's files, tracked or new, from its top. */
export async function listRepositoryFiles(top: string): Promise<string[]> {
  const listed = await runGit(top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return [...new Set(listed?.split("\0"))].filter(Boolean);
}

/** The folder that `.adr-dir` names, from the top. */
function readPointer(top: string): string | undefined {
  const pointer = join(top, ".adr-dir");
  if (!statSync(pointer, { throwIfNoEntry: false })?.isFile()) return undefined;
  const [line] = readText(pointer, MAX_POINTER_BYTES)
    .trim()
    .split(/[\r\n]/, 1);
  return line ? relative(top, resolvePath(line.replaceAll("\\", "/"), top)).replaceAll("\\", "/") : undefined;
}

/** The documents in each folder of decision records: one with a usual name, or the one that `.adr-dir` names. */
export function groupDecisionRecords(top: string, files: string[]): Map<string, string[]> {
  const named = readPointer(top);
  const fold = (path: string): string => path.normalize("NFC").toLowerCase();
  const folders = new Map<string, string[]>();
  for (const file of files.filter((name) => RECORD_EXTENSION.test(name))) {
    const start = named && file.split("/", named.split("/").length).join("/");
    const isNamed = start && start !== file && fold(start) === fold(named);
    const folder = isNamed ? start : !isForeign(file) && file.match(RECORD_FOLDER)?.[0];
    if (!folder || NOT_A_RECORD.test(posix.basename(file)) || !existsSync(join(top, file))) continue;
    folders.set(folder, [...(folders.get(folder) ?? []), join(top, file)]);
  }
  return folders;
}

/** beads has called its file both of these. */
export const findBeads = (top: string): string | undefined =>
  ["issues.jsonl", "beads.jsonl"].map((name) => join(top, ".beads", name)).find((file) => existsSync(file));

/** Beside its issues, beads keeps logs, and old copies for merging and backup, which would reopen closed tasks. */
export function isBeadsWorkingFile(file: string): boolean {
  const [, top] = file.match(/^(.*)[/\\]\.beads[/\\].*\.jsonl$/i) ?? [];
  return top !== undefined && !/[/\\]\.beads[/\\]issues\.jsonl$/i.test(file) && file !== findBeads(top);
}
