// Loads the examples into a store that is thrown away, and shows what each is for. With --serve, opens the workbench.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { MAIN, ROOT, throwawaySettings } from "../scripts/run.mjs";

const env = throwawaySettings();
const options = { cwd: env.THROUGHLINE_HOME, env, encoding: "utf8" };
const run = (...args) => execFileSync(process.execPath, [MAIN, ...args], options);
const call = (tool, args) => JSON.parse(run("call", tool, JSON.stringify(args)));
const example = (path) => join(ROOT, "examples", path);

console.log("A hub with two children. The catalogue inherits its hub's decisions, and replaced ones are gone.\n");
call("create_project_context", {
  project_id: "seed-library",
  title: "Seed library",
  initial_summary: "Lends seed to gardeners, who return some from their harvest.",
});
for (const [project_id, initial_summary] of [
  ["catalogue", "What the library holds. The move to SQLite is done; expiry warnings are next."],
  ["kiosk", "The self-service screen in the hall."],
])
  call("create_project_context", { project_id, initial_summary, hub: "seed-library" });
run("import", example("hub/notes.jsonl"));
console.log(run("resume", "catalogue"));

console.log("A long chat. The answer is months back, and shares no word with the question.\n");
run("import", example("chat/allotment.json"), "--thread", "allotment");
const query = "What is the code for the gate?";
console.log(query);
for (const { turn, text } of call("search_memory", { query, thread_id: "allotment", limit: 2 }).hits)
  console.log(`  turn ${turn}: ${text}`);

console.log("\nA short book. An edit takes away what a recorded fact rests on.\n");
call("import_manuscript", { path: example("book/the-tide-table.md") });
call("record_fact", { chapter: 2, fact: "The ferry comes on Fridays.", quote: "oil and flour on Fridays" });
call("record_fact", { chapter: 1, fact: "The tower had ninety-one steps.", quote: "there were ninety-one" });
call("edit_chapter", { chapter: 2, find: "on Fridays", replace: "once a month" });
for (const { chapter, kind, message } of call("check_continuity", {}).findings)
  console.log(`  chapter ${chapter}, ${kind}: ${message}`);

if (process.argv.includes("--serve")) {
  // Ctrl+C stops the server, and this process then clears up.
  process.on("SIGINT", () => {});
  console.log();
  spawnSync(process.execPath, [MAIN, "serve", "--port", "0"], { ...options, stdio: ["ignore", "inherit", "ignore"] });
}
