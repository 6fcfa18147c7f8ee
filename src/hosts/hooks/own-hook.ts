import { existsSync, readFileSync } from "node:fs";
import type { Config } from "../../config/config.ts";
import { cursor } from "../agents/cursor.ts";
import { vscode } from "../agents/vscode.ts";
import type { HookCall } from "../hook-call.ts";
import { thisSystem, windowsAround } from "../systems.ts";
import type { HookName } from "./protocol.ts";

/** Whether a host that is running Claude Code's hook also has this hook in its own settings, and so runs it anyway. */
export function hasOwnHook({ host }: HookCall, name: HookName, { settings, workingFolder }: Config): boolean {
  const format = [cursor, vscode].find((known) => known.name === host)?.hooks;
  if (!format) return false;
  const holdsHook = (file: string): boolean =>
    existsSync(file) && readFileSync(file, "utf8").includes(` --agent ${host} hook ${name}"`);
  const { folders } = thisSystem(settings);
  if (holdsHook(format.file(folders, undefined)) || holdsHook(format.file(folders, workingFolder))) return true;
  try {
    return holdsHook(format.file(windowsAround(settings).folders, undefined));
  } catch {
    // Not under WSL.
    return false;
  }
}
