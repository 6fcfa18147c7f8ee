// Builds an earlier release from this repository's history, to compare this build with. Run alone, it prints the path.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT } from "./run.mjs";

/** The last release: its tools, commands and stored formats must keep working. */
export const RELEASE = "dc24d0d";

function resolveCommit(revision) {
  const { status, stdout } = spawnSync("git", ["rev-parse", "--verify", "--quiet", `${revision}^{commit}`], {
    cwd: ROOT,
    encoding: "utf8",
  });
  if (status === 0) return stdout.trim();
  throw new Error(`The commit ${revision} is not in this clone's history. Fetch it with: git fetch --unshallow`);
}

function buildInto(folder, commit) {
  const run = (command, args, options) => execFileSync(command, args, { stdio: ["ignore", 2, 2], ...options });
  // An index of its own leaves this clone's as it is.
  const git = { cwd: ROOT, env: { ...process.env, GIT_INDEX_FILE: join(folder, ".index") } };
  run("git", ["read-tree", commit], git);
  run("git", ["checkout-index", "--all", `--prefix=${folder}/`], git);
  const npm = { cwd: folder, shell: process.platform === "win32" };
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], npm);
  run("npm", ["run", "--silent", "build"], npm);
}

/** The path of a release's `main.js`. It is built once for each commit, in the system's temporary folder. */
export function buildRelease(revision = RELEASE) {
  const commit = resolveCommit(revision);
  const cache = join(tmpdir(), `throughline-releases-${userInfo().username}`);
  const main = join(cache, commit, "dist", "main.js");
  if (existsSync(main)) return main;

  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(join(cache, "building-"));
  try {
    buildInto(draft, commit);
    // Another process may have finished first. A folder without `main.js` is what a cleaner of old files left.
    if (!existsSync(main)) {
      rmSync(join(cache, commit), { recursive: true, force: true });
      renameSync(draft, join(cache, commit));
    }
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return main;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(buildRelease(process.argv[2]));
