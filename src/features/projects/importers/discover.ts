import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { runGit } from "../code/git.ts";

const RECORD_FOLDER =
  /^(?:.*\/)?(?:adrs?|decisions|(?:architecture[-_ ]?)?decision[-_ ]?(?:records|log)|architecture[-_ ]?decisions)(?=\/)/i;
/** What is found there belongs to a test, or to someone else's project. */
const FOREIGN_FOLDER = /(?:^|\/)(?:node_modules|vendor|third[-_]party|(?:__)?fixtures(?:__)?|testdata)\//i;
const NOT_A_RECORD = /^(?:readme|index|.*template)\./i;

/** A repository's own files, tracked or new, from its top. */
export async function listRepositoryFiles(top: string): Promise<string[]> {
  const listed = await runGit(top, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return [...new Set(listed?.split("\0"))].filter((file) => file && !FOREIGN_FOLDER.test(file));
}

/** The Markdown files in each folder of decision records: one with a usual name, or the one that `.adr-dir` names. */
export function groupDecisionRecords(top: string, files: string[]): Map<string, string[]> {
  const pointer = join(top, ".adr-dir");
  const named = existsSync(pointer)
    ? posix.join(readFileSync(pointer, "utf8").trim().replaceAll("\\", "/"), ".").replace(/\/$/, "")
    : undefined;
  const folders = new Map<string, string[]>();
  for (const file of files.filter((name) => /\.(?:md|markdown|mdx)$/i.test(name))) {
    const folder = named && file.startsWith(`${named}/`) ? named : file.match(RECORD_FOLDER)?.[0];
    if (!folder || NOT_A_RECORD.test(posix.basename(file)) || !existsSync(join(top, file))) continue;
    folders.set(folder, [...(folders.get(folder) ?? []), join(top, file)]);
  }
  return folders;
}

/** beads has called its file both of these. */
export const findBeads = (top: string): string | undefined =>
  ["issues.jsonl", "beads.jsonl"].map((name) => join(top, ".beads", name)).find((file) => existsSync(file));

/** The main working tree, and every linked one. */
export async function listWorktrees(top: string): Promise<string[]> {
  const listed = (await runGit(top, ["worktree", "list", "--porcelain"])) ?? "";
  return [...new Set([top, ...Array.from(listed.matchAll(/^worktree (.+)/gm), ([, folder = ""]) => join(folder))])];
}
