// npm run bench [-- SUITE... SIZE... --store sqlite|postgres --cache FOLDER]
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildRelease } from "../scripts/release.mjs";
import { MAIN } from "../scripts/run.mjs";
import { printTable } from "./measure.mjs";
import { Stores } from "./stores.mjs";

const SUITES = ["projects", "server", "capture", "commits", "threads", "books", "remotes"];
const STORES = ["sqlite", "postgres"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { cache: { type: "string" }, store: { type: "string" } },
});
const suites = positionals.filter((word) => SUITES.includes(word));
const sizes = positionals
  .filter((word) => /^[1-9]\d*$/.test(word))
  .map(Number)
  .sort((a, b) => a - b);
if (suites.length + sizes.length < positionals.length || (values.store && !STORES.includes(values.store))) {
  console.error(`Give any of ${SUITES.join(", ")}, any sizes, --store ${STORES.join(" or ")}, and --cache FOLDER.`);
  process.exit(1);
}

const cache = values.cache ? resolve(values.cache) : mkdtempSync(join(tmpdir(), "throughline-bench-stores-"));
if (!values.cache) process.on("exit", () => rmSync(cache, { recursive: true }));
const release = { name: "Release", main: buildRelease() };
const plan = {
  builds: [{ name: "This build", main: MAIN }, release],
  stores: new Stores(cache, release),
  wants: (store) => (values.store ?? store) === store,
};

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. Times are median / 95th percentile.`,
);
const aims = [];
for (const suite of suites.length > 0 ? suites : SUITES) {
  const { run, usualSizes } = await import(`./${suite}.mjs`);
  aims.push(...((await run({ ...plan, sizes: sizes.length > 0 ? sizes : usualSizes })) ?? []));
}
if (aims.length > 0) printTable(["", ...plan.builds.map(({ name }) => name), "Aim", "Met"], aims);
