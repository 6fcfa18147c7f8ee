// npm run bench:recall -- FOLDER [signals] [chat] [buried] [tuning]: LoCoMo, BEAM, FairytaleQA or commit histories,
// told apart by their layout.
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { measureCommits } from "./recall/commits.mjs";
import { measureConversations } from "./recall/conversations.mjs";
import { readConversations } from "./recall/datasets.mjs";
import { measureTales } from "./recall/tales.mjs";

const [folder, ...parts] = process.argv.slice(2);
if (!folder || !existsSync(folder)) {
  console.error("Give the folder of a data set: npm run bench:recall -- FOLDER. See docs/benchmarks.md.");
  process.exitCode = 1;
} else if (existsSync(join(folder, "stories"))) await measureTales(resolve(folder));
else if (readdirSync(folder).some((name) => name.endsWith(".jsonl"))) await measureCommits(folder, parts);
else await measureConversations(readConversations(folder), (part) => parts.length === 0 || parts.includes(part));
