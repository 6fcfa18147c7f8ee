import { join } from "node:path";
import { gitEnvironment } from "../../../config/config.ts";
import { findProgram } from "../../../lib/programs.ts";

const TIMEOUT_MS = 30_000;
/** For a question that holds up a transaction. */
const BLOCKING_TIMEOUT_MS = 3000;
const MAX_OUTPUT_BYTES = 2 ** 28;

/** Most hooks never start git, and need not load this. */
const loadChildProcess = () => process.getBuiltinModule("node:child_process");

const createOptions = (timeout: number) => ({
  env: gitEnvironment(),
  timeout,
  windowsHide: true,
  maxBuffer: MAX_OUTPUT_BYTES,
});

/** What git prints. Undefined if it fails, or is not installed. */
export function runGit(top: string, args: string[], input = ""): Promise<string | undefined> {
  return new Promise((resolve) => {
    const git = findProgram("git", gitEnvironment(), top);
    if (!git) return resolve(undefined);
    const { stdin } = loadChildProcess().execFile(
      git,
      ["-C", top, ...args],
      createOptions(TIMEOUT_MS),
      (error, output) => resolve(error ? undefined : output),
    );
    // Git may fail before it has read everything, which its exit status tells.
    stdin?.on("error", () => {}).end(input);
  });
}

/** The lines that git prints. It blocks, since a transaction may await nothing but its own queries. */
export function runGitSync(top: string, args: string[], timeoutMs = BLOCKING_TIMEOUT_MS): string[] {
  const git = findProgram("git", gitEnvironment(), top);
  if (!git) return [];
  const { stdout } = loadChildProcess().spawnSync(git, ["-C", top, ...args], createOptions(timeoutMs));
  return stdout?.toString().match(/.+/g) ?? [];
}

/** The main working tree, and every linked one. */
export async function listWorktrees(top: string): Promise<string[]> {
  const listed = (await runGit(top, ["worktree", "list", "--porcelain"])) ?? "";
  return [...new Set([top, ...Array.from(listed.matchAll(/^worktree (.+)/gm), ([, folder = ""]) => join(folder))])];
}
