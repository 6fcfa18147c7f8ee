import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importNotes, inRepository, jsonLines, texts, world } from "../../../support/world.js";

async function importer() {
  const { app, machine, cwd } = await inRepository();
  const load = (content) =>
    machine.run(["import", machine.file("data.jsonl", Array.isArray(content) ? jsonLines(content) : content)], { cwd });
  return { app, machine, load };
}

test("beads' issues become tasks, and follow their source", async () => {
  const { app, load } = await importer();
  const issues = [
    {
      id: "bd-1",
      title: "Add login",
      status: "in_progress",
      description: "With passkeys.",
      updated_at: "2025-02-03T10:00:00.123456789-08:00",
    },
    {
      id: "bd-2",
      title: "Fix build",
      status: "closed",
      close_reason: "Pinned the compiler",
      created_at: "2025-01-01T00:00:00Z",
    },
    { id: "bd-3", title: "Deleted", status: "tombstone" },
  ];
  expect((await load(issues)).stdout).toContain("3 imported");
  expect((await app.context()).openTasks).toMatchObject([
    { note: "Add login (bd-1)\n\nWith passkeys.", status: "in_progress", at: "2025-02-03T18:00:00.123Z" },
  ]);
  expect(await app.search("compiler")).toMatchObject([{ status: "done" }]);
  expect((await load(issues.with(0, { ...issues[0], status: "Closed" }))).stdout).toContain("1 imported, 2 unchanged");
  expect((await app.context()).openTasks).toEqual([]);
});

test("server-memory's entities and relations become memos", async () => {
  const { app, load } = await importer();
  const graph = (observations) => [
    { type: "entity", name: "Billing", entityType: "service", observations },
    { type: "relation", from: "Billing", to: "Ledger", relationType: "writes to" },
  ];
  await load(graph(["Runs nightly"]));
  expect((await load(graph(["Runs hourly"]))).stdout).toContain("1 imported, 1 unchanged");
  expect(texts(await app.notes())).toEqual(["Billing (service)\n- Runs hourly", "Billing writes to Ledger"]);
});

const issue = (id, status, day, more) => ({ id, title: id, status, updated_at: `2025-03-0${day}T10:00:00Z`, ...more });

test.each([
  [{ status: "deleted" }, "dropped"],
  [{ status: "Tombstone" }, "dropped"],
  [{ status: "cancelled" }, "dropped"],
  [{ deleted_at: "2025-04-01T00:00:00Z" }, "dropped"],
  [{ status: "resolved" }, "done"],
])("a beads issue with %j is %s", async (fields, status) => {
  const { app, load } = await importer();
  await load([issue("quokka", "open", 1, fields)]);
  expect((await app.context()).openTasks).toEqual([]);
  expect(await app.notes({ status })).toHaveLength(1);
});

test("of two versions of a beads issue the later wins, on either side of a conflict", async () => {
  const { app, load } = await importer();
  const ours = jsonLines([issue("a", "closed", 2), issue("b", "closed", 1), issue("c", "closed", 1)]);
  const theirs = jsonLines([issue("a", "open", 1), issue("b", "open", 2), issue("c", "open", 1)]);
  const { stdout, stderr } = await load(`<<<<<<< HEAD\n${ours}=======\n${theirs}>>>>>>> topic\n`);
  expect(stdout).toContain("3 imported, 0 unchanged, 3 skipped");
  expect(stderr).toMatch(/line 1: git left a conflict.*line 6: The version on line 2 is used/s);
  expect(texts((await app.context()).openTasks)).toEqual(["b (b)"]);
});

test("beads' old copies reopen nothing, in their folder or by name", async () => {
  const { app, machine, cwd } = await inRepository();
  machine.file("api/.beads/issues.jsonl", jsonLines([issue("a", "closed", 2)]));
  for (const name of ["sync_base.jsonl", "beads.left.jsonl", "backup/issues.jsonl"])
    machine.file(`api/.beads/${name}`, jsonLines([issue("a", "open", 1), issue("removed", "open", 1)]));
  machine.file("api/.beads/interactions.jsonl", jsonLines([{ id: "int-1", kind: "llm_call" }]));
  expect(await machine.run(["import", "."], { cwd })).toMatchObject({
    stdout: "1 imported, 0 unchanged, 0 skipped in api.\n",
  });
  const old = machine.file("old.jsonl", jsonLines([issue("a", "open", 1)]));
  expect((await machine.run(["import", old], { cwd })).stderr).toContain("A later version of it has been imported");
  expect((await app.context()).openTasks).toEqual([]);
});

test("beads' memories become memos, and follow their key", async () => {
  const { app, load } = await importer();
  const memory = (value) => ({ _type: "memory", key: "deploys", value });
  await load([memory("On Mondays.")]);
  await load([issue("a", "open", 1, { _type: "issue" }), memory("Never on Fridays.")]);
  expect(texts(await app.notes({ kind: "memo" }))).toEqual(["deploys: Never on Fridays."]);
});

