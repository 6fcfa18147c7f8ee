import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { createCorpus } from "./corpus.mjs";
import { createClient, formatMegabytes, withMachines } from "./machine.mjs";
import { Comparison, elapsedMs, formatCount, judgeAim, takeTurns } from "./measure.mjs";
import { installServerMemory } from "./server-memory.mjs";
import { waitForIndex, writeLines } from "./stores.mjs";

export const usualSizes = [1000, 100_000, 1_000_000];
/** Beyond this server-memory takes many seconds a call. */
const PEER_LIMIT = 100_000;
/** A turn asks each of the corpus's eight questions equally often. */
const MAIN_CALLS = { rounds: 16, warmUps: 2, callsPerTurn: 16 };
const OTHER_CALLS = { rounds: 8, callsPerTurn: 8 };
const STARTS = { rounds: 21 };
const CITED_FILE = "src/index.ts";
const IMPORTED_NOTES = 5000;
const [WRITE, SEARCH, START, HOOK] = ["Write a note", "Search", "Start", "`hook session-start`"];

const throughline = {
  isThroughline: true,
  fill: (machine, stores) => stores.fillProject(machine, machine.size),
  write: ({ call }, note) => call("append_project_note", note),
  async search({ call }, query) {
    assert.notEqual((await call("search_memory", { query })).hits.length, 0, "The search found nothing.");
  },
  countBytes: async ({ call }) => (await call("check_environment", {})).store.bytes,
};

/** From spawning a server to its answer to `tools/list`. */
async function timeStart({ command }) {
  const { connect, listTools, close } = createClient(command);
  return elapsedMs(() => connect().then(listTools)).finally(close);
}

