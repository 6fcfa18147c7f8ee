// The real Claude Code and Codex, each with a bare environment, a made-up key and a stand-in model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stringify } from "smol-toml";
import { expect } from "vitest";
import { finish } from "../support/launch.js";
import { jsonLines } from "../support/world.js";
import { startModel } from "./model.js";

if (!process.env.AGENTS_FOLDER) throw new Error("Run these with npm run test:agents, which installs the hosts.");
const PACKAGES = join(process.env.AGENTS_FOLDER, "node_modules");
const CLAUDE = join(PACKAGES, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);
const CODEX = join(PACKAGES, "@openai/codex/bin/codex.js");
const TIMEOUT_MS = 120_000;

const start = (machine, cwd, command, args, env) =>
  spawn(command, args, { cwd, timeout: TIMEOUT_MS, env: { HOME: machine.root, PATH: process.env.PATH, ...env } });

/** Runs one conversation to its end, and answers with the requests that the model got. */
async function converse(replies, startHost) {
  const model = await startModel(replies);
  try {
    const { code, stdout, stderr } = await finish(startHost(model.url));
    expect(code, stdout + stderr).toBe(0);
    expect(stderr).not.toMatch(/hook.*failed/i);
    return model.requests;
  } finally {
    model.close();
  }
}

export const claudeCode = (machine, cwd, prompt, replies = [{ text: "Done." }], args = []) =>
  converse(replies, (url) =>
    start(machine, cwd, CLAUDE, ["-p", prompt, ...args], {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "made-up",
      // It is on by default only with Anthropic's own address.
      ENABLE_TOOL_SEARCH: "true",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
  );

function startCodex(machine, cwd, url, args) {
  const settings = [
    'model_provider="local"',
    `model_providers.local={name="local",base_url="${url}/v1",env_key="LOCAL_KEY",wire_api="responses"}`,
    "check_for_update_on_startup=false",
    ...["analytics.enabled", "feedback.enabled", "features.apps", "features.plugins", "features.remote_plugin"].map(
      (name) => `${name}=false`,
    ),
  ].flatMap((setting) => ["-c", setting]);
  return start(machine, cwd, process.execPath, [CODEX, ...settings, ...args], { LOCAL_KEY: "made-up" });
}

export const codex = (machine, cwd, prompt, replies = [{ text: "Done." }], args = []) =>
  converse(replies, (url) => startCodex(machine, cwd, url, ["exec", ...args, prompt]));

/** The hooks as Codex itself reads them. */
export async function listCodexHooks(machine, cwd) {
  const model = await startModel([]);
  const server = startCodex(machine, cwd, model.url, ["app-server"]);
  const exited = once(server, "exit");
  server.stdin.write(
    jsonLines([
      { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
      { method: "initialized" },
      { id: 2, method: "hooks/list", params: { cwds: [cwd] } },
    ]),
  );
  try {
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === 2) return result.data[0];
    }
    throw new Error("Codex did not list its hooks.");
  } finally {
    server.stdin.end();
    await exited;
    model.close();
  }
}

/** Records what a user's yes under /hooks would. */
export async function trustCodexHooks(machine, cwd) {
  const { hooks } = await listCodexHooks(machine, cwd);
  const state = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  appendFileSync(join(machine.root, ".codex/config.toml"), `\n${stringify({ hooks: { state } })}`);
}