test("an entity that appears twice keeps both sets of observations", async () => {
  const { app, load } = await importer();
  const entity = (...observations) => ({ type: "entity", name: "Billing", entityType: "service", observations });
  expect((await load([entity("In Go", "Runs nightly"), entity("Runs nightly", "Owns invoices")])).stderr).toBe("");
  expect(texts(await app.notes())).toEqual(["Billing (service)\n- In Go\n- Runs nightly\n- Owns invoices"]);
});

test("a plain task whose blockers cannot be kept is imported, and its line is named", async () => {
  const { load } = await importer();
  const { stdout, stderr } = await load([
    { kind: "task", note: "Test.", blocked_by: [] },
    { kind: "task", note: "Ship.", blocked_by: ["T-1"] },
  ]);
  expect(stdout).toContain("2 imported");
  expect(stderr.match(/line \d: blocked_by/g)).toEqual(["line 2: blocked_by"]);
});

test("plain notes follow the rules of saving, once", async () => {
  const { app, load } = await importer();
  const decide = (note) => ({ kind: "Decision", note, topic: "indentation" });
  const lines = [
    decide("Tabs."),
    decide("Tabs."),
    decide("Spaces."),
    decide("Tabs."),
    { kind: "task", note: "Ship." },
    { kind: "task", note: "Ship.", status: "done" },
  ];
  expect((await load(lines)).stdout).toContain("5 imported, 1 unchanged");
  await app.save("decision", "The formatter decides.", { topic: "indentation" });
  expect((await load(lines)).stdout).toContain("0 imported, 6 unchanged");
  expect((await load([...lines, { kind: "memo", note: "Dated.", at: "2020-01-02" }])).stdout).toContain(
    "1 imported, 6 unchanged",
  );
  expect(await app.notes()).toMatchObject([{ note: "The formatter decides." }, { at: "2020-01-02T00:00:00.000Z" }]);
});

test("editing an early line on a topic leaves the last line current", async () => {
  const { app, load } = await importer();
  const lines = (first) => [first, "Last."].map((note) => ({ kind: "decision", note, topic: "t" }));
  await load(lines("Frist."));
  expect((await load(lines("First."))).code).toBe(0);
  expect(texts(await app.notes())).toEqual(["Last."]);
});

test("each bad line is named with its number and cause, and the rest are imported", async () => {
  const { load } = await importer();
  const lines = [
    "{broken",
    "",
    '{"kind":"memo","note":"Good."}',
    '{"kind":"idea","note":"x"}',
    '{"kind":"memo","note":"x","replaces":"aaaaaaaaaa"}',
  ];
  const { code, stdout, stderr } = await load(`\ufeff${lines.join("\r\n")}`);
  expect([code, stdout]).toEqual([0, "1 imported, 0 unchanged, 3 skipped in api.\n"]);
  expect(stderr).toMatch(/line 1: The line is not a JSON.*line 4: kind must be.*line 5: This project has no note/s);
});

test.each(["", "name,age\nx,1\n", '{"some":"thing"}\n'])(
  "a file of no known kind is an error that creates nothing: %j",
  async (content) => {
    const { app, load } = await importer();
    expect(await load(content)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("no known kind"),
    });
    expect((await app.call("list_project_contexts")).projects).toEqual([]);
  },
);

test("an export that is cut short says so, and one from a newer release is refused", async () => {
  const { app, machine, load } = await importer();
  await app.save("memo", "One.");
  await machine.run(["export", "out"]);
  const folder = join(machine.root, "out", "projects");
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".jsonl")),
  );
  const text = readFileSync(file, "utf8");
  expect(await load(text.replace('"throughline":1', '"throughline":99'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("newer release"),
  });
  writeFileSync(file, text.replace(/[^\n]*\n$/, ""));
  expect((await machine.run(["import", "out"])).stderr).toContain("cut short: 1 of its 3");
});

test("editing an early line does not bring a later one back over a note saved since", async () => {
  const machine = world();
  const lines = (first) => [first, "Spaces."].map((note) => ({ kind: "decision", topic: "indent", note }));
  await importNotes(machine, "p", lines("Tabs."));
  const app = await machine.serve();
  await app.save("decision", "Prettier.", { project_id: "p", topic: "indent" });
  await importNotes(machine, "p", lines("Hard tabs."));
  expect(await app.notes({ project_id: "p" })).toMatchObject([{ note: "Prettier." }]);
});

test("a damaged entry in an export is named, and a good copy mends it", async () => {
  const [from, to] = [world(), world()];
  await importNotes(from, "p", [{ kind: "memo", note: "Kept." }]);
  await from.run(["export", "out"]);
  const folder = from.folder("out/projects");
  const good = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(".jsonl")),
    ),
    "utf8",
  );
  expect((await to.run(["import", to.file("bad.jsonl", good.replace('"note":', '"nope":'))])).stderr).toContain(
    "not that of a memo",
  );
  await to.run(["import", folder]);
  expect((await to.run(["resume", "p"])).stdout).toContain("Kept.");
});
