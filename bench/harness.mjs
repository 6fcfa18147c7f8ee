import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { MAIN } from "../scripts/run.mjs";

export async function elapsedMs(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median and the 95th percentile of calls made one after another. */
export async function percentiles(work, samples = 300) {
  const warmUp = Math.ceil(samples / 10);
  const times = [];
  for (let index = 0; index < warmUp + samples; index++) times.push(await elapsedMs(work));
  const sorted = times.slice(warmUp).sort((a, b) => a - b);
  return [0.5, 0.95].map((share) => sorted[Math.floor(samples * share)]);
}

export async function latency(work, samples) {
  return `${(await percentiles(work, samples)).map((ms) => ms.toFixed(1)).join(" / ")} ms`;
}

export function printTable(head, rows) {
  console.log(`\n${[head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

export const residentOf = (pid) =>
  `${Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`])) / 1024)} MB`;

/** A real client, over stdio unless another transport is given. */
export function clientOf(command, transport = new StdioClientTransport(command)) {
  const client = new Client({ name: "bench", version: "1" });
  return {
    connect: () => client.connect(transport),
    listTools: () => client.listTools(),
    async call(name, args) {
      const result = await client.callTool({ name, arguments: args }, { timeout: 600_000 });
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    resident: () => residentOf(transport.pid),
    close: () => client.close(),
  };
}

/** From spawning a server to its answer to `tools/list`. Several take turns, so that all meet the same machine. */
export async function medianStarts(...commands) {
  const times = commands.map(() => []);
  for (let round = 0; round < 21; round++) {
    for (const [index, command] of commands.entries()) {
      const { connect, listTools, close } = clientOf(command);
      times[index].push(await elapsedMs(() => connect().then(listTools)));
      await close();
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[10]);
}

/** Runs `work` with an empty store and a git repository, both thrown away afterwards. */
export async function withMachine(work, settings = {}) {
  const root = mkdtempSync(join(tmpdir(), "throughline-bench-"));
  const env = {
    PATH: process.env.PATH,
    HOME: join(root, "user"),
    USERPROFILE: join(root, "user"),
    THROUGHLINE_HOME: join(root, "home"),
    ...settings,
  };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
      cwd: root,
      stdio: "ignore",
    });
  git("init");
  git("commit", "--allow-empty", "-m", "Start");
  const runWith = async (more, ...args) =>
    (await promisify(execFile)(process.execPath, [MAIN, ...args], { cwd: root, env: { ...env, ...more } })).stdout;
  const command = { command: process.execPath, args: [MAIN], cwd: root, env };
  const client = clientOf(command);
  try {
    return await work({ root, command, runWith, run: (...args) => runWith({}, ...args), ...client });
  } finally {
    await client.close();
    rmSync(root, { recursive: true });
  }
}
