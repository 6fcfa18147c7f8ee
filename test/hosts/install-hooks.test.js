import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { finish } from "../support/launch.js";
import { inRepository, world } from "../support/world.js";

const FILES = {
  "claude-code": ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  cursor: ".cursor/hooks.json",
  vscode: ".copilot/hooks/throughline.json",
};
const read = (machine, name) => readFileSync(join(machine.root, name), "utf8");
const settingsOf = (machine, host) => JSON.parse(read(machine, FILES[host]));
const entriesOf = (machine, host, event) =>
  (settingsOf(machine, host).hooks[event] ?? []).flatMap((item) => item.hooks ?? item);
const eventsThatRun = (machine, host, hook) =>
  Object.keys(settingsOf(machine, host).hooks)
    .filter((event) => entriesOf(machine, host, event).some(({ command }) => command.endsWith(`hook ${hook}`)))
    .sort();
const listFiles = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (item) => item.isFile() && !item.parentPath.includes(".throughline"),
  );
const hostsIn = async (machine, options) =>
  Object.fromEntries(
    JSON.parse((await machine.run(["doctor", "--json"], options)).stdout).hosts.map((host) => [host.name, host]),
  );

/** Runs a command as a host would: through a shell, and not in the project's folder. */
async function fire(machine, { command }, input) {
  const result = await finish(
    spawn("sh", ["-c", command], { cwd: machine.root, env: machine.env }),
    JSON.stringify(input),
  );
  expect(result).toMatchObject({ code: 0, stderr: "" });
  return result.stdout;
}

async function withNote() {
  const { machine, cwd, app } = await inRepository();
  await app.save("decision", "Use quokkas.");
  return { machine, cwd };
}

const plain = (output) => (output.startsWith("{") ? "" : output);
const nested = (output) => {
  const { hookEventName, additionalContext } = JSON.parse(output).hookSpecificOutput;
  return hookEventName === "SessionStart" ? additionalContext : "";
};
const flat = (output) => JSON.parse(output).additional_context;
const cursorInput = (cwd) => ({
  hook_event_name: "sessionStart",
  cursor_version: "3.1",
  conversation_id: "c",
  workspace_roots: [cwd],
});

test.each([
  ["claude-code", "SessionStart", (cwd) => ({ cwd }), plain, ["PreCompact", "SessionEnd", "Stop"]],
  ["codex", "SessionStart", (cwd) => ({ cwd }), plain, ["PreCompact", "SessionEnd", "Stop"]],
  [
    "gemini",
    "SessionStart",
    (cwd) => ({ cwd, hook_event_name: "SessionStart", timestamp: "2026-01-01T00:00:00Z" }),
    nested,
    ["AfterAgent", "PreCompress", "SessionEnd"],
  ],
  ["cursor", "sessionStart", cursorInput, flat, ["preCompact", "sessionEnd", "stop"]],
  ["vscode", "SessionStart", (cwd) => ({ cwd, hookEventName: "SessionStart" }), nested, []],
])("%s gets the context in its own format, and doctor sees it", async (host, event, input, unwrap, captureEvents) => {
  const { machine, cwd } = await withNote();
  await machine.run(["install", host]);
  expect(eventsThatRun(machine, host, "capture")).toEqual(captureEvents);
  const status = async () => (await hostsIn(machine))[host];
  expect(await status()).toMatchObject({ found: true, server: true });
  expect((await status()).hooks[0]).toEqual({ name: "session-start", installed: true, last_run: null });

  const [entry] = entriesOf(machine, host, event);
  expect(entry.timeout).toBe(host === "gemini" ? 10_000 : 10);
  expect(unwrap(await fire(machine, entry, input(cwd)))).toContain("Use quokkas.");
  expect(await fire(machine, entry, input(machine.folder("loose")))).toBe("");
  expect(Date.parse((await status()).hooks[0].last_run)).not.toBeNaN();
  expect((await machine.run(["doctor"])).stdout).toContain("hook session-start: installed, last ran 20");

  await machine.run(["uninstall", host]);
  expect(existsSync(join(machine.root, FILES[host]))).toBe(false);
  // With no host named, the input tells.
  expect(
    unwrap((await machine.run(["hook", "session-start"], { input: JSON.stringify(input(cwd)) })).stdout),
  ).toContain("Use quokkas.");
});

test("Cursor, which also runs Claude Code's hooks, gets the context once however they are installed", async () => {
  const { machine, cwd } = await withNote();
  await machine.run(["install", "claude-code"]);
  const [claudes] = entriesOf(machine, "claude-code", "SessionStart");
  expect(flat(await fire(machine, claudes, cursorInput(cwd)))).toContain("Use quokkas.");
  for (const scope of [[], ["--project"]]) {
    await machine.run(["install", "cursor", ...scope], { cwd });
    expect(await fire(machine, claudes, cursorInput(cwd))).toBe("");
    expect(await fire(machine, claudes, { cwd })).toContain("Use quokkas.");
    await machine.run(["uninstall", "cursor", ...scope], { cwd });
  }
});

