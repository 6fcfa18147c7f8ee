import { describe, expect, test } from "vitest";
import { withRemote } from "../../support/remote.js";
import { startServer, tokenOf } from "../../support/server.js";
import { anythingLlm, foundry, gitHub } from "../../support/services.js";
import { carry, importNotes, inRepository, texts, world } from "../../support/world.js";

const everywhere = true;
const inherited = async (app, args) => texts((await app.context(args)).inherited);

test("a note about the user is saved outside any project, and is changed and found like any other", async () => {
  const machine = world();
  const app = await machine.serve();
  const first = await app.save("memo", "Answer in French.", { everywhere, topic: "language" });
  expect(first).toMatchObject({ project_id: "@me", everywhere });
  expect(await app.save("memo", "answer in french", { everywhere })).toMatchObject({ id: first.id, duplicate: true });
  const second = await app.save("memo", "Answer in Dutch.", { everywhere, replaces: first.id });
  await app.save("task", "Renew my key.", { everywhere });
  await app.save("task", "renew my key", { project_id: "@me", status: "done" });
  expect((await app.call("list_project_contexts")).projects).toEqual([]);
  expect(texts(await app.notes())).toEqual(["Answer in Dutch."]);
  expect(await app.search("dutch")).toMatchObject([{ id: second.id, project_id: "@me" }]);

  const path = machine.repository("api");
  expect((await app.context({ path })).inherited).toMatchObject([{ id: second.id, from: "@me", everywhere }]);
  const start = async () =>
    (await machine.run(["hook", "session-start"], { input: JSON.stringify({ cwd: path }) })).stdout;
  expect(await start()).toContain("Answer in Dutch.");
  expect(await app.search("dutch", { path })).toMatchObject([{ id: second.id }]);
  expect(await app.notes({ path })).toEqual([]);
  expect(texts(await app.notes({ path, everywhere, status: "done" }))).toEqual(["renew my key"]);
  expect(texts(await app.notes({ path, id: second.id }))).toEqual(["Answer in Dutch."]);
  expect(texts(await app.notes({ path, history_of: "language" }))).toEqual(["Answer in Dutch.", "Answer in French."]);
  const slip = { path, kind: "memo", note: "Answer in Thai.", replaces: second.id };
  expect(await app.error("append_project_note", slip)).toContain("everywhere=true");

  expect((await machine.run(["forget", second.id, "--yes"])).code).toBe(0);
  expect([await inherited(app, { path }), await start()]).toEqual([[], ""]);
  expect(machine.storedBytes().toString()).not.toMatch(/French|Dutch/i);
});

test("a project's own note on the topic wins there alone", async () => {
  const { app, machine } = await inRepository();
  await importNotes(machine, "api", [{ kind: "decision", note: "Use tabs.", topic: "indentation", everywhere }]);
  await app.save("decision", "Use spaces.", { topic: "Indentation" });
  expect(await app.context()).toMatchObject({ inherited: [], latestDecisions: [{ note: "Use spaces." }], omitted: {} });
  expect(await inherited(app, { path: machine.repository("web") })).toEqual(["Use tabs."]);
});

test("each account has its own, and an export keeps them apart", async () => {
  const { app, machine } = await inRepository();
  await app.save("decision", "Use SQLite.");
  const server = await startServer(machine);
  const callers = [
    app,
    await server.connect(await tokenOf(machine, "all")),
    await server.connect(await tokenOf(machine, "limited", "--projects", "api")),
  ];
  const project_id = "api";
  const ids = [];
  for (const [index, caller] of callers.entries())
    ids.push((await caller.save("memo", `Quokka ${index}.`, { everywhere, topic: "animal" })).id);
  expect((await machine.run(["publish", ids[0]])).code).toBe(0);
  expect(await machine.run(["publish", ids[1]])).toMatchObject({ code: 1, stderr: expect.stringContaining("token") });
  for (const [index, caller] of callers.entries()) {
    const own = [`Quokka ${index}.`];
    expect(await inherited(caller, { project_id })).toEqual(own);
    expect(texts(await caller.notes({ everywhere }))).toEqual(own);
    for (const where of [{ project_id }, { scope: "all" }])
      expect(texts(await caller.search("quokka", { ...where, include_history: true }))).toEqual(own);
    for (const id of ids.filter((id) => id !== ids[index])) {
      await caller.error("list_project_notes", { project_id, id });
      await caller.error("append_project_note", { everywhere, kind: "memo", note: "Mine.", replaces: id });
    }
  }

  const other = world({ USER: "another", USERNAME: "another" });
  await carry(machine, other);
  expect(await inherited(await other.serve(), { project_id })).toEqual(["Quokka 0."]);
  expect(await other.exported()).toEqual(await machine.exported());
  const namesake = await (await startServer(other)).connect(await tokenOf(other, "all"));
  expect(await namesake.search("quokka", { scope: "all" })).toEqual([]);

  expect((await machine.run(["forget", ids[2], "--yes"])).code).toBe(0);
  expect(await inherited(callers[2], { project_id })).toEqual([]);
});

