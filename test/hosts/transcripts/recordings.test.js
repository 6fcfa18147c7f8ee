import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openTranscripts } from "../../../src/hosts/transcripts/index.ts";
import { writeOpencodeRows } from "../../support/transcripts.js";
import { describeEvent, newHome, read, readTranscript } from "./reading.js";

const recording = (name) => ({ file: fileURLToPath(new URL(`recordings/${name}`, import.meta.url)) });
const notIn = (earlier, { events }) => events.filter(({ id }) => !earlier.events.some((event) => event.id === id));

const START = ["reply: I will run the tests first.", "failed: ls missing-folder", "command: echo fine"];
const ASKED = ["prompt: Add a price list", ...START];
const DONE = "reply: The price list is in prices.txt.";
const [REPORT, ANSWERED] = ["report: There is one price.", "reply: The subagent has answered."];
const DELEGATED = ["prompt: Ask a subagent", "command: sleep 2", REPORT, ANSWERED];
const RESUMED = ["prompt: Carry on", "reply: Carrying on."];
const FORKED = ["prompt: Try another way", "reply: Here is another way."];
const ATTACHED = ["prompt: Carry on with @AGENTS.md", "reply: Carrying on."];
const EDIT = "edit: /home/user/shop/prices.txt";
// Nothing polled the command that outlasted its call, so this version never recorded how it ended.
const LEGACY = [
  ...ASKED,
  "edit: prices.txt",
  "command: sleep 3",
  DONE,
  "command: sleep 2; exit 3",
  ...DELEGATED,
  ...RESUMED,
];

const EXPECTED = {
  "claude-code-2.1.358.jsonl": [
    ...ASKED,
    EDIT,
    DONE,
    "prompt: Ask a subagent",
    ANSWERED,
    REPORT,
    "reply: Noted.",
    ...RESUMED,
    "prompt: /check the totals",
    "reply: Noted.",
  ],
  "codex-0.177.3.jsonl": [
    ...ASKED,
    EDIT,
    "failed: sleep 2; exit 3",
    "command: sleep 3",
    DONE,
    ...DELEGATED,
    ...RESUMED,
  ],
  "codex-0.130.0.jsonl": LEGACY,
  "codex-0.130.0.jsonl.zst": LEGACY,
  "gemini-0.72.0.jsonl": [
    ...ASKED,
    "edit: prices.txt",
    DONE,
    "prompt: Ask a subagent",
    REPORT,
    ANSWERED,
    ...ATTACHED,
    ...FORKED,
    "prompt: Carry on again",
    "reply: Noted.",
  ],
  "gemini-0.20.0.json": [...ASKED, "edit: prices.txt", DONE, "prompt: Ask a subagent", ANSWERED, ...ATTACHED],
};
const APPENDED = Object.keys(EXPECTED).filter((name) => name.endsWith(".jsonl"));

test.each(Object.entries(EXPECTED))("%s gives what happened, once", async (name, expected) => {
  const [transcript] = await openTranscripts(recording(name).file);
  const { said, events, cursor } = await readTranscript(transcript);
  expect(transcript.host).toBe(name.replace(/-\d.*/, ""));
  expect(said).toEqual(expected);
  expect(new Set(events.map(({ id }) => id)).size).toBe(expected.length);
  for (const { at } of events) expect(at).toMatch(/^2026-.*Z$/);
  expect((await read(recording(name), cursor)).excerpts).toEqual([]);
});

test.each(APPENDED)("%s gives the same events wherever its writer was when it was read", async (name) => {
  const bytes = readFileSync(recording(name).file);
  const { events } = await read(recording(name));
  const file = join(newHome(), name);
  const lineEnds = [...bytes.keys()].filter((index) => bytes[index] === 0x0a);
  const readInSteps = async (ends) => {
    const found = [];
    let cursor;
    for (const end of [...ends.toSorted((a, b) => a - b), bytes.length]) {
      writeFileSync(file, bytes.subarray(0, end));
      const step = await read({ file }, cursor);
      found.push(...step.events);
      cursor = step.cursor;
      expect(cursor ?? "").not.toMatch(/price|missing-folder|echo |sleep /);
    }
    expect(found).toEqual(events);
  };
  await readInSteps(lineEnds);
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(bytes.length)), readInSteps), { seed: 1, numRuns: 15 });
});

