import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const MAIN = join(ROOT, "dist", "main.js");

/** Runs a Node script with no shell between, and ends this process if it fails. */
export function runNode(args, options = {}) {
  const { status } = spawnSync(process.execPath, args, { stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
}

/** Settings for a store that ends with this process. None is the user's, so their remotes and books stay out of reach. */
export function throwawaySettings() {
  const home = mkdtempSync(join(tmpdir(), "throughline-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  const { PATH, SystemRoot } = process.env;
  return { PATH, SystemRoot, THROUGHLINE_HOME: home, STORYWRIGHT_PROJECTS_ROOT: home, STORYWRIGHT_STATE_DIR: home };
}
