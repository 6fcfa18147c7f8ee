// Makes a fresh clone ready, so that one command can run the product or its tests.
import { statSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runNode } from "./run.mjs";

const changedAt = (...path) => statSync(join(ROOT, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npm = (...args) => runNode([process.env.npm_execpath, ...args], { cwd: ROOT, stdio: ["ignore", 2, 2] });

if (changedAt("node_modules", ".package-lock.json") + 1000 < changedAt("package-lock.json")) {
  npm("ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
}
npm("run", "--silent", "build");