test.each(["claude-code", "codex", "gemini", "cursor"])("%s keeps other programs' hooks, to the byte", async (host) => {
  const machine = world();
  const others = ["node /opt/other/dist/main.js hook capture", "other hook session-start"].map((command) => ({
    command,
  }));
  const hooks = host === "cursor" ? { stop: others } : { SessionEnd: [{ matcher: "other", hooks: others }] };
  const before = JSON.stringify({ version: 1, hooks }, null, "\t").replaceAll("\n", "\r\n");
  machine.file(FILES[host], before);
  await machine.run(["install", host]);
  expect(entriesOf(machine, host, Object.keys(hooks)[0])).toHaveLength(3);
  await machine.run(["uninstall", host]);
  expect(read(machine, FILES[host])).toBe(before);
});

test("Codex is told to trust its hooks, and the one at the end keeps to its limit", async () => {
  const machine = world();
  expect((await machine.run(["install", "codex"])).stdout).toMatch(/trust.*\/hooks/);
  expect(entriesOf(machine, "codex", "SessionEnd")[0].timeout).toBe(3);
  expect((await machine.run(["doctor"])).stdout).toMatch(/never ran.*trust/s);
});

test("an earlier install is upgraded in place", async () => {
  const machine = world();
  const old = { type: "command", command: "/old/node '/old place/dist/main.js' hook session-start", timeout: 20 };
  machine.file(
    FILES["claude-code"],
    JSON.stringify({ hooks: { SessionStart: [{ hooks: [old] }, { matcher: "clear", hooks: [old] }] } }),
  );
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the host expands it
  const env = { CLAUDE_PROJECT_DIR: "${workspaceFolder}" };
  machine.file(".config/Code/User/mcp.json", JSON.stringify({ servers: { throughline: { command: "old", env } } }));
  await machine.run(["install"]);
  expect(settingsOf(machine, "claude-code").hooks.SessionStart).toEqual([
    { hooks: [{ ...old, command: expect.stringMatching(/--agent claude-code hook session-start$/) }] },
  ]);
  expect(eventsThatRun(machine, "claude-code", "capture")).toHaveLength(3);
  // VS Code would not start the server in a window with no folder.
  expect(read(machine, ".config/Code/User/mcp.json")).not.toContain("workspaceFolder");
});

test("--no-capture is remembered until --capture", async () => {
  const machine = world();
  const captures = (host) => eventsThatRun(machine, host, "capture").length > 0;
  await machine.run(["install", "codex", "--no-capture", "--dry-run"]);
  expect((await machine.run(["install", "codex"])).stdout).toMatch(/captures what you type.*on this machine/);
  expect((await machine.run(["install", "codex", "--no-capture"])).stdout).toContain("No conversation is captured");
  await machine.run(["install", "gemini"]);
  expect([captures("codex"), captures("gemini"), eventsThatRun(machine, "codex", "session-start")]).toEqual([
    false,
    false,
    ["SessionStart"],
  ]);
  expect(settingsOf(machine, "codex").hooks.Stop).toBeUndefined();
  await machine.run(["install", "gemini", "--capture"]);
  await machine.run(["install", "codex"]);
  expect([captures("codex"), captures("gemini")]).toEqual([true, true]);
});

test("Claude Code may call the harmless tools, and the user's own rules outlast uninstall", async () => {
  const machine = world();
  const rule = (tool) => `mcp__throughline__${tool}`;
  const permissions = { allow: ["Bash(ls)", rule("search_memory")], ask: [rule("update_project_summary")] };
  const before = JSON.stringify({ permissions }, null, 2);
  machine.file(FILES["claude-code"], before);
  expect((await machine.run(["install", "claude-code"])).stdout).toMatch(/without asking.*append_project_note/);
  await machine.run(["install", "claude-code"]);
  const added = [
    "create_project_context",
    "list_project_contexts",
    "get_project_context",
    "append_project_note",
    "list_project_notes",
    "settle_notes",
    "next_task",
    "update_task",
  ];
  expect(settingsOf(machine, "claude-code").permissions.allow.sort()).toEqual(
    [...permissions.allow, ...added.map(rule)].sort(),
  );
  for (const _ of [1, 2]) await machine.run(["uninstall", "claude-code"]);
  expect(read(machine, FILES["claude-code"])).toBe(before);
});

