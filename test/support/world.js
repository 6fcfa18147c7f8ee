import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { MAIN, ROOT } from "../../scripts/run.mjs";
import { ChildTransport, finish, start, startProcess } from "./launch.js";
import { dump, newDatabase } from "./postgres.js";
import { checkResult } from "./results.js";

export { MAIN, ROOT };

/** Written apart from the product's own estimate, so that each checks the other. */
export function tokens(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const wide = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu)?.length ?? 0;
  return Math.ceil(wide + ([...text].length - wide) / 4);
}

export const texts = (notes) => notes.map((note) => note.note ?? note.text ?? note.content);
export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function git(cwd, ...args) {
  const settings = [
    "user.name=Test",
    "user.email=test@example.com",
    "init.defaultBranch=main",
    "maintenance.auto=false",
  ].flatMap((setting) => ["-c", setting]);
  return execFileSync("git", [...settings, ...args], { cwd, stdio: "pipe", encoding: "utf8" }).trim();
}

/** What `git init` made the first time, less its sample hooks. A folder has no content. */
let emptyRepository;

/** Starting a program from a large test process costs far more than writing these few files. */
function initRepository(path) {
  const dotGit = join(path, ".git");
  if (emptyRepository && !existsSync(dotGit)) {
    for (const [name, content] of emptyRepository) {
      if (content) writeFileSync(join(dotGit, name), content);
      else mkdirSync(join(dotGit, name), { recursive: true });
    }
    return;
  }
  git(path, "init");
  emptyRepository ??= ["", ...readdirSync(dotGit, { recursive: true })]
    .filter((name) => !name.endsWith(".sample"))
    .map((name) => [name, statSync(join(dotGit, name)).isFile() && readFileSync(join(dotGit, name))]);
}

export async function connect(server, clientOptions, transport = new StdioClientTransport(server), name = "test") {
  const client = new Client({ name, version: "1" }, clientOptions);
  await client.connect(transport);
  onTestFinished(() => client.close());
  // A test's own limit decides. The client's minute is too short for the last of 900 calls on a busy machine.
  const raw = (name, args = {}, options) =>
    client.callTool({ name, arguments: args }, { timeout: 600_000, ...options });
  const call = async (name, args, options) => {
    const result = await raw(name, args, options);
    if (result.isError) throw new Error(result.content[0].text);
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    checkResult(name, result.structuredContent);
    return result.structuredContent;
  };
  return {
    client,
    get pid() {
      if (!transport.pid) throw new Error("This server has no process of its own. Use serveProcess.");
      return transport.pid;
    },
    raw,
    call,
    /** The text of a call that must fail. */
    async error(name, args) {
      const result = await raw(name, args);
      expect(result.isError, result.content[0].text).toBe(true);
      return result.content[0].text;
    },
    save: (kind, note, more) => call("append_project_note", { kind, note, ...more }),
    context: (args) => call("get_project_context", args),
    notes: async (args) => (await call("list_project_notes", args)).notes,
    search: async (query, more) => (await call("search_memory", { query, ...more })).hits,
  };
}

/** One user's machine: a home folder with a store in it, and the product run as that user. */
export function world(settings = {}, parent = homedir()) {
  const root = mkdtempSync(join(parent, "world-"));
  const home = join(root, ".throughline");
  const env = { ...process.env, ...newDatabase(), ...settings, HOME: root, USERPROFILE: root };
  const folder = (name) => {
    mkdirSync(join(root, name), { recursive: true });
    return join(root, name);
  };
  const locate = ({ cwd = root, env: more }) => ({ cwd, env: { ...env, ...more } });
  const runWith =
    (launch) =>
    (args, { input, ...where } = {}) =>
      finish(launch(args, locate(where)), input);
  return {
    root,
    home,
    env,
    folder,
    file(name, content) {
      writeFileSync(join(folder(dirname(name)), name.split("/").at(-1)), content);
      return join(root, name);
    },
    repository(name, { origin, commit = true } = {}) {
      const path = folder(name);
      initRepository(path);
      if (commit) git(path, "commit", "--allow-empty", "-m", randomUUID());
      if (origin) git(path, "remote", "add", "origin", origin);
      return path;
    },
    serve: ({ args = [], client, name, ...where } = {}) =>
      connect(undefined, client, new ChildTransport(start(args, locate(where))), name),
    run: runWith(start),
    /** `serve` and `run` for tests that are about processes: these start the built program. */
    serveProcess: ({ args = [], client, ...where } = {}) =>
      connect({ command: process.execPath, args: [MAIN, ...args], ...locate(where) }, client),
    runProcess: runWith(startProcess),
    /** The text of every file of the product that a command loads. */
    async loadedCode(args) {
      const coverage = folder(randomUUID());
      expect((await this.runProcess(args, { env: { NODE_V8_COVERAGE: coverage } })).code).toBe(0);
      const { result } = JSON.parse(readFileSync(join(coverage, readdirSync(coverage)[0]), "utf8"));
      return result
        .flatMap(({ url }) => (url.startsWith("file:") ? readFileSync(fileURLToPath(url), "utf8") : []))
        .join("");
    },
    /** The JSON Lines files of a new export, by name. */
    async exported() {
      const out = folder(randomUUID());
      expect(await this.run(["export", out])).toMatchObject({ code: 0 });
      const files = readdirSync(out, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
      expect(files).not.toEqual([]);
      return Object.fromEntries(files.map((name) => [name, readFileSync(join(out, name), "utf8")]));
    },
    /** Every byte that the store holds. */
    storedBytes: () =>
      env.THROUGHLINE_DATABASE_URL
        ? dump(env.THROUGHLINE_DATABASE_URL)
        : Buffer.concat(
            readdirSync(home, { recursive: true, withFileTypes: true })
              .filter((item) => item.isFile() && item.name !== ".env")
              .map((item) => readFileSync(join(item.parentPath, item.name))),
          ),
  };
}

/** A copy of the built product that a test may damage, with no bytecode yet. Answers its `dist` folder. */
export function copyBuild(machine) {
  const dist = machine.folder("package/dist");
  cpSync(dirname(MAIN), dist, { recursive: true, filter: (path) => !path.endsWith("bytecode") });
  symlinkSync(join(ROOT, "node_modules"), join(dist, "..", "node_modules"), "junction");
  return dist;
}

/** A server started in a repository called `api`. */
export async function inRepository(settings) {
  const machine = world(settings);
  const cwd = machine.repository("api");
  return { machine, cwd, app: await machine.serve({ cwd }) };
}

export async function importNotes(machine, project, notes) {
  const result = await machine.run([
    "import",
    machine.file(`${randomUUID()}.jsonl`, jsonLines(notes)),
    "--project",
    project,
  ]);
  expect(result).toMatchObject({ code: 0, stderr: "" });
}

/** Carries everything from one machine to another, as a sync would. */
export async function carry(from, to) {
  const folder = from.folder(randomUUID());
  expect((await from.run(["export", folder])).code).toBe(0);
  expect(await to.run(["import", folder])).toMatchObject({ code: 0, stderr: "" });
}

export async function everyNote(app, args) {
  const notes = [];
  let cursor;
  do {
    const page = await app.call("list_project_notes", { ...args, cursor, max_tokens: 20_000 });
    notes.push(...page.notes);
    cursor = page.next_cursor;
  } while (cursor);
  return notes;
}
