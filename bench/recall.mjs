// npm run bench:recall -- FOLDER [signals] [chat] [buried] [tuning] [embeddings]: LoCoMo, BEAM, FairytaleQA, commit
// histories or rewordings, told apart by their layout.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { measureCommits } from "./recall/commits.mjs";
import { measureConversations } from "./recall/conversations.mjs";
import { readConversations } from "./recall/datasets.mjs";
import { measureKeywords } from "./recall/keywords.mjs";
import { measureRewordings } from "./recall/rewordings.mjs";
import { measureTales } from "./recall/tales.mjs";

const [folder, ...parts] = process.argv.slice(2);
const wants = (part) => parts.length === 0 || parts.includes(part);
const findRewordings = () =>
  readdirSync(folder).find(
    (name) =>
      name.endsWith(".jsonl") && readFileSync(join(folder, name), "utf8").split("\n", 1)[0].includes('"reversal":'),
  );
if (!folder || !existsSync(folder)) {
  console.error("Give the folder of a data set: npm run bench:recall -- FOLDER. See docs/benchmarks.md.");
  process.exitCode = 1;
} else if (existsSync(join(folder, "stories"))) await measureTales(resolve(folder), wants("embeddings"));
else if (findRewordings()) {
  await measureKeywords(join(folder, findRewordings()));
  await measureRewordings(join(folder, findRewordings()), wants("embeddings"));
} else if (readdirSync(folder).some((name) => name.endsWith(".jsonl"))) await measureCommits(folder, parts);
else await measureConversations(readConversations(folder), wants);