test("a task about the user is changed by its id from anywhere, and only by its own account", async () => {
  const machine = world();
  const app = await machine.serve();
  const path = machine.repository("api");
  const { id } = await app.save("task", "Renew my key.", { everywhere });
  const blocker = await app.save("task", "Find the form.", { path });
  expect(await app.call("update_task", { path, id, priority: 0 })).toMatchObject({ project_id: "@me", priority: 0 });
  expect(await app.error("update_task", { path, id, blocked_by: [blocker.id] })).toContain("no queue");

  const token = await (await startServer(machine)).connect(await tokenOf(machine, "limited", "--projects", "api"));
  expect(await token.error("update_task", { project_id: "api", id, status: "done" })).toContain("no task");
  const own = await token.save("task", "Rotate myself.", { everywhere });
  expect(await token.call("update_task", { id: own.id, status: "done" })).toMatchObject({ status: "done" });
  expect((await app.context({ path })).inherited).toMatchObject([{ note: "Renew my key.", priority: 0 }]);

  expect((await machine.run(["done", id])).stdout).toContain("is done: Renew my key.");
  expect(await inherited(app, { path })).toEqual([]);
});

describe.each([
  ["AnythingLLM", anythingLlm],
  ["Foundry", foundry],
  ["GitHub", gitHub],
])("%s", (_name, start) => {
  test("gets only what is published, which reaches the user's other machine and no token", async () => {
    const { machine } = await withRemote(start);
    const [here, there] = [machine(), machine()];
    const save = (on, note, more) => on.offline("append_project_note", { kind: "memo", note, everywhere, ...more });
    const project_id = "api";
    await here.offline("create_project_context", { project_id });
    await save(here, "I like wombats.", { topic: "animal" });
    const { id } = await save(here, "I like quokkas.", { topic: "animal" });
    await save(here, "I fear numbats.");
    await here.sync();
    const app = await there.serve();
    expect(await inherited(app, { project_id })).toEqual([]);

    expect((await here.run(["publish", id])).code).toBe(0);
    await here.sync();
    expect(await inherited(app, { project_id })).toEqual(["I like quokkas."]);
    expect(JSON.stringify(await there.exported())).not.toMatch(/wombats|numbats/);
    const remote = await (await startServer(there)).connect(await tokenOf(there, "all"));
    expect([await inherited(remote, { project_id }), await remote.search("quokkas", { scope: "all" })]).toEqual([
      [],
      [],
    ]);

    const next = await save(there, "I like bilbies.", { topic: "animal" });
    await there.sync();
    await here.sync();
    expect(texts((await here.offline("get_project_context", { project_id })).inherited)).toEqual([
      "I fear numbats.",
      "I like bilbies.",
    ]);
    expect((await here.run(["forget", next.id, "--yes"])).code).toBe(0);
    expect(JSON.stringify(await here.exported())).not.toMatch(/wombats|quokkas|bilbies/);
  });
});

test("a note about the user that names its predecessor and its topic is the one that holds", async () => {
  const app = await world().serve();
  const about = { everywhere: true, topic: "language" };
  const { id } = await app.save("memo", "Answer in French.", about);
  await app.save("memo", "Answer in Dutch.", { ...about, replaces: id });
  expect(texts(await app.notes({ everywhere: true }))).toEqual(["Answer in Dutch."]);
});
