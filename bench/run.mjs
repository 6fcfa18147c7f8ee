// npm run bench [-- SUITE... SIZE...]
import { cpus } from "node:os";
import { printTable } from "./harness.mjs";

const SUITES = ["projects", "threads", "books", "remotes", "server"];
const args = process.argv.slice(2);
const orAll = (chosen, all) => (chosen.length > 0 ? chosen : all);

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. Times are median / 95th percentile.`,
);
for (const suite of orAll(
  SUITES.filter((name) => args.includes(name)),
  SUITES,
)) {
  const { measure, unit, sizes: usual = [10_000, 100_000] } = await import(`./${suite}.mjs`);
  const sizes = orAll(args.map(Number).filter(Boolean), usual);
  const results = [];
  for (const size of sizes) results.push(await measure(size));
  const rows = Object.keys(results[0]).map((name) => [name, ...results.map((result) => result[name])]);
  printTable(["", ...sizes.map((size) => `${size.toLocaleString("en")} ${unit}`)], rows);
}
