import { expect, test } from "vitest";
import { threadsOpenTo } from "../../../src/features/threads/access.ts";
import { allMessages, filler, withModels } from "../../support/chat.js";
import { startServer, tokenOf } from "../../support/server.js";
import { carry, texts, world } from "../../support/world.js";

const ORIGIN = "https://example.com/team/platform.git";

/** The project `api`, under the hub `platform`. */
async function team() {
  const { machine, app, provider } = await withModels({ m: "Noted." });
  await app.save("decision", "The ledger code is quokka.", { path: ORIGIN });
  await app.call("create_project_context", { project_id: "api", hub: "platform" });
  const server = await startServer(machine);
  const connect = async (name, projects) => server.connect(await tokenOf(machine, name, "--projects", projects));
  return { machine, app, provider, connect };
}

const listIds = async (app) => (await app.call("list_threads")).threads.map(({ thread_id }) => thread_id).sort();

const READS = [
  ["get_thread", {}],
  ["fork_thread", { turn: 999 }],
  ["list_artifacts", {}],
  ["get_artifact", { filename: "plan" }],
  ["search_memory", { query: "quokka" }],
  ["update_artifact", { filename: "plan", content: "Changed." }],
  ["delete_artifact", { filename: "plan" }],
];
const WRITES = [
  ["chat", { message: "Is it quokka?" }],
  ["ask_models", { message: "Is it quokka?" }],
  ["save_artifact", { title: "plan", content: "Mine, quokka." }],
  ["set_model_preference", { model: "openai:m" }],
];

/** All that a token is told of one id, less that id and whatever is random. */
async function observe(remote, thread_id, calls) {
  const seen = [];
  for (const [tool, args] of calls) seen.push(await remote.raw(tool, { ...args, thread_id }));
  seen.push(await remote.call("list_threads"), await remote.call("list_threads", { query: thread_id }));
  seen.push(await remote.client.listResources());
  return JSON.stringify(seen)
    .replaceAll(thread_id, "ID")
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|(?<="id\\?":\\?")\w+/g, "");
}

test.each(WRITES)("a hidden thread's id is as an unused one, before and after %s", async (...write) => {
  const { app, machine, provider, connect } = await team();
  await app.call("chat", { thread_id: "diary", message: "A wombat and a quokka." });
  await app.call("save_artifact", { thread_id: "diary", title: "plan", content: "Wombat." });
  const readHidden = async () => Object.values(await machine.exported()).filter((text) => /wombat/i.test(text));
  const before = await readHidden();
  provider.requests.length = 0;

  const calls = [...READS, write, ...READS, ...WRITES, ...READS];
  const seen = await observe(await connect("ana", "api"), "diary", calls);
  expect(seen).toBe(await observe(await connect("bo", "api"), "other", calls));
  expect(seen).toContain("Noted.");
  expect(seen + JSON.stringify(provider.requests)).not.toMatch(/wombat|~2/i);
  expect(await readHidden()).toEqual(before);
});

test("tokens that choose one id keep their own threads, which the owner can tell apart and carry", async () => {
  const { app, machine, connect } = await team();
  const [ana, bo, cy] = [await connect("ana", "api"), await connect("bo", "api"), await connect("cy", "api")];
  const readFirst = async (client, id) => texts(await allMessages(client, id))[0];
  await app.call("chat", { thread_id: "diary", message: "Owner" });
  await ana.call("chat", { thread_id: "diary", message: "Ana" });
  await bo.call("chat", { thread_id: "diary", message: "Bo" });
  expect(await ana.error("get_thread", { thread_id: "diary~2" })).toContain("There is no thread");
  await ana.call("chat", { thread_id: "diary", message: "For all", project_id: "api" });
  expect([await readFirst(ana, "diary"), await readFirst(bo, "diary"), await readFirst(cy, "diary")]).toEqual([
    "Ana",
    "Bo",
    "Ana",
  ]);

  const elsewhere = world();
  await carry(machine, elsewhere);
  expect(await listIds(await elsewhere.serve())).toEqual(["diary", "diary~2", "diary~3"]);
  expect(await readFirst(app, "diary~3")).toBe("Bo");
  const { thread_id: fork } = await bo.call("fork_thread", { thread_id: "diary" });
  expect(await bo.call("get_thread", { thread_id: fork })).toMatchObject({ thread_id: fork, turns: 2 });
});

test("a thread that was shown a hub's notes needs the hub too, and so do its forks", async () => {
  const { app, provider, connect } = await team();
  const [narrow, wide] = [await connect("ana", "api"), await connect("bo", "api,platform")];
  await narrow.call("chat", { thread_id: "t", message: "Hi", project_id: "api" });
  expect(provider.requests[0].text).not.toContain("quokka");
  expect([await listIds(narrow), await listIds(wide)]).toEqual([["t"], ["t"]]);

  await app.call("chat", { thread_id: "t", message: "And the ledger?" });
  expect(provider.requests[1].text).toContain("quokka");
  const fork = async (turn) => (await app.call("fork_thread", { thread_id: "t", turn })).thread_id;
  const [early, late] = [await fork(2), await fork(4)];
  await app.call("create_project_context", { project_id: "api", hub: "none" });
  await app.call("chat", { thread_id: "t", message: "Alone now" });
  expect([await listIds(narrow), await listIds(wide)]).toEqual([[early], [early, late, "t"].sort()]);
  expect(await narrow.search("ledger", { scope: "all" })).toEqual([]);
});

test("a hub's thread that was shown its children needs them too, and an imported one needs no hub", async () => {
  const { app, machine, connect } = await team();
  await app.call("chat", { thread_id: "t", message: "Hi", project_id: "platform" });
  const file = machine.file("old.json", JSON.stringify(filler(2)));
  expect((await machine.run(["import", file, "--thread", "old", "--project", "api"])).code).toBe(0);
  const seen = [];
  for (const projects of ["platform", "api", "platform,api"])
    seen.push(await listIds(await connect(`token${seen.length}`, projects)));
  expect(seen).toEqual([[], ["old"], ["old", "t"]]);
});

test("a linked thread that does not say what it was shown needs its project's hubs", () => {
  const catalogue = new Map([["old", [{ body: { name: "project", value: "api" } }]]]);
  const listOpen = (projects) => threadsOpenTo(catalogue, "ana", projects, () => ["platform"]);
  expect([listOpen(["api"]), listOpen(["api", "platform"])]).toEqual([[], ["old"]]);
});

test("a token cannot put its chat into the searches of a project that is hidden from it", async () => {
  const { app, connect } = await team();
  await (await connect("ana", "api")).call("chat", { message: "A wombat.", path: ORIGIN });
  expect(await app.search("wombat", { project_id: "platform" })).toEqual([]);
  expect(texts(await app.search("wombat", { scope: "threads" }))).toContain("A wombat.");
});
