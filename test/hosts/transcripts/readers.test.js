import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { openTranscripts } from "../../../src/hosts/transcripts/index.ts";
import { MAX_LINE_BYTES } from "../../../src/hosts/transcripts/reading/lines.ts";
import {
  claudeCodeTranscript,
  codexTranscript,
  cursorTranscript,
  geminiTranscript,
  opencodeTranscript,
} from "../../support/transcripts.js";
import { newHome, read } from "./reading.js";

const start = (build, more) => build({ home: newHome(), cwd: "/home/user/shop", ...more });
const said = async (transcript, cursor) => (await read(transcript, cursor)).said;

const WITH_CALLS = [
  ["Claude Code", claudeCodeTranscript, {}, "Bash"],
  ["old Codex", codexTranscript, { legacy: true }, "shell_command"],
  ["Gemini", geminiTranscript, {}, "run_shell_command"],
  ["OpenCode 1", opencodeTranscript, { version: 1 }, "bash"],
  ["OpenCode 2", opencodeTranscript, {}, "shell"],
];
const WITH_RESULTS = [...WITH_CALLS, ["Codex", codexTranscript, {}]];
const ALL = [...WITH_RESULTS, ["Cursor", cursorTranscript, {}]];

test.each(ALL)(
  "%s: the same words twice are two events, here and in another conversation",
  async (_, build, options) => {
    const one = start(build, options).prompt("yes").prompt("yes").reply("Done.");
    const other = start(build, { ...options, start: "2026-04-01" }).prompt("yes");
    const first = await read(one);
    const second = await read(one.prompt("yes").reply("Done."), first.cursor);
    const ids = [first, second, await read(other)].flatMap(({ events }) => events.map(({ id }) => id));
    expect(new Set(ids).size).toBe(6);
    expect((await read(one, "not a cursor")).events.map(({ id }) => id)).toEqual(ids.slice(0, 5));
    expect(first.excerpts[0]).toMatchObject({ conversation: one.id, folder: "/home/user/shop" });
  },
);

test.each(ALL)("%s: our own context is left out, and a mention of a tag is not", async (_, build, options) => {
  const ours = '<throughline-context project="shop">\nUse pnpm.\n</throughline-context>';
  const transcript = start(build, options)
    .prompt(ours)
    .prompt(`What is <throughline> for?\n${ours}`)
    .reply(`${ours}Memory.`);
  expect(await said(transcript)).toEqual(["prompt: What is <throughline> for?", "reply: Memory."]);
});

test.each(WITH_RESULTS)("%s: commands, edits and reports come without their output", async (_, build, options) => {
  const transcript = start(build, options).prompt("Go").command("make", { failed: true }).command("ls");
  transcript.edit("a.ts", { failed: true }).edit("b.ts").report("Found it.");
  expect(await said(transcript)).toEqual([
    "prompt: Go",
    "failed: make",
    "command: ls",
    "edit: b.ts",
    "report: Found it.",
  ]);
});

test.each(WITH_CALLS)("%s: a command waits for its result, but not for ever", async (_, build, options, shell) => {
  const transcript = start(build, options).prompt("Go");
  const call = transcript.call(shell, { command: "deploy --token hush" });
  const first = await read(transcript);
  expect(first.said).toEqual(["prompt: Go"]);
  expect(first.cursor).not.toContain("hush");
  const second = await read(transcript.result(call), first.cursor);
  expect(second.said).toEqual(["command: deploy --token hush"]);
  transcript.call(shell, { command: "sleep 9" });
  const third = await read(transcript, second.cursor);
  transcript.prompt("Again").reply("Done.");
  expect([...third.said, ...(await said(transcript, third.cursor))]).toEqual([
    "failed: sleep 9",
    "prompt: Again",
    "reply: Done.",
  ]);
});

test.each([
  ["Claude Code", claudeCodeTranscript, 450],
  ["OpenCode", opencodeTranscript, 70],
])("%s: a long conversation comes in excerpts, from each of which reading can go on", async (_, build, count) => {
  const transcript = start(build);
  for (let turn = 0; turn < count; turn++) transcript.prompt(`Turn ${turn}`);
  const { excerpts, events } = await read(transcript);
  expect(events).toHaveLength(count);
  expect(excerpts.length).toBeGreaterThan(1);
  expect((await read(transcript, excerpts[0].cursor)).events).toEqual(events.slice(excerpts[0].events.length));
});