test("with no host named, it sets up those that it finds, past one with a broken file", async () => {
  const machine = world();
  expect(await machine.run(["install"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No host was found"),
  });
  for (const name of [".codex", ".gemini/config", ".config/opencode"]) machine.folder(name);
  const broken = machine.file(".cursor/hooks.json", "{");
  expect(await machine.run(["install"])).toMatchObject({ code: 1, stderr: expect.stringContaining(broken) });
  const hosts = await hostsIn(machine);
  expect(Object.keys(hosts).filter((name) => hosts[name].server)).toEqual(["codex", "antigravity", "opencode"]);
  expect(hosts.cursor.error).toContain(broken);
  await machine.run(["uninstall"]);
  expect(listFiles(machine.root).map(({ name }) => name)).toEqual(["hooks.json"]);
});

test("GEMINI_CLI_HOME takes the place of the home folder", async () => {
  const machine = world();
  await machine.run(["install", "gemini"], { env: { GEMINI_CLI_HOME: machine.folder("elsewhere") } });
  expect(Object.keys(JSON.parse(read(machine, "elsewhere/.gemini/settings.json"))).sort()).toEqual([
    "hooks",
    "mcpServers",
  ]);
});

test("a packaged Claude Desktop gets the file that Windows shows it", async () => {
  const machine = world();
  const env = { WSL_DISTRO_NAME: "Debian", APPDATA: machine.folder("AppData/Roaming") };
  const install = async () =>
    (await machine.run(["install", "claude-desktop", "--windows", "--dry-run"], { env })).stdout;
  const packaged = machine.folder("AppData/Local/Packages/Claude_abc123");
  expect(await install()).toContain(join(packaged, "LocalCache/Roaming/Claude/claude_desktop_config.json"));
  const shared = machine.file("AppData/Roaming/Claude/claude_desktop_config.json", "{}");
  expect(await install()).toContain(shared);
  const copy = machine.file(
    "AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude/claude_desktop_config.json",
    "{}",
  );
  expect(await install()).toContain(copy);
});

test("OpenCode's plugin runs the hooks in either version", async () => {
  const { machine, cwd } = await withNote();
  await machine.run(["install", "opencode"]);
  const copy = machine.file("plugin.mjs", read(machine, ".config/opencode/plugins/throughline.js"));
  const app = await machine.serve({ cwd });
  await app.save("task", "Fragile.", { files: ["a.ts"] });
  const script = `
    import plugin from ${JSON.stringify(pathToFileURL(copy))};
    const [directory, hooks, prompt] = [${JSON.stringify(cwd)}, {}, "Never deploy on Fridays."];
    const get = (id) => ({ parentID: id.endsWith("child") ? "parent" : undefined });

    const server = await plugin.server({ directory, client: { session: { get: ({ path }) => ({ data: get(path.id) }) } } });
    const one = { system: [], parts: [{ id: "prt_1", type: "text", text: prompt }], output: "Read." };
    await server["chat.message"]({ sessionID: "a" }, { message: { id: "msg_1" }, parts: one.parts });
    for (const sessionID of ["a", "a child"]) await server["experimental.chat.system.transform"]({ sessionID }, one);
    await server["tool.execute.after"]({ sessionID: "a child", tool: "read", args: { filePath: "a.ts" } }, one);

    const hook = (name, run) => { hooks[name] = run; };
    await plugin.setup({ location: { directory }, session: { hook, get: ({ sessionID }) => get(sessionID) }, tool: { hook } });
    const typed = { sessionID: "b", prompt: { text: prompt } };
    await hooks.prompt(typed);
    const two = { system: [], messages: [{ content: [{ type: "text", text: typed.prompt.text }], metadata: typed.metadata }] };
    await hooks.context({ sessionID: "b", ...two });
    await hooks.context({ sessionID: "b child", system: two.system, messages: [] });
    const read = { sessionID: "b child", tool: "read", input: { path: "a.ts" }, status: "completed", result: { content: "Read." } };
    await hooks["execute.after"](read);
    await hooks["experimental.idle"]({ sessionID: "b" });
    console.log(JSON.stringify([one, { system: two.system, parts: two.messages[0].content, output: read.result.content }]));`;
  const { stdout } = await finish(spawn(process.execPath, ["--input-type=module"], { env: machine.env }), script);
  const system = [/^Throughline holds.*Use quokkas/s, /^<throughline-recall>.*Use quokkas/s].map((pattern) =>
    expect.stringMatching(pattern),
  );
  const [typed, reminder] = [{ text: "Never deploy on Fridays." }, { text: expect.stringMatching(/^If the user/) }];
  const output = expect.stringMatching(/^Read.\n\n<throughline-recall>.*Fragile/s);
  expect(JSON.parse(stdout)).toMatchObject([
    { system, parts: [typed, { ...reminder, synthetic: true }], output },
    { system: system.map((text) => ({ type: "text", text })), parts: [typed, reminder], output },
  ]);
  expect((await hostsIn(machine)).opencode.hooks).toContainEqual({
    name: "capture",
    installed: true,
    last_run: expect.any(String),
  });

  const mine = machine.file(".config/opencode/plugins/throughline.js", "// Mine");
  expect((await machine.run(["install", "opencode"])).stderr).toContain(mine);
  await machine.run(["uninstall", "opencode"]);
  expect(readFileSync(mine, "utf8")).toBe("// Mine");
});
