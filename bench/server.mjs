import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { text as readText } from "node:stream/consumers";
import { newDatabase, startPostgres } from "../test/support/postgres.js";
import { createCorpus } from "./corpus.mjs";
import { measureResident, withMachines } from "./machine.mjs";
import { Comparison, elapsedMs, formatCount, judgeAim, percentile, takeTurns } from "./measure.mjs";
import { waitForIndex } from "./stores.mjs";

export const usualSizes = [100_000];
const CLIENTS = 32;
const PROJECTS = Array.from({ length: 8 }, (_, index) => `p${index}`);
const TURNS = { rounds: 6, warmUps: 1 };
const TURN_MS = 4000;

/** Plain JSON-RPC over one kept connection. The SDK's client would take more of the cores than the server does. */
function connectPlainly(url, token) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2025-11-25",
  };
  let id = 0;
  return async (name, args) => {
    const message = JSON.stringify({
      jsonrpc: "2.0",
      id: ++id,
      method: "tools/call",
      params: { name, arguments: args },
    });
    const [response] = await once(request(url, { method: "POST", agent, headers }).end(message), "response");
    const body = await readText(response);
    // The reply is JSON, or one server-sent event that holds it.
    const { result } = JSON.parse(body.match(/^data: (\{[^\n]*)/m)?.[1] ?? body);
    if (!result || result.isError) throw new Error(`${name} failed with HTTP ${response.statusCode}: ${body}`);
    return result.structuredContent;
  };
}

async function startServer({ command, tokens }) {
  const options = { cwd: command.cwd, env: command.env, stdio: ["ignore", "pipe", "ignore"] };
  const child = spawn(command.command, [...command.args, "serve", "--port", "0"], options);
  const exited = once(child, "exit");
  const url = String(await Promise.race([once(child.stdout, "data"), exited])).match(/http\S+/)?.[0];
  assert(url, "The server did not start.");
  return {
    pid: child.pid,
    clients: tokens.map((token) => connectPlainly(url, token)),
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/** Each client writes, searches and resumes in its project, over and over with no pause. Returns calls a second. */
async function applyLoad({ server, corpus, saved, errors }) {
  const times = [];
  const end = performance.now() + TURN_MS;
  const work = async (call, index) => {
    const project_id = PROJECTS[index % PROJECTS.length];
    const steps = [
      async () => {
        const { id } = await call("append_project_note", { project_id, kind: "memo", note: corpus.text(2, 3) });
        saved.push({ project_id, id });
      },
      () => call("search_memory", { project_id, query: corpus.question() }),
      () => call("get_project_context", { project_id }),
    ];
    for (let step = index; performance.now() < end; step++) {
      await elapsedMs(steps[step % steps.length]).then(
        (ms) => times.push(ms),
        (error) => errors.push(error),
      );
    }
  };
  const ms = await elapsedMs(() => Promise.all(server.clients.map(work)));
  return { times, rate: (1000 * times.length) / ms };
}

/** Kills the server without warning, and asks a new one for every note that was acknowledged. */
async function countLostWrites(side) {
  await side.server.kill();
  side.server = await startServer(side);
  const unchecked = [...side.saved];
  let found = 0;
  const check = async (call) => {
    for (let note = unchecked.pop(); note; note = unchecked.pop()) {
      const { notes } = await call("list_project_notes", note).catch(() => ({ notes: [] }));
      if (notes.some(({ id }) => id === note.id)) found++;
    }
  };
  await Promise.all(side.server.clients.map(check));
  return side.saved.length - found;
}

async function compare(sides, store) {
  console.error(`Timing: serve on ${store}`);
  const figures = new Comparison();
  const turns = await takeTurns(sides, TURNS, applyLoad);
  for (const side of sides) {
    const rates = turns.get(side).map(({ rate }) => rate);
    const times = turns.get(side).flatMap((turn) => turn.times);
    const rate = rates.reduce((sum, each) => sum + each) / rates.length;
    figures.set("Calls a second", side, formatCount(rate), rate);
    figures.set(
      "in the worst and best round",
      side,
      `${formatCount(Math.min(...rates))} to ${formatCount(Math.max(...rates))}`,
    );
    figures.set("p50 / p99", side, `${[0.5, 0.99].map((at) => formatCount(percentile(times, at))).join(" / ")} ms`);
    figures.set("Resident afterwards", side, measureResident(side.server.pid));
    figures.set("Errors", side, `${side.errors.length}`, side.errors.length);
    if (side.errors.length > 0) console.error(`${side.name}: ${side.errors[0].message}`);
    const lost = await countLostWrites(side);
    figures.set("Writes lost after `kill -9`", side, `${lost} of ${formatCount(side.saved.length)}`, lost);
  }
  figures.print(`notes on ${store}`);
  const [ours, release] = sides;
  return judgeAim(
    `\`serve\` on ${store} with ${CLIENTS} clients, against the release, with no error or lost write`,
    sides.map((side) => figures.value("Calls a second", side) / figures.value("Calls a second", release)),
    { atLeast: 3 },
    figures.value("Errors", ours) + figures.value("Writes lost after `kill -9`", ours) === 0,
  );
}

/** With a `cluster`, each build has a PostgreSQL database of its own in it. */
function measure({ builds, stores }, size, cluster = "") {
  const describe = (build) => ({
    ...build,
    size,
    settings: newDatabase(cluster),
    corpus: createCorpus(0),
    saved: [],
    errors: [],
  });
  return withMachines(builds.map(describe), async (sides) => {
    try {
      for (const side of sides) {
        side.tokens = await stores.fillServer(side, { size, projects: PROJECTS, clients: CLIENTS, cluster });
        side.server = await startServer(side);
        await waitForIndex(() => side.server.clients[0]("search_memory", { project_id: PROJECTS[0], query: "index" }));
      }
      execFileSync("sync");
      return await compare(sides, cluster ? "PostgreSQL" : "SQLite");
    } finally {
      await Promise.all(sides.map(({ server }) => server?.kill()));
    }
  });
}

export async function run(plan) {
  const aims = [];
  for (const size of plan.sizes) {
    if (plan.wants("sqlite")) aims.push(await measure(plan, size));
    if (!plan.wants("postgres")) continue;
    const { url, close } = await startPostgres();
    aims.push(await measure(plan, size, url).finally(close));
  }
  return aims;
}
