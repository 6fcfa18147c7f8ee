// A home folder on which either build can run, as on a machine that is upgraded.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished, vi } from "vitest";
import { buildRelease } from "../../scripts/release.mjs";
import { MAIN } from "../../scripts/run.mjs";

export const RELEASE = buildRelease();
export const CURRENT = MAIN;

async function connect(transport, calls) {
  const client = new Client({ name: "compatibility", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return {
    client,
    async call(tool, input = {}) {
      const { isError, content, structuredContent } = await client.callTool({ name: tool, arguments: input });
      if (isError) throw new Error(`${tool} ${JSON.stringify(input)}: ${content[0].text}`);
      calls.push({ tool, result: structuredContent });
      return structuredContent;
    },
  };
}

/** `build` is the `main.js` that runs. `calls` keeps every result. */
export function createMachine(build, settings = {}, root = mkdtempSync(join(homedir(), "machine-"))) {
  const env = { ...process.env, HOME: root, USERPROFILE: root, ...settings };
  const calls = [];
  return {
    root,
    calls,
    switchTo: (other) => createMachine(other, settings, root),
    file(name, content) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
      return join(root, name);
    },
    /** What a command prints. It throws if the command fails. */
    run: async (...args) => (await promisify(execFile)(process.execPath, [build, ...args], { cwd: root, env })).stdout,
    serve: (more) =>
      connect(
        new StdioClientTransport({ command: process.execPath, args: [build], cwd: root, env: { ...env, ...more } }),
        calls,
      ),
    async serveHttp(token) {
      const server = spawn(process.execPath, [build, "serve", "--port", "0"], {
        cwd: root,
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      onTestFinished(() => server.kill() && once(server, "exit"));
      let printed = "";
      server.stdout.on("data", (chunk) => {
        printed += chunk;
      });
      const [url] = await vi.waitUntil(() => printed.match(/http:\/\/127[\d.:]+/), { timeout: 60_000 });
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      return connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }), calls);
    },
  };
}
