import { join } from "node:path";
import pLimit from "p-limit";
import { InputError } from "../../../lib/errors.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { runGit } from "../code/git.ts";
import { BINARY, type Found, findBars, MAX_READ_CHARS, MAX_TEXT_CHARS, NO_ROOM, readContent } from "./files.ts";
import { cutToHunks } from "./hunks.ts";
import { QUIET_GIT, splitNul, type Workspace } from "./workspace.ts";

const MAX_FILES = 400;
const DIFF = [
  ...QUIET_GIT,
  "-c",
  "core.quotePath=false",
  "diff",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--submodule=short",
  "-M",
];

/** A file that has changed, under its old name too if it was renamed. */
interface Changed {
  names: string[];
  isUntracked?: boolean;
}

async function chooseRevisions({ top }: Workspace, diff: string): Promise<string[]> {
  if (diff.toLowerCase() === "staged") return ["--cached"];
  // Before the first commit, all is new.
  if (diff.toLowerCase() === "working")
    return [
      (
        (await runGit(top, ["rev-parse", "--verify", "-q", "HEAD"])) ??
        (await runGit(top, ["hash-object", "-t", "tree", "--stdin"])) ??
        ""
      ).trim(),
    ];
  // Only commits: `HEAD:.env` would show a file under no name that could be checked.
  const ends = diff.split(/\.{2,3}|\s+/);
  const verify = (end: string): Promise<unknown> =>
    runGit(top, ["rev-parse", "--verify", "-q", `${end || "HEAD"}^{commit}`]);
  const isRange =
    ends.length <= 2 && !ends.some((end) => /^-|:/.test(end)) && (await Promise.all(ends.map(verify))).every(Boolean);
  if (isRange) return diff.split(/\s+/);
  throw new InputError(`"${diff}" is no range of commits in this repository.`, {
    next: "Pass working, staged, or a range such as main...HEAD.",
  });
}

async function listChanged({ top }: Workspace, revisions: string[], withUntracked: boolean): Promise<Changed[]> {
  const listed = await runGit(top, [...DIFF, "--name-status", "-z", ...revisions, "--"]);
  if (listed === undefined) throw new InputError("Git could not make that diff.");
  const changed: Changed[] = [];
  for (const fields = splitNul(listed); fields.length > 0; )
    changed.push({ names: fields.splice(0, /^[RC]/.test(fields[0] ?? "") ? 3 : 2).slice(1) });
  const untracked = withUntracked
    ? splitNul(await runGit(top, [...QUIET_GIT, "ls-files", "-z", "--others", "--exclude-standard"]))
    : [];
  return [...changed, ...untracked.map((name) => ({ names: [name], isUntracked: true }))];
}

/** The patch with the whole file around its changes, since part of a key is not known for one. Or else why there is none. */
async function readPatch(
  { top }: Workspace,
  revisions: string[],
  { names, isUntracked }: Changed,
): Promise<{ patch: string } | string> {
  if (!isUntracked) {
    // A folder may have taken a file's name, and what is in it is judged by itself.
    const pathspecs = names.flatMap((name) => [
      `:(literal)${name}`,
      `:(exclude,glob)${name.replace(/[*?[\\]/g, "\\$&")}/**`,
    ]);
    const patch = await runGit(top, [...DIFF, `--unified=${MAX_READ_CHARS}`, ...revisions, "--", ...pathspecs]);
    if (patch === undefined || patch.length > MAX_READ_CHARS) return NO_ROOM;
    return /^Binary files /m.test(patch) || patch.includes("\0") ? BINARY : { patch };
  }
  const content = readContent(join(top, names[0] ?? ""));
  if (typeof content === "string" || content.image) return typeof content === "string" ? content : BINARY;
  const lines = content.text.replace(/\n$/, "").split("\n");
  return {
    patch: `--- /dev/null\n+++ b/${names[0]}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}`).join("\n")}`,
  };
}

/** Without the mark that opens each line, which would hide a key that runs over several. */
async function maskPatch(patch: string, masker: Masker): Promise<string> {
  const lines = patch.trimEnd().split("\n");
  const marks = lines.map((line) => line.match(/^[ +-]/)?.[0] ?? "");
  const masked = await masker.code(lines.map((line, index) => line.slice(marks[index]?.length)).join("\n"));
  return masked
    .split("\n")
    .map((line, index) => (marks[index] ?? "") + line)
    .join("\n");
}

/** Each file's changes are an attachment of their own, so that one can be left out. */
export async function readDiff(workspace: Workspace, diff: string, masker: Masker): Promise<Found> {
  if (!workspace.isRepository) throw new InputError(`${workspace.top} is no git repository, so it has no diff.`);
  const revisions = await chooseRevisions(workspace, diff);
  const changed = await listChanged(workspace, revisions, diff.toLowerCase() === "working");
  if (changed.length === 0)
    return { attachments: [], omitted: [{ name: `diff ${diff}`, reason: "Nothing has changed." }] };
  const locate = (name: string): string => join(workspace.top, name);
  const bars = await findBars(
    workspace,
    changed.flatMap(({ names }) => names.map(locate)),
  );
  const inTurn = pLimit(8);
  const patches = await Promise.all(
    changed.map((file, index) => {
      const bar = file.names.map((name) => bars.get(locate(name))).find(Boolean);
      return bar ?? (index < MAX_FILES ? inTurn(() => readPatch(workspace, revisions, file)) : NO_ROOM);
    }),
  );
  const found: Found = { attachments: [], omitted: [] };
  let chars = 0;
  for (const [index, read] of patches.entries()) {
    const name = changed[index]?.names.at(-1) ?? "";
    if (typeof read === "string" || chars > MAX_READ_CHARS)
      found.omitted.push({ name: `diff of ${name}`, reason: typeof read === "string" ? read : NO_ROOM });
    else {
      const text = cutToHunks(await maskPatch(read.patch, masker));
      if (text.length <= MAX_TEXT_CHARS) chars += text.length;
      found.attachments.push({
        name: `diff of ${name}`,
        kind: "diff",
        text,
        path: locate(name),
      });
    }
  }
  return found;
}
