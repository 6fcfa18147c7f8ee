import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startServer, tokenOf } from "../support/server.js";
import { DatabaseSync } from "../support/sqlite.js";
import { connect, everyNote, inRepository, MAIN, texts, world } from "../support/world.js";

const isWindows = process.platform === "win32";

function pragma(machine, text) {
  const database = new DatabaseSync(join(machine.home, "throughline.db"));
  const rows = database.prepare(`pragma ${text}`).all();
  database.close();
  return rows;
}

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
    Buffer.concat(
      ["", "-wal"]
        .map((end) => join(machine.home, `throughline.db${end}`))
        .filter(existsSync)
        .map((file) => readFileSync(file)),
    );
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

test("an index built by older rules is rebuilt when the store is opened", async () => {
  const { app, machine, cwd } = await inRepository();
  await app.save("memo", "Quokkas are kept.");
  await app.client.close();
  const database = new DatabaseSync(join(machine.home, "throughline.db"));
  database.exec("update postings set term = upper(term); update meta set value = '1' where name = 'view_version'");
  database.close();
  expect(texts(await (await machine.serve({ cwd })).search("quokka"))).toEqual(["Quokkas are kept."]);
});

test("while another process holds the write lock, a server still answers reads", async () => {
  const machine = world();
  const server = await startServer(machine);
  const remote = await server.connect(await tokenOf(machine, "ana"));
  const database = new DatabaseSync(join(machine.home, "throughline.db"), { timeout: 60_000 });
  database.exec("begin immediate");
  const writing = remote.call("create_project_context", { project_id: "api" });
  expect([(await remote.call("list_threads")).threads, (await server.send("/healthz")).status]).toEqual([[], 200]);
  database.exec("commit");
  database.close();
  expect((await writing).created).toBe(true);
});