test.each([...APPENDED, "gemini-0.20.0.json"])("%s reads the same as an editor may save it", async (name) => {
  const text = `\ufeff${readFileSync(recording(name).file, "utf8").trim().replaceAll("\n", "\r\n\r\n")}`;
  for (const encoding of ["utf8", "utf16le"]) {
    const file = join(newHome(), "copy.txt");
    writeFileSync(file, text, encoding);
    expect((await read({ file })).said).toEqual(EXPECTED[name]);
  }
});

test.each(["claude-code-2.1.358", "codex-0.177.3", "codex-0.130.0"])(
  "a fork in %s adds only its own turn",
  async (name) => {
    const [source, fork] = [await read(recording(`${name}.jsonl`)), await read(recording(`${name}-fork.jsonl`))];
    expect(notIn(source, fork).map(describeEvent)).toEqual(FORKED);
    expect(fork.excerpts[0].conversation).not.toBe(source.excerpts[0].conversation);
    expect(fork.excerpts[0].folder).toBe("/home/user/shop");
    expect(fork.events.at(-1)).toMatchObject({ branch: "main", model: expect.any(String) });
  },
);

test.each(["claude-code-2.1.358", "codex-0.177.3", "codex-0.130.0", "gemini-0.72.0"])(
  "a subagent's own file in %s holds no conversation",
  async (name) => {
    expect(await openTranscripts(recording(`${name}-subagent.jsonl`).file)).toEqual([]);
  },
);

test("a compressed file that was cut short gives no error", async () => {
  const file = join(newHome(), "rollout-cut.jsonl.zst");
  writeFileSync(file, readFileSync(recording("codex-0.130.0.jsonl.zst").file).subarray(0, 500));
  expect(await openTranscripts(file)).toEqual([]);
});

function restore(file, name, version) {
  const rows = readFileSync(recording(name).file, "utf8").trim().split("\n");
  const tables = {};
  for (const [table, row] of rows.flatMap((line) => Object.entries(JSON.parse(line))))
    tables[table] = [...(tables[table] ?? []), row];
  writeOpencodeRows(file, version, tables);
  return openTranscripts(file);
}

test.each([
  ["opencode-1.19.5.jsonl", 1],
  ["opencode-2.2.5.jsonl", 2],
])("%s gives a conversation and its fork, and not the subagent's", async (name, version) => {
  const transcripts = await restore(join(newHome(), "opencode.db"), name, version);
  expect(transcripts).toHaveLength(2);
  const [source, fork] = await Promise.all(transcripts.map((transcript) => readTranscript(transcript)));
  // `opencode run` puts quotes round its argument.
  expect(source.said).toEqual([
    'prompt: "Add a price list"',
    ...START,
    "edit: prices.txt",
    DONE,
    'prompt: "Ask a subagent"',
    REPORT,
    ANSWERED,
  ]);
  expect(notIn(source, fork).map(describeEvent)).toEqual(['prompt: "Try another way"', FORKED[1]]);
});

test("an upgrade of OpenCode doubles nothing", async () => {
  const file = join(newHome(), "opencode.db");
  const [old] = await restore(file, "opencode-1.19.5.jsonl", 1);
  const before = await readTranscript(old);
  const upgraded = await restore(file, "opencode-2.2.5-upgraded.jsonl", 2);
  expect(upgraded).toHaveLength(3);
  const after = await readTranscript(
    upgraded.find(({ name }) => name === old.name),
    before.cursor,
  );
  expect(after.events).toEqual(before.events);
});
