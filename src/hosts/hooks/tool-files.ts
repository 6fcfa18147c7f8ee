import { join } from "node:path";

const PATH_FIELDS = ["file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path"];
const PATCH_FIELDS = ["command", "input", "patch", "patchText"];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;
/** Codex has no tool that reads a file, and uses these. */
const READING_COMMAND =
  /(?:^|[;&|(\n])[ \t]*(cd|cat|sed|head|tail|nl|bat|less|type|Get-Content) +((?:"[^"\n]*"|'[^'\n]*'|[^;&|<>)\n])+)/g;
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;
const LIKE_A_PATH = /^(?!-)[^*$,]*(?:[/\\][^*$,]*|\.\w+|file)$/;
const SED_SCRIPT = /^(?:s|\d*)\/.*\/[a-z]?$/;
const FROM_A_ROOT = /^(?:[~/\\]|[a-z]:)/i;
const MAX_COMMAND_CHARS = 10_000;
const MAX_PATH_CHARS = 4096;
const MAX_FILES = 20;

function listReadFiles(command: string): string[] {
  let folder = ".";
  return [...command.slice(0, MAX_COMMAND_CHARS).matchAll(READING_COMMAND)].flatMap(([, name, rest = ""]) => {
    const words = [...rest.matchAll(WORD)].map(([, double, single, bare]) => double ?? single ?? bare ?? "");
    const locate = (path: string): string => (FROM_A_ROOT.test(path) ? path : join(folder, path));
    if (name === "cd") folder = locate(words[0] ?? ".");
    else return words.filter((word) => LIKE_A_PATH.test(word) && !SED_SCRIPT.test(word)).map(locate);
    return [];
  });
}

/** The files that a host's tool reads or edits, as its arguments spell them. */
export function listToolFiles(input: unknown): string[] {
  const fields: Record<string, unknown> = Object(input);
  const pick = (names: string[]): string[] =>
    names.flatMap((name) => (typeof fields[name] === "string" && fields[name] ? fields[name] : []));
  const patched = pick(PATCH_FIELDS).flatMap((patch) =>
    Array.from(patch.matchAll(PATCHED_FILE), ([, file = ""]) => file),
  );
  const named = [...pick(PATH_FIELDS), ...patched];
  const files = named.length > 0 ? named : pick(["command", "cmd"]).flatMap(listReadFiles);
  return files.slice(0, MAX_FILES).filter((file) => file.length <= MAX_PATH_CHARS);
}
