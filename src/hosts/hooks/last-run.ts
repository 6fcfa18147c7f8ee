import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HookName } from "./protocol.ts";

const folderIn = (home: string): string => join(home, "state", "hooks");
const fileFor = (home: string, host: string, name: HookName): string =>
  join(folderIn(home), `${encodeURIComponent(host)}.${name}`);

/** The file's own time is the record, so two hooks at once cannot garble it. It never creates the data folder. */
export function recordRun(home: string, host: string, name: HookName): void {
  try {
    if (!existsSync(home)) return;
    mkdirSync(folderIn(home), { recursive: true, mode: 0o700 });
    writeFileSync(fileFor(home, host, name), "\n");
  } catch {
    // A folder that cannot be written can still be read from.
  }
}

export function readLastRun(home: string, host: string, name: HookName): Date | undefined {
  const file = fileFor(home, host, name);
  return existsSync(file) ? statSync(file).mtime : undefined;
}
