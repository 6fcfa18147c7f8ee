import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const MAIN = join(ROOT, "dist", "main.js");

/** Runs a Node script with no shell between, and ends this process if it fails. */
export function runNode(args, options = {}) {
  const { status } = spawnSync(process.execPath, args, { stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
}
