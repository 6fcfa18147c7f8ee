import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createCorpus } from "./corpus.mjs";
import { clientOf, medianStarts, percentiles } from "./harness.mjs";

const PACKAGE = "@modelcontextprotocol/server-memory";
const SAMPLES = 20;

function install() {
  const prefix = join(tmpdir(), "throughline-bench-peer");
  const folder = join(prefix, "node_modules", PACKAGE);
  if (!existsSync(folder)) {
    const args = ["install", "--prefix", prefix, "--no-audit", "--no-fund", "--ignore-scripts", PACKAGE];
    execFileSync("npm", args, { stdio: "ignore", shell: process.platform === "win32" });
  }
  console.error(`${PACKAGE} ${JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).version}`);
  return join(folder, "dist", "index.js");
}

/** Median times of the reference server on the same notes, each an entity with one observation. */
export async function measurePeer({ root, command }, notesFile) {
  const file = join(root, "memory.jsonl");
  const entityOf = ({ kind, note }, index) => ({ name: `note ${index}`, entityType: kind, observations: [note] });
  const notes = readFileSync(notesFile, "utf8").trim().split("\n");
  writeFileSync(
    file,
    notes.map((line, index) => JSON.stringify({ type: "entity", ...entityOf(JSON.parse(line), index) })).join("\n"),
  );
  const peer = { ...command, args: [install()], env: { ...command.env, MEMORY_FILE_PATH: file }, stderr: "ignore" };
  const [ourStart, start] = await medianStarts(command, peer);
  const { connect, call, resident, close } = clientOf(peer);
  const { text, question } = createCorpus(2);
  let count = notes.length;
  await connect();
  const [write] = await percentiles(
    () => call("create_entities", { entities: [entityOf({ kind: "memo", note: text(2, 3) }, count++)] }),
    SAMPLES,
  );
  const [search] = await percentiles(() => call("search_nodes", { query: question() }), SAMPLES);
  const result = {
    ourStart,
    start,
    write,
    search,
    resident: resident(),
    disk: `${Math.round(statSync(file).size / 2 ** 20)} MB`,
  };
  await close();
  return result;
}
