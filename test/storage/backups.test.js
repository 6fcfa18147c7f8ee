import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filler, importTurns } from "../support/chat.js";
import { importNotes, texts, world } from "../support/world.js";

const PAGE = 4096;
const today = () => `daily-${new Date().toISOString().slice(0, 10)}.db`;
const memo = (note) => ({ kind: "memo", note });

/** A store of these notes, which has been opened once more since, and so backed up. */
async function backedUp(notes, settings) {
  const machine = world({ THROUGHLINE_DATABASE_URL: "", ...settings });
  // On Node 20 a process that has had the store open keeps its lock, which `restore` would meet.
  machine.run = machine.runProcess;
  await importNotes(machine, "api", notes.map(memo));
  const call = async (tool, args) => {
    const { stdout, stderr } = await machine.run(["call", tool, JSON.stringify({ project_id: "api", ...args })]);
    return JSON.parse(stdout || JSON.stringify(stderr));
  };
  const listNotes = async () => (await call("list_project_notes", { limit: 500, max_tokens: 20_000 })).notes;
  await listNotes();
  const backups = join(machine.home, "backups");
  return {
    machine,
    call,
    listNotes,
    backups,
    store: join(machine.home, "throughline.db"),
    names: () =>
      readdirSync(backups)
        .filter((name) => name.endsWith(".db"))
        .sort(),
  };
}

function spoil(path, findStart, length = PAGE) {
  const bytes = readFileSync(path);
  const start = Math.floor(findStart(bytes) / PAGE) * PAGE;
  writeFileSync(path, bytes.fill(0xee, start, start + length));
}

test("the oldest daily backup goes only once a new one has been checked", async () => {
  const { machine, backups, store, names, listNotes } = await backedUp(["Use the blue kiln."]);
  const days = [1, 2, 3, 4, 5, 6, 7].map((day) => `daily-2020-01-0${day}.db`);
  for (const name of days) copyFileSync(join(backups, today()), join(backups, name));
  const sound = readFileSync(store);
  rmSync(join(backups, today()));

  spoil(store, (bytes) => bytes.indexOf("Use the blue kiln."));
  await machine.run(["call", "list_threads"]);
  expect(names()).toEqual(days);

  writeFileSync(store, sound);
  await listNotes();
  expect(names()).toEqual([...days.slice(1), today()]);
});

test("THROUGHLINE_BACKUPS=0 makes none", async () => {
  const { backups } = await backedUp(["One."], { THROUGHLINE_BACKUPS: "0" });
  expect(existsSync(backups)).toBe(false);
});

test("restore goes back, sets the store aside, and can be undone", async () => {
  const { machine, call, listNotes, names } = await backedUp(["Before."]);
  await call("append_project_note", memo("After."));
  expect((await machine.run(["restore"])).stdout).toContain(today());
  expect(await machine.run(["restore", "latest", "--yes"])).toMatchObject({ code: 0 });
  expect(texts(await listNotes())).toEqual(["Before."]);

  expect(await machine.run(["restore", names()[0], "--yes"])).toMatchObject({ code: 0 });
  expect(texts(await listNotes())).toEqual(["After.", "Before."]);
});

test("restore refuses while the store is open elsewhere, and refuses a damaged backup", async () => {
  const { machine, call, backups, listNotes } = await backedUp(["Before."]);
  const app = await machine.serveProcess();
  await app.save("memo", "After.", { project_id: "api" });
  expect((await machine.runProcess(["restore", "latest"])).stderr).toContain("open in another process");
  await app.client.close();

  spoil(join(backups, today()), (bytes) => bytes.indexOf("Before."));
  expect((await machine.run(["restore", "latest"])).stderr).toContain("is damaged, so nothing was restored");
  await call("append_project_note", memo("Later."));
  expect(texts(await listNotes())).toEqual(["Later.", "After.", "Before."]);
});

