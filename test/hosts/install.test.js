import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import * as json from "../../src/hosts/settings/json-edits.ts";
import { connect, world } from "../support/world.js";

const read = (path) => readFileSync(path, "utf8");
const settingsIn = (path) => (path.endsWith(".toml") ? parseToml : parse)(read(path).replace("\ufeff", ""));

const JSONC = (section) =>
  `\ufeff// Mine\r\n{\r\n\t"${section}": { // servers\r\n\t\t/* first */ "other": {"command":"x", "env": {"K": "hush"}},\r\n\t},\r\n\t"theme":   1\r\n}`;
const TOML = '# Mine\nmodel = "x"\n\n[mcp_servers.other] # first\ncommand = "hush"\n';

test.each([
  ["claude-code", ".claude.json", ".mcp.json", "mcpServers"],
  ["claude-desktop", ".config/Claude/claude_desktop_config.json", undefined, "mcpServers"],
  ["cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"],
  ["vscode", ".config/Code/User/mcp.json", ".vscode/mcp.json", "servers"],
  ["codex", ".codex/config.toml", ".codex/config.toml", "mcp_servers"],
  ["gemini", ".gemini/settings.json", ".gemini/settings.json", "mcpServers"],
  ["antigravity", ".gemini/config/mcp_config.json", ".agents/mcp_config.json", "mcpServers"],
  ["opencode", ".config/opencode/opencode.jsonc", "opencode.json", "mcp"],
])(
  "%s: the entry starts the server, once, and uninstall gives back the same bytes",
  async (host, userFile, projectFile, section) => {
    const machine = world({ ANTHROPIC_API_KEY: "key-0123456789" });
    const before = host === "codex" ? TOML : JSONC(section);
    const path = machine.file(userFile, before);
    const dry = await machine.run(["install", host, "--dry-run"]);
    expect([dry.stdout.includes("main.js"), dry.stdout.includes("hush"), read(path), existsSync(machine.home)]).toEqual(
      [true, false, before, false],
    );

    await machine.run(["install", host, "--toolsets", "projects"]);
    const installed = read(path);
    expect(installed).not.toContain("key-0123456789");
    const { other, throughline } = settingsIn(path)[section];
    expect(other).toBeDefined();
    const [command, ...args] = [throughline.command, throughline.args ?? []].flat();
    const app = await connect({ command, args, cwd: "/", env: { HOME: machine.root, PATH: "", ...throughline.env } });
    expect((await app.call("check_environment")).toolsets).toEqual(["projects"]);
    expect((await machine.run(["install", host, "--toolsets", "projects"])).stdout).toContain("Nothing to change");
    expect(read(path)).toBe(installed);
    await machine.run(["uninstall", host]);
    expect(read(path)).toBe(before);

    const top = machine.repository("api");
    const cwd = machine.folder("api/src");
    expect((await machine.run(["install", host, "--project"], { cwd })).code).toBe(projectFile ? 0 : 1);
    if (!projectFile) return;
    expect(settingsIn(join(top, projectFile))[section].throughline).toBeDefined();
    await machine.run(["uninstall", host, "--project"], { cwd });
    expect(existsSync(join(top, projectFile))).toBe(false);
  },
);

test("a file that cannot be changed safely is left alone, and so is every other", async () => {
  const machine = world();
  for (const [host, name, text] of [
    ["claude-code", ".claude/settings.json", '{"hooks": '],
    ["cursor", ".cursor/mcp.json", '{"mcpServers": []}'],
    ["gemini", ".gemini/settings.json", '{"mcpServers": {}, "mcpServers": {}}'],
    ["vscode", ".config/Code/User/mcp.json", '{"servers": {"throughline": {"url": "https://example.com/mcp"}}}'],
    ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "x" } }'],
  ]) {
    const path = machine.file(name, text);
    expect(await machine.run(["install", host])).toMatchObject({ code: 1, stderr: expect.stringContaining(path) });
    expect(read(path)).toBe(text);
  }
  expect(existsSync(join(machine.root, ".claude.json"))).toBe(false);
});

test("a read-only file and a broken link are left alone", async () => {
  const machine = world();
  chmodSync(machine.file(".cursor/mcp.json", "{}"), 0o444);
  symlinkSync("gone", join(machine.folder(".gemini"), "settings.json"));
  expect((await machine.run(["install", "cursor"])).stderr).toContain("read-only");
  expect((await machine.run(["install", "gemini"])).stderr).toContain("broken link");
});

test.each([
  ["cursor", ".cursor/mcp.json", `${"/".repeat(80)}\n{}`],
  ["cursor", ".cursor/mcp.json", "/* mine */"],
  ["cursor", ".cursor/mcp.json", '{"mcpServers": {"throughline": {/* mine */ "command": "old"}}}'],
  ["codex", ".codex/config.toml", 'big = 9223372036854775807\n[mcp_servers.throughline]\ncommand = "o#d" # mine\n'],
])("%s keeps the comment in %s: %s", async (host, name, text) => {
  const machine = world();
  const path = machine.file(name, text);
  expect((await machine.run(["install", host])).code).toBe(0);
  expect(read(path)).toContain("main.js");
  expect(read(path)).toContain(text.match(/\/{80}|.. mine/)[0].trim());
});

