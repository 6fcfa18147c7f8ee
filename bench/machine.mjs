import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { MAIN } from "../scripts/run.mjs";

export const formatMegabytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MB`;
export const measureResident = (pid) => formatMegabytes(1024 * execFileSync("ps", ["-o", "rss=", "-p", `${pid}`]));

/** A real client, over stdio. */
export function createClient(command) {
  const transport = new StdioClientTransport(command);
  const client = new Client({ name: "bench", version: "1" });
  return {
    connect: () => client.connect(transport),
    listTools: () => client.listTools(),
    async call(name, args) {
      const result = await client.callTool({ name, arguments: args }, { timeout: 600_000 });
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    resident: () => measureResident(transport.pid),
    close: () => client.close(),
  };
}

/** Each is a clone of the same repository, so that a copied store knows it as the same project. */
function createRepository(root) {
  const date = "2026-01-01T00:00:00Z";
  const env = { PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: root, env, stdio: "ignore" });
  mkdirSync(root);
  git("init");
  git("commit", "--allow-empty", "-m", "Start");
  git("remote", "add", "origin", "https://example.com/team/bench.git");
}

/** A server's script with an empty home folder and a git repository of its own. `details` are kept on the machine. */
function createMachine(root, { main = MAIN, settings = {}, stderr, ...details }) {
  createRepository(root);
  const [user, home] = [join(root, "user"), join(root, "home")];
  const env = { PATH: process.env.PATH, HOME: user, USERPROFILE: user, THROUGHLINE_HOME: home, ...settings };
  const runWith = async (more, ...args) =>
    (await promisify(execFile)(process.execPath, [main, ...args], { cwd: root, env: { ...env, ...more } })).stdout;
  const command = { command: process.execPath, args: [main], cwd: root, env, stderr };
  return {
    ...details,
    main,
    root,
    home,
    command,
    runWith,
    run: (...args) => runWith({}, ...args),
    ...createClient(command),
  };
}

/** Runs `work` with a machine for each description, and throws them away afterwards. */
export async function withMachines(descriptions, work) {
  const folder = mkdtempSync(join(tmpdir(), "throughline-bench-"));
  const machines = descriptions.map((description, index) => createMachine(join(folder, `${index}`), description));
  try {
    return await work(machines);
  } finally {
    await Promise.all(machines.map(({ close }) => close()));
    rmSync(folder, { recursive: true });
  }
}

export const withMachine = (work, settings) => withMachines([{ settings }], ([machine]) => work(machine));