test("what was forgotten or revoked stays so, even if the store itself is lost", async () => {
  const { machine, call, listNotes, store, backups } = await backedUp(["The vault word is zarquon.", "Fire at dawn."]);
  for (const name of ["kept", "revoked"]) await machine.run(["token", "create", name]);
  await machine.run(["restore", "latest"]);
  const secret = (await listNotes()).find(({ note }) => note.includes("zarquon"));
  await machine.run(["token", "revoke", "revoked"]);
  expect(readFileSync(join(backups, today())).includes("zarquon")).toBe(true);
  expect(await machine.run(["forget", secret.id])).toMatchObject({ code: 0 });
  expect(machine.storedBytes().includes("zarquon")).toBe(false);

  writeFileSync(store, "not a database at all, and long enough to be taken for one".repeat(99));
  expect(await machine.run(["restore", "latest"])).toMatchObject({ code: 0 });
  expect(texts(await listNotes())).toEqual(["Fire at dawn."]);
  expect(texts((await call("search_memory", { query: "dawn vault" })).hits)).toEqual(["Fire at dawn."]);
  const { stdout } = await machine.run(["token", "list"]);
  expect(stdout).toContain("kept");
  expect(stdout).not.toContain("revoked");
  // The store that was set aside cannot be opened, so it cannot be cleared.
  expect((await machine.run(["forget", (await listNotes())[0].id])).stderr).toMatch(/before-restore.*Delete it/);
});

const MANY = Array.from(
  { length: 120 },
  (_, index) => `Shelf ${index} holds ${"clay ".repeat(index % 40 ? 8 : 2500)}pots.`,
);

test.for([
  ["a page of notes", (path) => spoil(path, (bytes) => bytes.indexOf("Shelf 61 holds clay")), 90],
  ["the first page", (path) => spoil(path, () => 0), 120],
  ["the list of streams", (path) => spoil(path, () => 2 * PAGE, 2 * PAGE), 120],
  ["the end", (path) => truncateSync(path, readFileSync(path).length - 3 * PAGE), 100],
])("with damage to %s, doctor says what to do and export saves the rest", async ([, damage, least]) => {
  const { machine, store } = await backedUp(MANY);
  await importTurns(machine, "garden", filler(4));
  expect(await machine.run(["doctor"])).toMatchObject({ code: 0 });
  const folder = machine.folder("export");
  damage(store);

  const doctor = await machine.run(["doctor"]);
  expect(doctor.code).toBe(1);
  expect(doctor.stdout).toMatch(/ok: false[\s\S]*damaged.*throughline export.*throughline restore daily/);
  const exported = await machine.run(["export", folder]);
  expect(exported.stderr).toContain("The store is damaged");

  const other = world();
  expect(await other.run(["import", folder])).toMatchObject({ code: 0, stderr: "" });
  const lines = Object.values(await other.exported()).flatMap((file) => file.trim().split("\n"));
  const notes = lines.flatMap((line) => JSON.parse(line).body?.note ?? []);
  expect(notes.length).toBeGreaterThanOrEqual(least);
  expect(MANY).toEqual(expect.arrayContaining(notes));
  if (notes.length < MANY.length) expect(exported).toMatchObject({ code: 1 });
  if (least === MANY.length)
    expect((await other.run(["call", "get_thread", '{"thread_id":"garden"}'])).stdout).toContain("Remark 3");
});

test("an export from a damaged store leaves an earlier export as it is", async () => {
  const { machine, store } = await backedUp(MANY);
  const folder = machine.folder("export");
  await machine.run(["export", folder]);
  const read = () =>
    readdirSync(join(folder, "projects")).map((name) => readFileSync(join(folder, "projects", name), "utf8"));
  const before = read();
  spoil(store, (bytes) => bytes.indexOf("Shelf 61 holds clay"));
  expect((await machine.run(["export", folder])).stdout).toContain(join(folder, "salvaged"));
  expect(read()).toEqual(before);
});

test("an emptied store is damage, and a store made anew revokes no token", async () => {
  const { machine, store, listNotes } = await backedUp(["Kept."]);
  for (const args of [
    ["create", "kept"],
    ["create", "other"],
    ["revoke", "other"],
  ])
    await machine.run(["token", ...args]);
  truncateSync(store, 0);
  expect(await machine.run(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("the file is empty"),
  });
  rmSync(store);
  await machine.run(["token", "list"]);
  await machine.run(["restore", "latest"]);
  expect(texts(await listNotes())).toEqual(["Kept."]);
  expect((await machine.run(["token", "list"])).stdout).toContain("kept");
});

test("forgetting a project reaches what only a backup has of it", async () => {
  const { machine, call } = await backedUp(["Before."]);
  await call("append_project_note", memo("Zarquon."));
  await machine.run(["restore", "latest"]);
  await machine.run(["forget", "api"]);
  expect(machine.storedBytes().includes("Zarquon")).toBe(false);
});