test("a second install keeps what the user added, their link and their settings file", async () => {
  const machine = world();
  const real = machine.file(
    "dotfiles/mcp.json",
    JSON.stringify({ mcpServers: { throughline: { command: "old", env: { MINE: "1" } } } }),
  );
  symlinkSync(real, join(machine.folder(".cursor"), "mcp.json"));
  await machine.run(["install", "cursor"]);
  const dotenv = join(machine.home, ".env");
  expect([read(dotenv).match(/^[^#\n]/m), statSync(dotenv).mode & 0o777]).toEqual([null, 0o600]);
  machine.file(".throughline/.env", "A=1");
  await machine.run(["install", "cursor"]);
  expect(settingsIn(real).mcpServers.throughline.env).toEqual({
    MINE: "1",
    CLAUDE_PROJECT_DIR: expect.stringContaining("workspaceFolder"),
  });
  expect([lstatSync(join(machine.root, ".cursor/mcp.json")).isSymbolicLink(), read(dotenv)]).toEqual([true, "A=1"]);
});

test("Claude Code gets a hook that a shell can run, beside the user's own", async () => {
  const machine = world();
  const env = { THROUGHLINE_HOME: machine.folder("it's $mine") };
  const before = JSON.stringify(
    { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "date" }] }] } },
    null,
    4,
  );
  const path = machine.file(".claude/settings.json", before);
  const cwd = machine.repository("api");
  await machine.run(["call", "append_project_note", '{"kind":"memo","note":"Quokkas."}'], { cwd, env });
  for (const _ of [1, 2]) await machine.run(["install", "claude-code"], { env });
  const groups = settingsIn(path).hooks.SessionStart;
  expect(groups).toHaveLength(2);
  const options = { input: JSON.stringify({ cwd, source: "compact" }), env: machine.env, encoding: "utf8" };
  expect(execFileSync("sh", ["-c", groups[0].hooks[0].command], options)).toContain("Quokkas.");
  await machine.run(["uninstall", "claude-code"]);
  expect(read(path)).toBe(before);
});

test("--windows writes the Windows host's file, to start this server through wsl.exe", async () => {
  const machine = world();
  expect((await machine.run(["install", "cursor", "--windows"])).stderr).toContain("only under WSL");
  // Stand-ins for the two programs that WSL supplies.
  const program = (name, code) => chmodSync(machine.file(`bin/${name}`, `#!${process.execPath}\n${code}`), 0o755);
  program("cmd.exe", String.raw`process.stdout.write("C:\\Users\\Zoë\r\n", "utf16le")`);
  program("wslpath", String.raw`console.log(process.env.HOME + process.argv[3].slice(2).replaceAll("\\", "/"))`);
  const env = {
    USERPROFILE: "",
    APPDATA: "",
    WSL_DISTRO_NAME: "Debian",
    PATH: machine.folder("bin") + delimiter + process.env.PATH,
  };
  await machine.run(["install", "cursor", "--windows"], { env });
  const { command, args } = settingsIn(join(machine.root, "Users/Zoë/.cursor/mcp.json")).mcpServers.throughline;
  expect([command, ...args.slice(0, 3)]).toEqual(["wsl.exe", "-d", "Debian", "-e"]);
  const app = await connect({ command: args[3], args: args.slice(4), env: machine.env });
  expect((await app.call("check_environment")).home).toBe(machine.home);
});

test("adding a member changes nothing else, and removing any member leaves JSON with its comments", () => {
  const gap = fc.constantFrom("", " ", "\n  ", " /* a, b */ ", ' // "c", d\n');
  const member = fc.tuple(gap, gap, fc.constantFrom("1", '"x"', "{}", "[1]"));
  fc.assert(
    fc.property(
      fc.array(member, { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      fc.nat(),
      (members, isTrailing, pick) => {
        const text = `{"s":{${members.map(([before, after, value], index) => `${before}"k${index}":${value}${after}`).join()}${isTrailing ? "," : ""}}}`;
        const added = json.set(text, ["s", "ours"], { a: [1] });
        expect(json.read(added).s).toEqual({ ...json.read(text).s, ours: { a: [1] } });
        expect(json.remove(added, ["s", "ours"])).toBe(text);
        const key = `k${pick % members.length}`;
        const { [key]: _, ...rest } = json.read(text).s;
        const removed = json.remove(text, ["s", key]);
        expect([json.read(removed).s ?? {}, removed.match(/\/[*/]/g)]).toEqual([rest, text.match(/\/[*/]/g)]);
      },
    ),
    { numRuns: 500 },
  );
});
