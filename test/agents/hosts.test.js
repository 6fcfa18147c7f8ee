import { expect, test } from "vitest";
import { inRepository, texts } from "../support/world.js";
import { claudeCode, codex, listCodexHooks, trustCodexHooks } from "./hosts.js";

const count = (request, text) => JSON.stringify(request).split(text).length - 1;

async function install(...hosts) {
  const { machine, cwd, app } = await inRepository();
  for (const host of hosts) expect(await machine.runProcess(["install", host])).toMatchObject({ code: 0 });
  return { machine, cwd, app };
}

async function hooksThatRan(machine, host) {
  const { hosts } = JSON.parse((await machine.run(["doctor", "--json"])).stdout);
  return hosts.find(({ name }) => name === host).hooks.flatMap(({ name, last_run }) => (last_run ? name : []));
}

test("Claude Code starts with the context and three tools, and saves a note without asking", async () => {
  const { machine, cwd, app } = await install("claude-code");
  await app.save("decision", "Use quokkas.");
  const [first] = await claudeCode(machine, cwd, "Hello.", [
    { tool: "mcp__throughline__append_project_note", input: { kind: "memo", note: "Wombats dig." } },
    { text: "Saved." },
  ]);
  expect(count(first, "Use quokkas.")).toBe(1);
  const loaded = first.tools.filter((tool) => tool.name.startsWith("mcp__") && !tool.defer_loading);
  expect(loaded.map(({ name }) => name.replace("mcp__throughline__", "")).sort()).toEqual([
    "append_project_note",
    "get_project_context",
    "search_memory",
  ]);
  expect(texts(await app.notes({ kind: "memo" }))).toEqual(["Wombats dig."]);
  expect(await hooksThatRan(machine, "claude-code")).toEqual(expect.arrayContaining(["session-start", "capture"]));
});

test("Codex starts with the context once its hooks are trusted, and saves a note", async () => {
  const { machine, cwd, app } = await install("codex");
  await app.save("decision", "Use quokkas.");
  expect(count((await codex(machine, cwd, "Hello."))[0], "Use quokkas.")).toBe(0);
  expect(await hooksThatRan(machine, "codex")).toEqual([]);

  await trustCodexHooks(machine, cwd);
  const requests = await codex(machine, cwd, "Hello.", [
    { namespace: "mcp__throughline", tool: "append_project_note", input: { kind: "memo", note: "Wombats dig." } },
    { text: "Saved." },
  ]);
  expect(count(requests[0], "Use quokkas.")).toBe(1);
  // Codex does not hold its first request back for a server that is still starting.
  expect(JSON.stringify(requests)).toContain(app.client.getInstructions().split("\n")[0]);
  expect(texts(await app.notes({ kind: "memo" }))).toEqual(["Wombats dig."]);
  expect(await hooksThatRan(machine, "codex")).toEqual(expect.arrayContaining(["session-start", "capture"]));
});

test("Codex goes on trusting the user's own hook", async () => {
  const { machine, cwd } = await install();
  machine.file(
    ".codex/hooks.json",
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } }),
  );
  await trustCodexHooks(machine, cwd);
  await machine.runProcess(["install", "codex"]);
  const { hooks, warnings, errors } = await listCodexHooks(machine, cwd);
  expect([warnings, errors]).toEqual([[], []]);
  expect(hooks.filter(({ trustStatus }) => trustStatus === "trusted").map(({ command }) => command)).toEqual(["true"]);
});

test("what is said in one host is in the first request of the other, both ways", async () => {
  const { machine, cwd } = await install("claude-code", "codex");
  await trustCodexHooks(machine, cwd);
  await claudeCode(machine, cwd, "Why does the quokka parser drop rows?", [{ text: "It miscounts the header." }]);
  const [inCodex] = await codex(machine, cwd, "Rename the wombat table.", [{ text: "It is now called burrows." }]);
  expect(
    ["Why does the quokka parser drop rows?", "It miscounts the header."].map((text) => count(inCodex, text)),
  ).toEqual([1, 1]);
  const [inClaude] = await claudeCode(machine, cwd, "Where were we?");
  expect(["Rename the wombat table.", "It is now called burrows."].map((text) => count(inClaude, text))).toEqual([
    1, 1,
  ]);
  // Codex was given this at its start, which must not be captured as if it had been said there.
  expect(count(inClaude, "It miscounts the header.")).toBe(1);
});

test("after a compaction, Claude Code is told again what was asked, and no turn is doubled", async () => {
  const { machine, cwd, app } = await install("claude-code");
  await claudeCode(machine, cwd, "Keep the quokka column.", [{ text: "Kept." }]);
  await claudeCode(machine, cwd, "/compact", [{ text: "<summary>Some work.</summary>" }], ["--continue"]);
  const [first] = await claudeCode(machine, cwd, "Go on.", undefined, ["--continue"]);
  expect(count(first, "Some work.")).toBe(1);
  expect(count(first, "Keep the quokka column.")).toBeGreaterThan(0);
  expect(texts(await app.search("quokka")).filter((text) => text === "Keep the quokka column.")).toHaveLength(1);
});
