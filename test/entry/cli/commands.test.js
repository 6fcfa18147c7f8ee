import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { carry, inRepository, ROOT, texts, world } from "../../support/world.js";

test("help and version succeed, and create no store", async () => {
  const machine = world();
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(await machine.runProcess(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect((await machine.run(["--help"])).stdout).toMatch(/call.*resume.*import.*export.*forget.*doctor/s);
  expect(await machine.run(["import", "--help"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("--project"),
  });
  expect(existsSync(machine.home)).toBe(false);
});

test.each([
  [["resum"], "unknown command"],
  [["resume", "a", "b"], "too many arguments"],
  [["--toolsets", "nope"], "no toolset"],
  [["--dotenv", "missing.env", "doctor"], "does not exist"],
  [["call", "serch_memory"], "search_memory"],
  [["call", "search_memory", "{query"], "not JSON"],
  [["call", "search_memory", "{}"], "query is required"],
  [["resume", "nope"], "no project"],
  [["import", "missing"], "does not exist"],
  [["forget", "nope"], "nope"],
])("%j fails with its cause", async (args, cause) => {
  expect(await world().run(args)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});

test.each([
  [["resum"], "unknown command"],
  [["resume", "nope"], "no project"],
])("%j ends the real program with code 1", async (args, cause) => {
  expect(await world().runProcess(args)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});

test("call prints a tool's JSON, and resume prints Markdown", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const saved = await machine.runProcess(["call", "append_project_note", "-"], {
    cwd,
    input: '\ufeff{"kind":"task","note":"Ship."}\r\n',
  });
  expect(JSON.parse(saved.stdout)).toMatchObject({ project_id: "api" });
  expect((await machine.run(["resume"], { cwd })).stdout).toMatch(/^# api\n\n## Open tasks\n\n- Ship\. \(/);
});

test("settings come from the environment, then one file, and never from the working directory", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  machine.file("api/.env", `THROUGHLINE_HOME=${cwd}\nTHROUGHLINE_TOOLSETS=books\n`);
  const doctor = async (args, env) =>
    JSON.parse((await machine.runProcess([...args, "doctor", "--json"], { cwd, env })).stdout);
  expect(await doctor([])).toMatchObject({ home: machine.home, toolsets: ["projects", "threads", "books"] });
  machine.file(".throughline/.env", '\ufeff# mine\r\n\r\nexport THROUGHLINE_TOOLSETS="Projects"\r\n');
  expect((await doctor([])).toolsets).toEqual(["projects"]);
  expect((await doctor([], { THROUGHLINE_TOOLSETS: "threads" })).toolsets).toEqual(["threads"]);
  const named = machine.file("other.env", Buffer.from("\ufeffTHROUGHLINE_HOME=~/elsewhere\r\n", "utf16le"));
  expect((await doctor(["--dotenv", named])).home).toBe(join(machine.root, "elsewhere"));
});

test("forget leaves a note's text in no file of the store, while a server has it open", async () => {
  const { app, machine } = await inRepository();
  await app.save("memo", "Stays.");
  await app.save("memo", "The code name is zanzibarquux.", { topic: "plughtopic" });
  const { id } = await app.save("memo", `Now it is xyzzyfrobnitz. ${"padding ".repeat(3000)}`, { topic: "plughtopic" });
  const traces = () =>
    ["zanzibarquux", "xyzzyfrobnitz", "plughtop"].filter((word) => machine.storedBytes().includes(word));
  expect(traces()).toHaveLength(3);
  expect(await machine.run(["forget", id])).toMatchObject({ code: 0, stdout: "Erased 2 entries.\n" });
  expect(traces()).toEqual([]);
  expect(texts(await app.notes())).toEqual(["Stays."]);
  expect(await app.search("zanzibarquux", { include_history: true })).toEqual([]);
});

test("a merge carries a forget, and an old export cannot undo it", async () => {
  const { app, machine } = await inRepository();
  const other = world();
  const { id } = await app.save("memo", "zanzibarquux");
  await machine.run(["export", "old"]);
  await carry(machine, other);
  expect(other.storedBytes().includes("zanzibarquux")).toBe(true);
  await machine.run(["forget", id]);
  expect((await machine.run(["import", "old"])).code).toBe(0);
  await carry(machine, other);
  expect([machine, other].map((each) => each.storedBytes().includes("zanzibarquux"))).toEqual([false, false]);
});

test("a forgotten project is gone, from the next export too, and its repository starts afresh", async () => {
  const machine = world();
  const app = await machine.serve({ cwd: machine.repository("zanzibarquux") });
  await app.save("memo", "About zanzibarquux.");
  await machine.run(["export", "out"]);
  await machine.run(["forget", "zanzibarquux"]);
  await machine.run(["export", "out"]);
  expect(machine.storedBytes().includes("zanzibarquux")).toBe(false);
  expect(readdirSync(join(machine.root, "out", "projects"))).toEqual([expect.stringMatching(/^forgotten-.*jsonl$/)]);
  expect((await app.call("list_project_contexts")).projects).toEqual([]);
  await app.save("memo", "Afresh.");
  expect(texts(await app.notes())).toEqual(["Afresh."]);
});

test("an export is readable, and no project's name leads out of its folder", async () => {
  const machine = world();
  const app = await machine.serve();
  await app.call("create_project_context", { project_id: "../../up" });
  for (const note of ["Tabs.", "Spaces."]) await app.save("decision", note, { project_id: "../../up", topic: "t" });
  await machine.run(["export", "out"]);
  const name = readdirSync(join(machine.root, "out", "projects")).find((file) => file.endsWith(".md"));
  expect(readFileSync(join(machine.root, "out", "projects", name), "utf8")).toMatch(
    /## Decisions\n\n- Spaces\..*## History\n\n- Tabs\./s,
  );
});