/** By hook: its input, and what it must print. A hook that fails exits 0, and sooner. */
const HOOKS = {
  "session-start": () => [{}, /## Decisions/],
  prompt: ({ corpus }) => [
    { prompt: `From now on: ${corpus.text(1, 1)}`.slice(0, 300).replaceAll("?", "") },
    /append_project_note/,
  ],
  file: () => [{ tool_input: { file_path: CITED_FILE } }, /throughline-recall/],
  "subagent-start": () => [{ agent_id: "a" }, /throughline-recall/],
};

function runHook(side, hook) {
  const { command, isThroughline } = side;
  const [fields, expected] = isThroughline ? HOOKS[hook](side) : [{}, /^$/];
  const args = isThroughline ? [...command.args, "hook", hook] : ["-e", ""];
  const input = JSON.stringify({ session_id: randomUUID(), ...fields });
  assert.match(String(execFileSync(process.execPath, args, { cwd: command.cwd, env: command.env, input })), expected);
}

/** Further notes, imported by the command into the full store. The time includes the command's start. */
async function compareImports(figures, sides, stores) {
  const importMore = (side) => {
    side.imports = (side.imports ?? 0) + 1;
    const notes = stores.drawNotes(Math.min(side.size, IMPORTED_NOTES), 100 + side.imports);
    const file = writeLines(join(side.root, `more-${side.imports}.jsonl`), notes);
    return elapsedMs(() => side.run("import", file)).then((ms) => (1000 * notes.length) / ms);
  };
  for (const [side, [first, second]] of await takeTurns(sides, { rounds: 2, warmUps: 0 }, importMore))
    figures.set("Import", side, `${formatCount((first + second) / 2)} a second`);
}

async function compare(sides, bareNode, stores) {
  const figures = new Comparison();
  const builds = sides.filter(({ isThroughline }) => isThroughline);
  const note = ({ corpus }, kind) => ({ kind, note: corpus.text(2, 3) });
  const resume = ({ call }, args = {}) => call("get_project_context", args);

  await figures.time(WRITE, sides, MAIN_CALLS, (side) => side.write(side, note(side, "memo")));
  await figures.time(SEARCH, sides, MAIN_CALLS, (side) => side.search(side, side.corpus.question()));
  for (const [side, times] of await takeTurns(sides, STARTS, timeStart)) figures.setLatency(START, side, times);
  const latest = builds.filter(({ name }) => name === builds[0].name);
  for (const side of latest) await side.write(side, { ...note(side, "risk"), files: [CITED_FILE] });
  for (const hook of Object.keys(HOOKS)) {
    const row = `\`hook ${hook}\``;
    // The release has only the first.
    await figures.time(row, [...(row === HOOK ? builds : latest), bareNode], STARTS, (side) => runHook(side, hook));
  }
  // The usual questions come again and again, and so meet a warm cache.
  await figures.time("Search, in words drawn anew each time", builds, OTHER_CALLS, (side) =>
    side.call("search_memory", { query: side.corpus.words(8, 14) }),
  );
  await figures.time("Write a decision, with `similar`", builds, OTHER_CALLS, (side) =>
    side.write(side, note(side, "decision")),
  );
  await figures.time("Resume", builds, OTHER_CALLS, resume);
  await figures.time("Resume with a focus", builds, OTHER_CALLS, (side) =>
    resume(side, { focus: side.corpus.question() }),
  );
  for (const side of builds)
    figures.set("Size of a resume", side, `${formatCount(JSON.stringify(await resume(side)).length / 4)} tokens`);
  for (const side of sides) {
    figures.set("Resident afterwards", side, side.resident());
    figures.set("On disk", side, formatMegabytes(await side.countBytes(side)));
  }
  await compareImports(figures, builds, stores);
  return figures;
}

/** The aims are for 100,000 notes, and for ten times as many. With other sizes, the nearest stand in and are named. */
function judgeAims(figures, sides, bareNode) {
  const { size } = bareNode;
  const [ours, release, peer] = sides.filter((side) => side.size === size);
  const larger = sides.filter((side) => side.isThroughline && side.size === 10 * size);
  const divide = (row, top, bottom) => figures.value(row, top) / figures.value(row, bottom);
  const at = `at ${formatCount(size)} notes`;
  const againstPeer = (row, atLeast) => {
    const ratios = [ours, release].map((side) => divide(row, peer, side));
    return judgeAim(`${row} ${at}, against server-memory`, ratios, { atLeast });
  };
  const overNode = [ours, release].map((side) => divide(HOOK, side, bareNode));
  const growth = larger.map((side, index) => divide(SEARCH, side, [ours, release][index]));
  const growthName = `Search at ${formatCount(10 * size)} notes, over its time at ${formatCount(size)}`;
  return [
    ...(peer ? [againstPeer(WRITE, 400), againstPeer(SEARCH, 100), againstPeer(START, 2)] : []),
    judgeAim(`${HOOK} ${at}, over \`node -e ""\``, overNode, { atMost: 3 }),
    ...(larger.length > 0 ? [judgeAim(growthName, growth, { atMost: 4 })] : []),
  ];
}

/** Every build at every size is a side, so that a ratio between two sizes is as fair as one between two builds. */
export function run({ sizes, builds, stores }) {
  const peer = installServerMemory();
  const descriptions = sizes.flatMap((size) =>
    [...builds.map((build) => ({ ...build, ...throughline })), ...(size <= PEER_LIMIT ? [peer] : [])].map((side) => ({
      ...side,
      size,
      corpus: createCorpus(2),
    })),
  );
  return withMachines(descriptions, async (sides) => {
    for (const side of sides) await side.fill(side, stores);
    // Or the first synced writes would wait for the copies to reach the disk.
    execFileSync("sync");
    for (const side of sides) {
      await side.connect();
      if (side.isThroughline) await waitForIndex(() => side.call("search_memory", { query: "index" }));
    }
    const paired = sizes.findLast((size) => size <= PEER_LIMIT && sizes.includes(10 * size));
    const size = sizes.includes(PEER_LIMIT) ? PEER_LIMIT : (paired ?? sizes[0]);
    const bareNode = { name: '`node -e ""`', size, command: sides[0].command };
    const figures = await compare(sides, bareNode, stores);
    figures.print("notes");
    return judgeAims(figures, sides, bareNode);
  });
}
