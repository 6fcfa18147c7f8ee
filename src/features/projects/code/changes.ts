import { runGitSync } from "./git.ts";

/** The answer only helps to order notes, and is not worth a long wait. */
const TIMEOUT_MS = 300;
const COOLDOWN_MS = 10 * 60_000;
const STATUS_CHARS = "XY ".length;

/** By working tree: when git may be asked again, after it was too slow. */
const slowUntil = new Map<string, number>();

/** The files and new folders that differ from the last commit. It takes no lock, so it cannot fail the user's own git. */
export function listChanges(top: string): string[] {
  const start = Date.now();
  if (start < (slowUntil.get(top) ?? 0)) return [];
  const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules"];
  const output = runGitSync(top, ["--no-optional-locks", "status", ...options], TIMEOUT_MS).join("\n");
  if (Date.now() - start >= TIMEOUT_MS) slowUntil.set(top, start + COOLDOWN_MS);
  return output
    .split("\0")
    .slice(0, -1)
    .map((line) => line.slice(STATUS_CHARS));
}
