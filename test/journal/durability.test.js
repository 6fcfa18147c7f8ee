import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { connect, inRepository, MAIN, texts, world } from "../support/world.js";

const isWindows = process.platform === "win32";

async function everyNote(app) {
  const notes = [];
  let cursor;
  do {
    const page = await app.call("list_project_notes", { cursor, max_tokens: 20_000 });
    notes.push(...page.notes);
    cursor = page.next_cursor;
  } while (cursor);
  return notes;
}

function pragma(machine, text) {
  const database = new DatabaseSync(join(machine.home, "throughline.db"));
  const rows = database.prepare(`pragma ${text}`).all();
  database.close();
  return rows;
}

test("six processes open a new store together, and none of their 150 writes each is lost", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const apps = await Promise.all(Array.from({ length: 6 }, () => machine.serve({ cwd })));
  const saved = await Promise.all(
    apps.flatMap((app, process) => Array.from({ length: 150 }, (_, index) => app.save("memo", `${process}/${index}`))),
  );
  expect((await everyNote(apps[0])).map(({ id }) => id).sort()).toEqual(saved.map(({ id }) => id).sort());
  expect((await apps[0].call("list_project_contexts")).projects).toHaveLength(1);
});

test("racing writes on one topic leave one current note", async () => {
  const { app, machine, cwd } = await inRepository();
  const apps = [app, await machine.serve({ cwd }), await machine.serve({ cwd })];
  await Promise.all(
    Array.from({ length: 60 }, (_, index) => apps[index % 3].save("decision", `Take ${index}`, { topic: "t" })),
  );
  expect(await app.notes()).toHaveLength(1);
  expect(await app.notes({ history_of: "t" })).toHaveLength(60);
});

test("after kill -9, every acknowledged write is there", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const acknowledged = [];
  for (const killAfter of [1, 7, 30, 55, 90]) {
    const app = await machine.serve({ cwd });
    let count = 0;
    const write = async (_, index) => {
      acknowledged.push((await app.save("memo", `${killAfter}/${index} ${"padding ".repeat(index)}`)).id);
      if (++count === killAfter) process.kill(app.pid, "SIGKILL");
    };
    await Promise.allSettled(Array.from({ length: 200 }, write));
  }
  const stored = new Set((await everyNote(await machine.serve({ cwd }))).map(({ id }) => id));
  expect(acknowledged.length).toBeGreaterThanOrEqual(183);
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
  expect(pragma(machine, "integrity_check")).toEqual([{ integrity_check: "ok" }]);
});

// A limit on file size fails writes as a full disk does, and needs no privileges.
test.skipIf(isWindows)("a full disk gives an error, never a false success", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const args = ["-c", `trap '' XFSZ; ulimit -f 1500; exec "$0" "$1"`, process.execPath, MAIN];
  const cramped = await connect({ command: "sh", args, cwd, env: machine.env });
  const results = [];
  for (let index = 0; index < 40; index++) {
    results.push(await cramped.raw("append_project_note", { kind: "memo", note: `${index} ${"x ".repeat(40_000)}` }));
  }
  const saved = results.filter(({ isError }) => !isError).map(({ structuredContent }) => structuredContent.id);
  expect(saved.length).toBeGreaterThan(0);
  expect(results.at(-1)).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/disk .*full/) }] });
  expect((await cramped.context()).notes.length).toBeGreaterThan(0);
  expect((await everyNote(await machine.serve({ cwd }))).map(({ id }) => id).sort()).toEqual(saved.sort());
});

test("a store from a newer release is refused untouched", async () => {
  const { app, machine, cwd } = await inRepository();
  await app.save("memo", "Kept.");
  pragma(machine, "user_version = 999");
  expect(await app.error("append_project_note", { kind: "memo", note: "While running." })).toContain("newer release");
  await app.client.close();
  const bytes = () =>
    Buffer.concat(["", "-wal"].map((end) => readFileSync(join(machine.home, `throughline.db${end}`))));
  const before = bytes();
  expect(await machine.run(["resume"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("newer release"),
  });
  expect(await machine.run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("newer release") });
  expect(bytes().equals(before)).toBe(true);
});

test("a file that is no store is left as it is", async () => {
  const machine = world();
  const file = join(machine.folder(".throughline"), "throughline.db");
  writeFileSync(file, "Someone's own file. ".repeat(50));
  expect((await machine.run(["call", "list_project_contexts"])).stderr).toContain("not a Throughline store");
  expect(readFileSync(file, "utf8")).toBe("Someone's own file. ".repeat(50));
});

test.skipIf(isWindows)("the store is private to its user", async () => {
  const { app, machine } = await inRepository();
  await app.save("memo", "Private.");
  const modes = ["", "throughline.db", "throughline.db-wal"].map(
    (name) => statSync(join(machine.home, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600]);
});

test("a note of 1 MB is kept, and a longer one refused", async () => {
  const { app } = await inRepository();
  await app.save("memo", "x".repeat(2 ** 20));
  for (const size of [2 ** 20 + 1, 30 * 2 ** 20]) {
    expect(await app.error("append_project_note", { kind: "memo", note: "x".repeat(size) })).toContain("limit of 1 MB");
  }
  expect(texts(await app.notes())).toHaveLength(1);
});
