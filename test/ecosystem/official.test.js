// The protocol's own tools. They need a current Node.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { npm } from "../support/npm.js";
import { startServer } from "../support/server.js";
import { ROOT, world } from "../support/world.js";

const tools = world().folder("tools");
const packages = [
  "@modelcontextprotocol/conformance@0.1.16",
  "@modelcontextprotocol/inspector@2",
  "@anthropic-ai/mcpb@2",
];
npm(tools, "install", "--prefix", tools, "--no-audit", "--no-fund", ...packages);

async function run({ env }, command, ...args) {
  const PATH = join(tools, "node_modules", ".bin") + delimiter + env.PATH;
  return (await promisify(execFile)(command, args, { cwd: ROOT, env: { ...env, PATH } })).stdout;
}

// The other scenarios need a session, or tools, prompts and resources that only the suite's example server has.
test.each(["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"])(
  "conformance: %s",
  async (scenario) => {
    const machine = world();
    const { url } = await startServer(machine, { args: ["--no-auth"] });
    expect(await run(machine, "conformance", "server", "--url", `${url}/mcp`, "--scenario", scenario)).toMatch(
      /Passed: [1-9].*\b0 failed/,
    );
  },
);

test("the README's Inspector command lists the tools", async () => {
  const [, args] = readFileSync(join(ROOT, "README.md"), "utf8").match(
    /^npx @modelcontextprotocol\/inspector ([^#\n]+)/m,
  );
  expect(await run(world(), "mcp-inspector", ...args.trim().split(" "))).toContain("get_project_context");
});

test("the bundle's manifest is valid", async () => {
  const machine = world();
  const [bundle, folder] = [join(machine.root, "throughline.mcpb"), machine.folder("unpacked")];
  await run(machine, process.execPath, "scripts/bundle.mjs", bundle);
  await run(machine, "mcpb", "unpack", bundle, folder);
  expect(await run(machine, "mcpb", "validate", join(folder, "manifest.json"))).toContain("passes");
});
