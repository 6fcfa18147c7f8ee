import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { carry, git, importNotes, inRepository, texts, world } from "../../support/world.js";

async function atTerminal() {
  const place = await inRepository();
  const run = (args, input) => place.machine.run(args, { cwd: place.cwd, input });
  const print = async (...args) => {
    const result = await run(args);
    expect(result).toMatchObject({ code: 0 });
    return result.stdout;
  };
  return { ...place, run, print, json: async (...args) => JSON.parse(await print(...args, "--json")) };
}

test("add, tasks, done and search do the day's work without JSON", async () => {
  const { run, print, json } = await atTerminal();
  const { id } = await json("add", "task", "Write", "the", "schema");
  await print("add", "Deploy the schema", "-p", "high", "--blocked-by", id);
  await print("add", "--kind", "decision", "Use SQLite.", "--topic", "db", "--keywords", "storage,database");
  expect(await print("add", "Decision", "Use Postgres.", "--topic", "db")).toMatch(/^Saved \w+ in api, in place of/);
  expect((await run(["add", "-"], "Piped: password=hunter2222\n")).stderr).toContain("Masked");
  expect(await print("tasks")).toMatch(
    new RegExp(`^\\w{10}  P1  Deploy the schema \\(blocked by ${id}\\)\\n${id}  P2  Write the schema\\n$`),
  );
  expect((await json("tasks", "--ready")).tasks).toMatchObject([{ id, ready: true }]);

  expect(await run(["done", "schema"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^More than one.*Deploy.*Write/s),
  });
  expect(await run(["done", "write", "tests"])).toMatchObject({ code: 1, stderr: expect.stringContaining(id) });
  expect(await print("done", "write", "schema")).toMatch(/is done: Write the schema\nNow ready:\n.*Deploy/);
  expect(await print("done", id)).toContain("was done already");
  expect((await json("done", "deploy", "--drop", "--comment", "Not now.")).status).toBe("dropped");
  expect(await print("tasks")).toBe("No task is open.\n");

  expect(await print("search", "which", "database")).toMatch(/decision {2}topic db\n {4}Use Postgres\.\n$/);
  expect(texts((await json("search", "piped", "--kind", "memo")).hits)).toEqual(["Piped: password=[masked password]"]);
  expect(await print("search", "quokka")).toBe("Nothing was found.\n");
});

async function withFindings() {
  const place = await atTerminal();
  const { app, machine, cwd } = place;
  await app.save("decision", "Indent with tabs.", { topic: "indent" });
  const other = world();
  await carry(machine, other);
  await app.save("decision", "Indent by two.", { topic: "indent" });
  await (await other.serve()).save("decision", "Indent by four.", { project_id: "api", topic: "indent" });
  await carry(other, machine);
  await app.save("decision", "Releases go out on Tuesdays.");
  await app.save("decision", "Releases go out on Fridays.");
  await app.save("decision", "Use npm.", { topic: "packages" });
  git(cwd, "switch", "-c", "pnpm");
  git(cwd, "commit", "--allow-empty", "-m", "Try");
  await app.save("decision", "Switch to pnpm.", { topic: "packages" });
  git(cwd, "switch", "main");
  git(cwd, "branch", "-D", "pnpm");
  machine.file("api/Makefile", "one");
  await app.save("memo", "One target.", { files: ["Makefile"] });
  machine.file("api/Makefile", "two");
  await importNotes(machine, "api", [{ kind: "task", note: "An old task.", at: "2020-01-01" }]);
  return place;
}

test.each([
  [
    "k\nk\nk\nk\nk\n",
    [
      "An old task.",
      "Indent by four.",
      "Indent by two.",
      "One target.",
      "Releases go out on Fridays.",
      "Releases go out on Tuesdays.",
      "Switch to pnpm.",
    ],
  ],
  [
    "R\r\nr\nr\nUse bun.\nx\nr\nTwo targets.\nc\n",
    ["Indent by four.", "Releases go out on Fridays.", "Two targets.", "Use bun."],
  ],
  ["d\nd\nd\nd\nd\n", ["Indent by two.", "Releases go out on Tuesdays.", "Use npm."]],
])("review settles each thing with one key: %j", async (keys, remaining) => {
  const { app, run, print, json } = await withFindings();
  expect((await json("review")).findings.map(({ reason }) => reason)).toEqual([
    "conflict",
    "reversal",
    "abandoned",
    "stale",
    "idle",
  ]);
  expect((await run(["review"], "s\n")).stdout).toMatch(/5 of 5.*0 settled, 5 left/s);
  expect(await run(["review"], keys)).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("5 settled, 0 left"),
  });
  expect(texts(await app.notes()).sort()).toEqual(remaining);
  expect(await print("review")).toBe("Nothing in api needs a review.\n");
});

test("export --project writes one project, which restores by itself", async () => {
  const { app, machine, run } = await atTerminal();
  await app.save("decision", "Quokka.");
  await app.save("memo", "Quokka, in private.", { private: true });
  await app.save("memo", "Quokka everywhere.", { everywhere: true });
  await app.call("create_project_context", { project_id: "other", initial_summary: "Quokka elsewhere." });
  const out = machine.folder("out");
  for (const id of ["apo", " "]) expect((await run(["export", out, "--project", id])).code).toBe(1);
  expect(readdirSync(out)).toEqual([]);
  expect((await run(["export", out, "--project", "API"])).stdout).toContain("Exported 1 project");
  const restored = world();
  await restored.run(["import", out]);
  expect(texts(await (await restored.serve()).search("quokka", { scope: "all" })).sort()).toEqual([
    "Quokka, in private.",
    "Quokka.",
  ]);
});

test("bash completes commands, their options and their choices", async () => {
  const machine = world();
  const script = machine.file("completions", (await machine.run(["completions", "bash"])).stdout);
  const complete = (...words) =>
    execFileSync(
      "bash",
      [
        "-c",
        `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _throughline; echo "\${COMPREPLY[*]}"`,
        script,
        "throughline",
        ...words,
      ],
      { encoding: "utf8" },
    ).trim();
  expect([
    complete("sh"),
    complete("--home", "x", "token", "r"),
    complete("share", "--d"),
    complete("completions", "z"),
  ]).toEqual(["share", "rotate revoke", "--dry-run --dotenv", "zsh"]);
});

test("a task that was stored as completed stays open until a review closes it", async () => {
  const { app, machine } = await atTerminal();
  for (const note of ["First.", "Second."]) await app.save("task", note, { status: "label" });
  const [stored] = Object.values(await machine.exported());
  const later = world();
  await later.run(["import", later.file("old.jsonl", stored.replaceAll('"label"', '"completed"'))]);
  const reader = await later.serve();
  const list = async (status) => (await reader.notes({ project_id: "api", status })).map((task) => task.status);
  expect(await list()).toEqual(["completed", "completed"]);
  expect((await later.run(["review", "--project", "api"], { input: "c\nk\n" })).stdout).toContain("2 settled");
  expect(await list("all")).toEqual(["open", "done"]);
});
