import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "../../../../lib/errors.ts";
import { readText } from "../../../../lib/files.ts";
import { folderKey, isInside } from "../../../../lib/paths.ts";
import { MAX_TEXT_BYTES } from "../../../../tool/limits.ts";
import { realPath } from "../../identity/locate.ts";

const MAX_IMPORT_HOPS = 5;

interface Loader {
  /** As `install` names it. */
  host: string;
  /** Of each group, it loads the first file that is there. */
  groups: string[][];
  followsImports?: boolean;
}

const LOADERS: Loader[] = [
  { host: "antigravity", groups: [["GEMINI.md"], ["AGENTS.md"]] },
  { host: "claude-code", groups: [["CLAUDE.md"], [".claude/CLAUDE.md"], ["CLAUDE.local.md"]], followsImports: true },
  { host: "codex", groups: [["AGENTS.override.md", "AGENTS.md"]] },
  { host: "cursor", groups: [["AGENTS.md"], [".cursorrules"]] },
  { host: "gemini", groups: [["GEMINI.md"]], followsImports: true },
  { host: "opencode", groups: [["AGENTS.md", "CLAUDE.md"]] },
  { host: "vscode", groups: [["AGENTS.md"]] },
];

/** Undefined for anything but a text file in the project. */
function readInside(root: string, path: string): string | undefined {
  try {
    if (isInside(root, realPath(path)) && statSync(path).isFile()) return readText(path, MAX_TEXT_BYTES);
  } catch (error) {
    if (!(error instanceof InputError) && !(error instanceof Error && "code" in error)) throw error;
  }
  return undefined;
}

/** The paths of `@path` outside code. */
function listImports(text: string): string[] {
  const prose = text.replace(/^ *(```|~~~).*?(?:^ *\1|(?!.))|`[^`\n]*`/gms, "");
  return [...prose.matchAll(/(?<!\S)@(\S{0,300}[\p{L}\p{N}])/gu)].map(([, path = ""]) => path);
}

function listLoadedTexts(root: string, folder: string, { groups, followsImports }: Loader): string[] {
  const texts = new Map<string, string | undefined>();
  let paths = groups.flatMap(
    (names) => names.map((name) => join(folder, name)).find((path) => readInside(root, path) !== undefined) ?? [],
  );
  for (let hop = 0; hop <= (followsImports ? MAX_IMPORT_HOPS : 0); hop++) {
    const unread = [...new Set(paths)].filter((path) => !texts.has(path));
    for (const path of unread) texts.set(path, readInside(root, path));
    paths = unread.flatMap((path) => listImports(texts.get(path) ?? "").map((named) => resolve(dirname(path), named)));
  }
  return [...texts.values()].flatMap((text) => text?.trim() ?? []);
}

/** The hosts that load a project's file by themselves. Texts are compared, so a link or a copy counts as the file. */
export function listLoadingHosts(root: string, file: string, text: string): string[] {
  const folders = [...new Set([root, dirname(file)])];
  const isCursorRule = /\/\.cursor\/rules\//i.test(folderKey(file));
  return LOADERS.filter(
    (loader) =>
      (isCursorRule && loader.host === "cursor") ||
      folders.some((folder) => listLoadedTexts(root, folder, loader).includes(text.trim())),
  ).map(({ host }) => host);
}