describe("a file of lines", () => {
  test("damaged, unknown and huge lines are passed over, and still move the cursor", async () => {
    const transcript = start(claudeCodeTranscript).prompt("One");
    const first = await read(transcript);
    appendFileSync(
      transcript.file,
      `{"type":"user",\n[1]\n{"type":"novel"}\n{"text":"${"x".repeat(MAX_LINE_BYTES + 99_999)}`,
    );
    const second = await read(transcript, first.cursor);
    expect(second.excerpts).toMatchObject([{ events: [] }]);
    appendFileSync(transcript.file, '"}\n');
    expect(await said(transcript.prompt("Two"), second.cursor)).toEqual(["prompt: Two"]);
  });

  test("what lies before the cursor is not read again", async () => {
    const transcript = start(claudeCodeTranscript).prompt("a".repeat(2000)).prompt("before").reply("b".repeat(2000));
    const { cursor } = await read(transcript);
    // A reader that counted lines, or checked all of them, would now lose its place.
    writeFileSync(transcript.file, readFileSync(transcript.file, "utf8").replace("before", "\n".repeat(6)));
    expect(await said(transcript.prompt("Next"), cursor)).toEqual(["prompt: Next"]);
  });

  test("one that was cut or rewritten starts again", async () => {
    const transcript = start(claudeCodeTranscript).prompt("One").reply("Two");
    const { cursor } = await read(transcript);
    const text = readFileSync(transcript.file, "utf8");
    writeFileSync(transcript.file, text.replace("Two", "Six"));
    expect(await said(transcript, cursor)).toEqual(["prompt: One", "reply: Six"]);
    writeFileSync(transcript.file, text.split("\n")[0]);
    expect(await said(transcript, cursor)).toEqual(["prompt: One"]);
  });
});

test("other files are no transcripts, and a host's empty one holds none", async () => {
  const home = newHome();
  const others = [
    "",
    "# Notes\n",
    '{"role":"user","content":"Hi"}\n',
    '{"messages":[]}',
    '[{"uuid":"1"}]',
    Buffer.from("fffe00d8ffff", "hex"),
  ];
  for (const content of others) {
    writeFileSync(join(home, "other.jsonl"), content);
    expect(await openTranscripts(join(home, "other.jsonl"))).toBeUndefined();
  }
  const database = new DatabaseSync(join(home, "other.db"));
  database.exec("create table session (id)");
  database.close();
  for (const path of ["other.db", "absent", "."]) expect(await openTranscripts(join(home, path))).toBeUndefined();
  const summarised = start(claudeCodeTranscript).append({ type: "summary", summary: "A title", leafUuid: "1" });
  for (const { file } of [start(claudeCodeTranscript), start(cursorTranscript), summarised])
    expect(await openTranscripts(file)).toEqual([]);
});

test("Claude Code: only what the person typed is a prompt", async () => {
  const transcript = start(claudeCodeTranscript).prompt("Warmup").reply("Ready.");
  transcript
    .prompt([
      { type: "text", text: "<ide_selection>secret()</ide_selection>" },
      { type: "text", text: "Explain" },
    ])
    .hookContext("From a hook")
    .thinking("Hmm")
    .prompt("<system-reminder>Be brief.</system-reminder>")
    .prompt("[Request interrupted by user]")
    .prompt("Expanded", { isMeta: true })
    .prompt("From a peer", { origin: { kind: "peer" } })
    .prompt("<command-name>/clear</command-name>\n<command-args></command-args>")
    .prompt("<command-message>init is at work</command-message>\n<command-name>/init</command-name>")
    .prompt("<bash-input>git status</bash-input>")
    .prompt("<bash-stdout>clean</bash-stdout><bash-stderr></bash-stderr>")
    .reply("API Error: 529", { isApiErrorMessage: true })
    .reply("In a subagent", { isSidechain: true })
    .compact()
    .checkout("fix")
    .entry("attachment", { attachment: { type: "queued_command", prompt: "And the docs" } });
  const output =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nKeep it";
  const { said, events } = await read(transcript.command("rm x", { failed: true, output }));
  expect(said).toEqual([
    "prompt: Explain",
    "prompt: /init",
    "command: git status",
    "prompt: And the docs",
    "failed: rm x",
    "prompt: Keep it",
  ]);
  expect([events[0].branch, events[3].branch]).toEqual(["main", "fix"]);
});

