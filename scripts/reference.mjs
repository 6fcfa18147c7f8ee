// Writes the tool reference and the schema snapshots from the tools' declarations. With --check, it changes nothing,
// and fails if a file is out of date, missing or left over.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadDeclarations } from "./reference/declarations.mjs";
import { PAGES, renderReference } from "./reference/pages.mjs";
import { renderSnapshots, SNAPSHOTS } from "./reference/snapshots.mjs";
import { ROOT } from "./run.mjs";

const declarations = await loadDeclarations();
const files = new Map([...renderReference(declarations), ...renderSnapshots(declarations)]);

const listFolder = (folder) => (existsSync(join(ROOT, folder)) ? readdirSync(join(ROOT, folder)) : []);
const read = (path) => (existsSync(join(ROOT, path)) ? readFileSync(join(ROOT, path), "utf8") : undefined);
const stale = [...files.keys()].filter((path) => read(path) !== files.get(path));
const leftOver = [PAGES, SNAPSHOTS]
  .flatMap((folder) => listFolder(folder).map((name) => `${folder}/${name}`))
  .filter((path) => !files.has(path));

if (process.argv.includes("--check")) {
  for (const path of stale) console.error(`${path} is ${read(path) === undefined ? "missing" : "out of date"}.`);
  for (const path of leftOver) console.error(`${path} is left over.`);
  if (stale.length + leftOver.length > 0) {
    console.error("Run npm run docs.");
    process.exitCode = 1;
  }
} else {
  for (const path of leftOver) rmSync(join(ROOT, path));
  for (const path of stale) {
    mkdirSync(dirname(join(ROOT, path)), { recursive: true });
    writeFileSync(join(ROOT, path), files.get(path));
  }
}
