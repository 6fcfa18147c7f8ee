import { basename, dirname } from "node:path";
import { folderKey } from "../../../../lib/paths.ts";

const INSTRUCTIONS =
  /(?:^|\/)(?:(?:claude|claude\.local|agents|gemini)\.md|\.cursorrules|[^/]+\.mdc|\.cursor\/rules\/.+\.md|memory-bank\/[^/]+\.md)$/i;
/** Claude Code names a project's folder after its path, which starts with a slash or a drive. */
const CLAUDE_MEMORY = /\/(?:\.claude\/projects\/[^/]+|projects\/(?:[a-z]-)?-[^/]*)\/memory\/.+\.md$/i;
const GEMINI_MEMORY = /\/\.gemini\/tmp\/[^/]+\/memory\/.+\.md$/i;
/** Where hosts keep what a user tells them for every project. */
const USER_FOLDER = /^(?:\.claude|\.codex|\.gemini|opencode)$/i;

/** By its path alone: `CLAUDE.md`, `AGENTS.md`, `GEMINI.md`, Cursor's rules or Cline's memory bank. */
export const isInstructionFile = (path: string): boolean => INSTRUCTIONS.test(folderKey(path));

/** The host whose private memory a file is, by its absolute path. */
export function findMemoryHost(path: string): string | undefined {
  if (CLAUDE_MEMORY.test(folderKey(path))) return "claude-code";
  return GEMINI_MEMORY.test(folderKey(path)) ? "gemini" : undefined;
}

/** Whether an instruction file is one person's, and not the team's. */
export function isPersonal(path: string, isInProject: boolean): boolean {
  const isUsers = !isInProject && USER_FOLDER.test(basename(dirname(path)));
  return isUsers || /^claude\.local\.md$/i.test(basename(path));
}
