import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../lib/errors.ts";
import { antigravity } from "./agents/antigravity.ts";
import { claudeCode } from "./agents/claude-code.ts";
import { claudeDesktop } from "./agents/claude-desktop.ts";
import { codex } from "./agents/codex.ts";
import { cursor } from "./agents/cursor.ts";
import { gemini } from "./agents/gemini.ts";
import { opencode } from "./agents/opencode.ts";
import { vscode } from "./agents/vscode.ts";
import type { Folders, Host } from "./host.ts";

export const HOSTS = [claudeCode, claudeDesktop, cursor, vscode, codex, gemini, antigravity, opencode];

export const isPresent = (host: Host, folders: Folders): boolean =>
  host.isPresent?.(folders) ?? existsSync(dirname(host.userFile(folders)));

/** "Gemini CLI" and "VS Code" name hosts too. */
const normalise = (name: string): string => name.toLowerCase().replace(/[^a-z]|cli$/g, "");

export function findHost(typed: string): Host {
  const host = HOSTS.find(({ name }) => normalise(name) === normalise(typed));
  if (host) return host;
  throw new InputError(`There is no host "${typed}".`, { next: `Use ${HOSTS.map(({ name }) => name).join(", ")}.` });
}
