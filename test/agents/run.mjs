// Installs the real hosts, then runs this folder's tests where they can reach nothing but loopback.
// AGENTS_FOLDER names a folder in which to keep the hosts for the next run.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ROOT } from "../../scripts/run.mjs";
import { npm } from "../support/npm.js";

const PACKAGES = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3"];
const IN_NAMESPACE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

const kept = process.env.AGENTS_FOLDER;
const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), "throughline-agents-"));
if (!kept) process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
npm(ROOT, "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", ...PACKAGES);

const run = ([command, ...args], stdio) =>
  spawnSync(command, args, { cwd: ROOT, stdio, env: { ...process.env, AGENTS_FOLDER: folder } }).status;
const hasNamespace = run([...IN_NAMESPACE, "true"], "ignore") === 0;
console.log(
  hasNamespace
    ? "The hosts run in a network namespace that has only loopback."
    : "This machine allows no network namespace, so only their settings keep the hosts to loopback.",
);
const vitest = [process.execPath, join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--project", "agents"];
process.exitCode = run([...(hasNamespace ? IN_NAMESPACE : []), ...vitest, ...process.argv.slice(2)], "inherit") ?? 1;
