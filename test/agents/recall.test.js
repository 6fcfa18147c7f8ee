import { join } from "node:path";
import { expect, test } from "vitest";
import { importNotes, inRepository, texts } from "../support/world.js";
import { claudeCode, codex, trustCodexHooks } from "./hosts.js";

const PROMPT = "Why do webhook retries stop? From now on, answer briefly.";
const NOTES = ["Webhook retries stop after five attempts.", "Quokkas read this.", "Wombats write this."];
const REMINDER = "has just made a lasting decision";
const DECISION = "Prices are in cents.";

const count = (request, text) => JSON.stringify(request).split(text).length - 1;
const script = (code) => ({ tool: "exec", input: `text(await tools.${code})` });

const HOSTS = {
  "claude-code": {
    converse: (machine, cwd, prompt, replies, args = []) =>
      claudeCode(machine, cwd, prompt, replies, [...args, "--permission-mode", "acceptEdits"]),
    resume: ["--continue"],
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    write: (file_path) => ({ tool: "Write", input: { file_path, content: "new" } }),
    delegate: (prompt) => [
      { tool: "Agent", input: { description: "Count", prompt, subagent_type: "general-purpose" } },
    ],
  },
  codex: {
    prepare: trustCodexHooks,
    // Its own sandbox cannot start inside the tests' namespace.
    converse: (machine, cwd, prompt, replies, args = []) =>
      codex(machine, cwd, prompt, replies, ["--sandbox", "danger-full-access", ...args]),
    resume: ["resume", "--last"],
    read: (file) => script(`exec_command(${JSON.stringify({ cmd: `cat ${file}` })})`),
    write: (file) =>
      script(`apply_patch(${JSON.stringify(`*** Begin Patch\n*** Add File: ${file}\n+new\n*** End Patch\n`)})`),
    delegate: (message) => [
      { namespace: "collaboration", tool: "spawn_agent", input: { message, task_name: "count", fork_turns: "none" } },
      { namespace: "collaboration", tool: "wait_agent", input: {} },
    ],
  },
};

/** The notes are behind so many newer ones that the start hook leaves them out. */
async function install(name) {
  const { machine, cwd, app } = await inRepository();
  machine.file("api/read.txt", "old");
  await app.save("decision", DECISION);
  const files = [[], ["read.txt"], ["written.txt"]];
  await importNotes(machine, "api", [
    ...NOTES.map((note, index) => ({ kind: "memo", note, files: files[index], at: "2020-01-01" })),
    ...Array.from({ length: 300 }, (_, index) => ({ kind: "memo", note: `Invoice ${index} is numbered by year.` })),
  ]);
  expect(await machine.runProcess(["install", name])).toMatchObject({ code: 0 });
  await HOSTS[name].prepare?.(machine, cwd);
  return { machine, cwd, app };
}

for (const [name, { converse, resume, read, write, delegate }] of Object.entries(HOSTS)) {
  test(`${name} gets a note with a prompt, a read and an edit, each once, and none is captured`, async () => {
    const { machine, cwd, app } = await install(name);
    const reading = read(join(cwd, "read.txt"));
    const replies = [reading, write(join(cwd, "written.txt")), { text: "Done." }];
    const requests = await converse(machine, cwd, PROMPT, replies);
    const resumed = await converse(machine, cwd, PROMPT, [reading, { text: "Done again." }], resume);
    expect([...requests, resumed.at(-1)].map((sent) => [REMINDER, ...NOTES].map((text) => count(sent, text)))).toEqual([
      [1, 1, 0, 0],
      [1, 1, 1, 0],
      [1, 1, 1, 1],
      [1, 1, 1, 1],
    ]);
    const hits = await app.search([REMINDER, DECISION, ...NOTES, "dated records"].join(" "));
    const said = texts(hits.filter(({ kind, role }) => kind === "conversation" && role !== "activity"));
    expect(said.sort()).toEqual(["Done again.", "Done.", PROMPT, PROMPT]);
  });

  test(`${name} gives a subagent the decisions in its first request`, async () => {
    const { machine, cwd } = await install(name);
    const delegating = delegate("Count the prices.");
    const isSubagent = (request) => count(request, "Ask a subagent.") === 0;
    const reply = (request) => (!isSubagent(request) && delegating.shift()) || { text: "Done." };
    const first = (await converse(machine, cwd, "Ask a subagent.", [reply])).find(isSubagent);
    expect([count(first, "Count the prices."), count(first, DECISION)]).toEqual([1, 1]);
  });
}