test("Codex: an editor's context is left out, and a long command ends when a poll says so", async () => {
  const transcript = start(codexTranscript, { legacy: true });
  transcript.prompt("# Context from my IDE setup:\n\n## Active file: a.ts\n\n## My request for Codex:\nTest it");
  transcript.result(transcript.call("exec_command", { cmd: "make" }), {
    output: "Process running with session ID 7\nOutput:\n",
  });
  const poll = transcript.call("write_stdin", { session_id: 7 });
  const first = await read(transcript);
  expect(first.said).toEqual(["prompt: Test it"]);
  transcript.result(poll, { output: "Process exited with code 2\nOutput:\n" });
  transcript.result(transcript.call("shell", { command: ["bash", "-lc", "ls"] }), {
    output: '{"metadata":{"exit_code":0}}',
  });
  transcript.result(transcript.call("shell", { command: ["apply_patch", "*** Begin Patch\n*** Add File: a.ts\n"] }));
  expect(await said(transcript, first.cursor)).toEqual(["failed: make", "command: ls", "edit: a.ts"]);
});

test("Gemini: a rewind or a new list of messages repeats nothing, and notices are no prompts", async () => {
  const transcript = start(geminiTranscript).prompt("One<hook_context>Ours</hook_context>").reply("Two");
  const messages = transcript.records.filter(({ id }) => id);
  transcript.append({ $set: { messages } }, { $rewindTo: messages.at(-1).id }).prompt("System: Please continue.");
  transcript.prompt(
    "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na\n```",
  );
  transcript.command("cat log", { output: "Output: a\nExit Code: 1\nb\nProcess Group PGID: 9" });
  expect(await said(transcript)).toEqual(["prompt: One", "reply: Two", "command: ls", "command: cat log"]);
  const header = transcript.records[0];
  writeFileSync(transcript.file, "");
  expect(await said(transcript.append(header, { $set: { messages } }))).toEqual(["prompt: One", "reply: Two"]);
});

test("Cursor: a prompt's time is that of its turn, and a copy has the same ids", async () => {
  const time = "Sunday, Aug 2, 2026, 3:51 PM (UTC+5:30)";
  const write = () =>
    start(cursorTranscript)
      .prompt("yes", time)
      .prompt("yes", time)
      .reply("Done.\n\n[REDACTED]")
      .reply("[REDACTED]")
      .command("ls")
      .call("ApplyPatch", "*** Begin Patch\n*** Update File: a.ts\n")
      .edit("b.ts");
  const { said, events } = await read(write());
  expect(said).toEqual(["prompt: yes", "prompt: yes", "reply: Done.", "command: ls", "edit: a.ts", "edit: b.ts"]);
  expect(new Set(events.map(({ at }) => at))).toEqual(new Set(["2026-08-02T10:21:00.000Z"]));
  expect(events[0].id).not.toBe(events[1].id);
  expect((await read(write())).events).toEqual(events);
});

test("OpenCode: the database is read while the host writes to it, and is left as it was", async () => {
  const transcript = start(opencodeTranscript).prompt("One");
  const host = new DatabaseSync(transcript.file);
  host.exec("pragma journal_mode = wal; begin immediate; delete from session_message");
  const before = readFileSync(transcript.file);
  expect(await said(transcript)).toEqual(["prompt: One"]);
  expect((await openTranscripts(transcript.file))[0].bytes).toBeGreaterThan(0);
  expect(await openTranscripts(transcript.file, "ses_other")).toEqual([]);
  expect(readFileSync(transcript.file).equals(before)).toBe(true);
  host.close();
});
