import { expect, test } from "vitest";
import { carry, texts, world } from "../../support/world.js";

async function hubWith(related_paths) {
  const machine = world();
  const app = await machine.serve();
  const create = (project_id, more) => app.call("create_project_context", { project_id, ...more });
  await create("platform", { related_paths: related_paths?.(machine) });
  await app.save("decision", "Log as JSON.", { project_id: "platform", topic: "logging" });
  return { machine, app, create };
}

test("a related folder inherits decisions and pinned notes before its first write", async () => {
  const { app } = await hubWith((machine) => [machine.repository("api"), machine.folder("plain")]);
  await app.save("memo", "Staging is shared.", { project_id: "platform", pinned: true });
  await app.save("task", "Not inherited.", { project_id: "platform" });
  for (const address of [{ path: "~/api" }, { path: "~/plain" }, { project_id: "api" }]) {
    expect((await app.context(address)).inherited).toMatchObject([
      { note: "Staging is shared.", from: "platform" },
      { note: "Log as JSON.", from: "platform" },
    ]);
  }
  expect((await app.call("list_project_contexts")).projects).toHaveLength(1);
});

test("an unrelated repository with a child's name inherits nothing", async () => {
  const { app, machine } = await hubWith((machine) => [machine.repository("work/api")]);
  const path = machine.repository("play/api");
  expect((await app.context({ path })).inherited).toEqual([]);
  await app.save("memo", "Mine.", { path });
  expect((await app.context({ path })).inherited).toEqual([]);
  expect((await app.context({ path: "~/work/api" })).inherited).toHaveLength(1);
});

test("a child's note on the same topic wins there, and only there", async () => {
  const { app, create } = await hubWith();
  await create("api", { hub: "platform" });
  await app.save("decision", "Log as text.", { project_id: "api", topic: "Logging" });
  const { inherited, omitted } = await app.context({ project_id: "api" });
  expect([inherited, omitted]).toEqual([[], {}]);
  expect(texts((await app.context({ project_id: "platform" })).latestDecisions)).toEqual(["Log as JSON."]);
  await app.save("decision", "Log as text.", { project_id: "api", status: "dropped" });
  expect(texts((await app.context({ project_id: "api" })).inherited)).toEqual(["Log as JSON."]);
});

test("a hub shows each child's summary line and open work, and search spans the family", async () => {
  const { app, create } = await hubWith(() => "/nowhere/api, /nowhere/web");
  await app.call("update_project_summary", { project_id: "api", summary: "Orders API.\nMuch more." });
  await app.save("task", "Add paging.", { project_id: "api" });
  await app.save("task", "Add paging to the list.", { project_id: "web", status: "done" });
  await create("stranger", { initial_summary: "Also has paging." });
  expect((await app.context({ project_id: "platform" })).children).toMatchObject([
    { project_id: "web", openTasks: 0 },
    { project_id: "api", summary: "Orders API.", openTasks: 1, tasks: [{ note: "Add paging." }] },
  ]);
  const found = async (query, more) => (await app.search(query, more)).map(({ project_id }) => project_id).sort();
  expect(await found("paging", { project_id: "platform" })).toEqual(["api", "web"]);
  expect(await found("paging json", { project_id: "api" })).toEqual(["api", "platform"]);
  expect(await found("paging")).toEqual(["api", "stranger", "web"]);
});

test("hubs nest, a cycle is refused whole, and none removes a link", async () => {
  const { app, create } = await hubWith(() => "/nowhere/team");
  await create("team");
  await create("api", { hub: "team" });
  expect((await app.context({ project_id: "api" })).inherited).toMatchObject([{ from: "platform" }]);
  for (const cycle of [
    { project_id: "platform", hub: "api" },
    { project_id: "api", hub: "api" },
    { project_id: "api", related_paths: "/x/platform" },
  ]) {
    expect(await app.error("create_project_context", { ...cycle, title: "Changed" })).toContain("cycle");
  }
  expect(JSON.stringify(await app.call("list_project_contexts"))).not.toContain("Changed");
  await create("team", { hub: "None" });
  expect((await app.context({ project_id: "api" })).inherited).toEqual([]);
});

test("a cycle formed by a merge is read once round", async () => {
  const [one, two] = [await hubWith(), await hubWith()];
  await one.create("api", { hub: "platform" });
  await two.create("api");
  await two.create("platform", { hub: "api" });
  await carry(two.machine, one.machine);
  expect(texts((await one.app.context({ project_id: "api" })).inherited)).toEqual(["Log as JSON."]);
});

test("Windows and WSL spellings name one folder", async () => {
  const { app, create } = await hubWith(() => "C:\\Code\\Api");
  expect((await create("platform", { related_paths: "/mnt/c/code/api/" })).related_paths).toBe(1);
  expect((await app.context({ path: "/mnt/c/Code/Api" })).inherited).toHaveLength(1);
  expect((await create("platform", { remove_paths: "/mnt/c/code/api" })).related_paths).toBe(0);
});

test("a second create updates what it names and loses nothing", async () => {
  const { app, create } = await hubWith();
  const setup = { title: "Platform", initial_summary: "At the start.", related_paths: "/nowhere/api" };
  await create("platform", setup);
  await app.call("update_project_summary", { project_id: "platform", summary: "Months later." });
  await create("platform", setup);
  expect(await create("Platform", { related_paths: "/nowhere/web" })).toMatchObject({
    created: false,
    related_paths: 2,
  });
  expect(await app.context({ project_id: "platform" })).toMatchObject({
    title: "Platform",
    currentContext: "Months later.",
    latestDecisions: [{}],
  });
});

test("a hub may list its own folder, as story-teller's set-up does", async () => {
  const { app, create } = await hubWith(() => "/home/user/projects/platform,/home/user/projects/tool-wsl");
  await app.save("task", "Document it.", { project_id: "tool-wsl", status: "open" });
  expect((await app.call("list_project_contexts")).projects).toMatchObject([
    { project_id: "tool-wsl", hub: "platform", openTasks: 1 },
    { project_id: "platform", hub: null, openTasks: 0 },
  ]);
  expect((await create("tool-wsl")).created).toBe(false);
});
