// What the last release wrote opens with this build. A result may have gained fields, so it need only match.
import { describe, expect, onTestFinished, test } from "vitest";
import { newDatabase, startPostgres } from "../support/postgres.js";
import { anythingLlm, foundry, gitHub } from "../support/services.js";
import { exportStore, readBooks, readStore } from "./contents.js";
import { CURRENT, createMachine, RELEASE } from "./machine.js";
import { useBooks } from "./scenario/books.js";
import { useProjects } from "./scenario/projects.js";
import { useThreads } from "./scenario/threads.js";

async function fillStore(build, settings) {
  const machine = createMachine(build, settings);
  await useProjects(machine);
  await useThreads(machine);
  return machine;
}

async function startDatabase() {
  const cluster = await startPostgres("-c fsync=off");
  onTestFinished(cluster.close);
  return newDatabase(cluster.url);
}

test.each([
  ["sqlite", async () => ({})],
  ["postgresql", startDatabase],
])("the release's %s store holds the same after an upgrade, and takes new writes", async (kind, prepare) => {
  const old = await fillStore(RELEASE, await prepare());
  await old.run("token", "create", "colleague", "--projects", "api");
  const [contents, { streams }] = [await readStore(old), await exportStore(old)];
  expect([contents.projects.length, contents.threads.length]).toEqual([4, 5]);
  expect(Math.min(contents.found.ledger.length, contents.found.beans.length)).toBeGreaterThan(15);

  const upgraded = old.switchTo(CURRENT);
  expect(await readStore(upgraded)).toMatchObject(contents);
  expect((await exportStore(upgraded)).streams).toEqual(streams);
  expect(await upgraded.run("token", "list")).toMatch(/colleague.*api/);

  const { call, client } = await upgraded.serve();
  const { store, usage } = await call("check_environment");
  expect(store.kind).toBe(kind);
  expect(usage.tokens).toBeGreaterThan(0);
  const current = contents.projects.flatMap(({ notes }) => notes[0].notes).find(({ topic }) => topic === "database");
  const note = { project_id: "api", kind: "decision", topic: "database", note: "Keep the ledger in a quokka." };
  const saved = await call("append_project_note", note);
  expect(saved.replaced).toBe(current.id);
  expect((await call("search_memory", { project_id: "api", query: "quokka" })).hits).toMatchObject([{ id: saved.id }]);
  await client.close();
  if (kind !== "sqlite") return;

  const { backups } = JSON.parse(await upgraded.run("restore", "--json"));
  await upgraded.run("restore", backups.find((backup) => backup.kind === "before-upgrade").name);
  expect((await exportStore(old)).streams).toEqual(streams);
});

// These pass between machines, which are not upgraded together.
describe.each([
  ["the release writes, and this build reads", RELEASE, CURRENT],
  ["this build writes, and the release reads", CURRENT, RELEASE],
])("%s", (_direction, writer, reader) => {
  /** Whichever of the two wrote it, this build must show all that the release shows. */
  function expectSameContents(written, read) {
    const [current, released] = writer === CURRENT ? [written, read] : [read, written];
    expect(current).toMatchObject(released);
  }

  test("an export", async () => {
    const source = await fillStore(writer);
    const { folder, streams } = await exportStore(source);
    expect(Object.keys(streams)).toHaveLength(9);
    const target = createMachine(reader);
    await target.run("import", folder);
    expect((await exportStore(target)).streams).toEqual(streams);
    expectSameContents(await readStore(source), await readStore(target));
  });

  test.each([
    ["AnythingLLM", anythingLlm, ["project"]],
    ["Foundry", foundry, ["project"]],
    ["GitHub", gitHub, ["project", "thread"]],
  ])("batches in %s", async (_name, start, types) => {
    const service = await start();
    onTestFinished(service.close);
    const source = await fillStore(writer);
    await createMachine(writer, service.env, source.root).run("sync");
    const target = createMachine(reader, service.env);
    await target.run("sync");

    const isSynced = ([, text]) => types.includes(JSON.parse(text.split("\n")[0]).type);
    const synced = Object.entries((await exportStore(source)).streams).filter(isSynced);
    expect(synced.length).toBeGreaterThanOrEqual(4);
    expect((await exportStore(target)).streams).toEqual(Object.fromEntries(synced));
  });

  test("books", async () => {
    const source = createMachine(writer);
    await useBooks(source);
    const written = await readBooks(source);
    expect(written.find(({ book }) => book === "tide").exported).toContain("counted ninety steps");
    const target = source.switchTo(reader);
    expectSameContents(written, await readBooks(target));

    const { call } = await target.serve();
    await call("edit_chapter", { book: "tide", chapter: 1, restore: "1" });
    expect((await call("get_chapter", { book: "tide", chapter: 1 })).text).toContain("A first try.");
  });
});
