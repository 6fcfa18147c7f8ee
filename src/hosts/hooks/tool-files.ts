const PATH_FIELDS = ["file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path"];
const PATCH_FIELDS = ["command", "input", "patch", "patchText"];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;
/** Codex has no tool that reads a file, and uses these. */
const READING_COMMAND = /(?:^|[;&|]\s*)(?:cat|sed|head|tail|nl|bat|less|type|Get-Content)\s+([^;&|<>\n]{1,1000})/g;
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;
const LIKE_A_PATH = /^(?!-)[^*$,]*(?:[/\\][^*$,]*|\.\w+|file)$/;
const MAX_COMMAND_CHARS = 10_000;

function listReadFiles(command: string): string[] {
  return [...command.slice(0, MAX_COMMAND_CHARS).matchAll(READING_COMMAND)]
    .flatMap(([, rest = ""]) =>
      [...rest.matchAll(WORD)].map(([, double, single, bare]) => double ?? single ?? bare ?? ""),
    )
    .filter((word) => LIKE_A_PATH.test(word) && !/^(?:s|\d*)\/.*\/[a-z]?$/.test(word));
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
  return named.length > 0 ? named : pick(["command", "cmd"]).flatMap(listReadFiles);
}
