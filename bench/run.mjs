// npm run bench [-- SUITE... SIZE...]
import { cpus } from "node:os";

const SUITES = ["projects", "threads"];
const args = process.argv.slice(2);
const orAll = (chosen, all) => (chosen.length > 0 ? chosen : all);
const sizes = orAll(args.map(Number).filter(Boolean), [10_000, 100_000]);

console.log(
  `Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. Times are median / 95th percentile.`,
);
for (const suite of orAll(
  SUITES.filter((name) => args.includes(name)),
  SUITES,
)) {
  const { measure, unit } = await import(`./${suite}.mjs`);
  const results = [];
  for (const size of sizes) results.push(await measure(size));
  const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log();
  row(["", ...sizes.map((size) => `${size.toLocaleString("en")} ${unit}`)]);
  row(["---", ...sizes.map(() => "---")]);
  for (const name of Object.keys(results[0])) row([name, ...results.map((result) => result[name])]);
}
