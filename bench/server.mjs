import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { startPostgres } from "../test/support/postgres.js";
import { createCorpus } from "./corpus.mjs";
import { clientOf, elapsedMs, residentOf, withMachine } from "./harness.mjs";
import { writeNotes } from "./projects.mjs";

const CLIENTS = 50;
const SECONDS = 60;

export const unit = "notes";
export const sizes = [100_000];

/** Each client has a token, and writes, searches and resumes in turn, with no pause. */
async function load({ root, run, command }, size, projects) {
  for (let index = 0; index < projects; index++)
    await run("import", writeNotes(join(root, `${index}.jsonl`), size / projects, index + 1), "--project", `p${index}`);
  const options = { ...command, stdio: ["ignore", "pipe", "ignore"] };
  const server = spawn(command.command, [...command.args, "serve", "--port", "0"], options);
  const url = new URL(String(await once(server.stdout, "data")).match(/http\S+/)[0]);
  const clients = [];
  for (let index = 0; index < CLIENTS; index++) {
    const headers = { authorization: `Bearer ${(await run("token", "create", `client ${index}`)).trim()}` };
    clients.push(clientOf(undefined, new StreamableHTTPClientTransport(url, { requestInit: { headers } })));
    await clients[index].connect();
  }

  const { text, question } = createCorpus(0);
  const [times, saved] = [[], []];
  let errors = 0;
  const end = performance.now() + SECONDS * 1000;
  const work = async ({ call }, index) => {
    const project_id = `p${index % projects}`;
    const steps = [
      async () =>
        saved.push({
          project_id,
          id: (await call("append_project_note", { project_id, kind: "memo", note: text(2, 3) })).id,
        }),
      () => call("search_memory", { project_id, query: question() }),
      () => call("get_project_context", { project_id }),
    ];
    for (let step = index; performance.now() < end; step++)
      times.push(await elapsedMs(() => steps[step % 3]().catch(() => errors++)));
  };
  const ms = await elapsedMs(() => Promise.all(clients.map(work)));
  const resident = residentOf(server.pid);
  let lost = 0;
  for (const [index, note] of saved.entries())
    await clients[index % CLIENTS].call("list_project_notes", note).catch(() => lost++);
  server.kill();
  await once(server, "exit");
  const at = (share) => Math.round(times.sort((a, b) => a - b)[Math.floor(times.length * share)]);
  return `${Math.round((times.length * 1000) / ms)} calls a second, p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, ${resident}, ${errors} errors, ${lost} lost`;
}

export async function measure(size) {
  const results = {};
  for (const projects of [CLIENTS, 1]) {
    const where = projects === 1 ? "one project" : `${projects} projects`;
    results[`SQLite, ${where}`] = await withMachine((machine) => load(machine, size, projects));
    const { url, close } = await startPostgres();
    results[`PostgreSQL, ${where}`] = await withMachine((machine) => load(machine, size, projects), {
      THROUGHLINE_DATABASE_URL: url,
    }).finally(close);
  }
  return results;
}
