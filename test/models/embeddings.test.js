import sql from "sql-template-tag";
import { expect, test } from "vitest";
import { withBook } from "../support/book.js";
import { listen, startEmbedder } from "../support/embeddings.js";
import { capture, runHook, withConversation } from "../support/hooks.js";
import { startProvider } from "../support/provider.js";
import { startServer, tokenOf } from "../support/server.js";
import { openMachineStore } from "../support/store.js";
import { importNotes, texts, world } from "../support/world.js";

const RELEASES = "Releases go out on Tuesdays.";
const project_id = "api";
const PATIENTLY = { timeout: 60_000 };
const filler = (count) => Array.from({ length: count }, (_, index) => `Filler number ${index}.`);
const memos = (notes) => notes.map((note) => ({ kind: "memo", note }));

async function embeddings(machine, ...commands) {
  for (const command of commands)
    expect(await machine.run(["embeddings", command])).toMatchObject({ code: 0, stderr: "" });
}

async function withNotes(notes, settings) {
  const embedder = await startEmbedder();
  const machine = world({ ...embedder.env, ...settings });
  await importNotes(machine, project_id, memos(notes));
  const call = async (tool, args, where) =>
    JSON.parse((await machine.run(["call", tool, JSON.stringify(args)], where)).stdout);
  const search = async (query, more, where) =>
    (await call("search_memory", { query, project_id, ...more }, where)).hits;
  const status = async (where) => JSON.parse((await machine.run(["embeddings", "status", "--json"], where)).stdout);
  return { embedder, machine, call, search, status };
}

async function countVectors(machine) {
  const { journal } = openMachineStore(machine);
  return journal.read(async ({ scope }) => (await scope.tx.all(sql`select num from vectors`)).length);
}

test("a note is found in other words, says so, and is found by words alone once embeddings are off", async () => {
  const { machine, call, search, status } = await withNotes([RELEASES, "We ship from Leeds.", ...filler(600)]);
  await embeddings(machine, "on");
  expect(await status()).toMatchObject({ state: "on", model: "openai:small", done: 0 });
  await embeddings(machine, "update");
  const { done, total } = await status();
  expect(done).toBe(total);
  const hits = await search("when do we ship?");
  expect(hits.slice(0, 2).map(({ text, by_meaning }) => [text, by_meaning])).toEqual([
    ["We ship from Leeds.", undefined],
    [RELEASES, true],
  ]);
  const context = await call("get_project_context", { project_id, focus: "the launch", max_tokens: 300 });
  expect(JSON.stringify(context)).toContain(RELEASES);
  // Several notes are a little like any query, by chance.
  expect((await search("what do wages come to?")).map(({ by_meaning }) => by_meaning)).toEqual([true, true, true]);

  await embeddings(machine, "off");
  expect(texts(await search("when do we ship?"))).toEqual(["We ship from Leeds."]);
  expect(await countVectors(machine)).toBe(0);
});

test("a running server follows on, other processes' writes, replacement and forget", async () => {
  const { machine } = await withNotes(filler(3));
  const app = await machine.serve();
  const found = async (more) =>
    texts(await app.search("launch", { project_id, ...more })).filter((text) => /Releases/.test(text));
  await embeddings(machine, "on");
  await importNotes(machine, project_id, [{ kind: "decision", note: RELEASES, topic: "when" }]);
  await expect.poll(found, PATIENTLY).toEqual([RELEASES]);
  const { id } = await app.save("decision", "Releases wait for Friday.", { project_id, topic: "when" });
  await expect.poll(found, PATIENTLY).toEqual(["Releases wait for Friday."]);
  expect(await found({ include_history: true })).toHaveLength(2);

  expect(await machine.run(["forget", id])).toMatchObject({ code: 0 });
  expect(await countVectors(machine)).toBe(3);
  // It may be given the number of a vector that was erased.
  await app.save("memo", "The dog sleeps.", { project_id });
  await expect
    .poll(async () => texts(await app.search("puppy", { project_id })), PATIENTLY)
    .toContain("The dog sleeps.");
  expect(await found({ include_history: true })).toEqual([]);
});

test("work goes newest first, resumes after a failure, and is done once by two processes", async () => {
  const notes = filler(100);
  const { embedder, machine } = await withNotes(notes, { OPENAI_API_KEY: "sk-secret-1234567890" });
  await embeddings(machine, "on");
  embedder.texts.length = 0;
  embedder.before = async () => embedder.texts.length > 0 && 503;
  const failed = await machine.run(["embeddings", "update"]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("Overloaded, Bearer [OPENAI_API_KEY]") });
  expect(embedder.texts.toSorted()).toEqual(notes.slice(-32).toSorted());
  embedder.before = async () => {};
  await Promise.all([embeddings(machine, "update"), embeddings(machine, "update")]);
  expect(embedder.texts.toSorted()).toEqual(notes.toSorted());
});

test("what is forgotten while it is being embedded gets no vector", async () => {
  const { embedder, machine, search } = await withNotes([RELEASES]);
  const [{ id }] = await search("Tuesdays");
  await embeddings(machine, "on");
  embedder.before = async () => void (await machine.run(["forget", id]));
  await embeddings(machine, "update");
  expect([embedder.texts.includes(RELEASES), await countVectors(machine)]).toEqual([true, 0]);
});

test("a model that fails, or one that nobody switched on, leaves search to words, and doctor says why", async () => {
  const { embedder, machine, search, status } = await withNotes([RELEASES]);
  await embeddings(machine, "on", "update");
  const large = { env: { THROUGHLINE_EMBEDDING_MODEL: "openai:large" } };
  expect(await search("ship", {}, large)).toEqual([]);
  expect((await machine.run(["doctor"], large)).stdout).toMatch(/switched on for openai:small.*name openai:large/);
  await machine.run(["embeddings", "on"], large);
  expect(await status(large)).toMatchObject({ model: "openai:large", done: 0 });
  await machine.run(["embeddings", "update"], large);
  expect(texts(await search("ship", {}, large))).toEqual([RELEASES]);

  embedder.before = async () => 500;
  expect(texts(await search("ship on Tuesdays", {}, large))).toEqual([RELEASES]);
  expect((await machine.run(["doctor"], large)).stdout).toMatch(/search goes by words.*Overloaded/);
});

test("threads are listed and recalled by meaning, past a turn's start and without their speakers' names", async () => {
  const { embedder, machine, call } = await withNotes(["Any."]);
  const long = `${filler(60).join(" ")} Thanks, Ada! Our hound is called Pip.`;
  const turns = [...filler(50), long, ...filler(300)].map((content, at) => ({
    role: at % 2 ? "assistant" : "user",
    name: at % 2 ? "Ada" : "Bo",
    content,
  }));
  await machine.run(["import", machine.file("pets.json", JSON.stringify(turns)), "--thread", "pets"]);
  await embeddings(machine, "on", "update");
  const { threads } = await call("list_threads", { query: "puppy" });
  expect(threads).toMatchObject([{ thread_id: "pets", match: { turn: 51, by_meaning: true } }]);

  const provider = await startProvider({ m: "Pip." });
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = provider.env;
  const env = {
    ANTHROPIC_API_KEY,
    ANTHROPIC_BASE_URL,
    THROUGHLINE_MODELS: "anthropic:m",
    THROUGHLINE_CONTEXT_TOKENS: "2000",
  };
  await call("chat", { thread_id: "pets", message: "Ada's puppy?" }, { env }).finally(provider.close);
  expect(provider.requests[0].text).toContain("Our hound is called Pip");
  expect(embedder.texts.join()).not.toContain("Ada");
});

test("a token finds by meaning only what it may see, and hooks never ask the model", async () => {
  const { embedder, machine } = await withNotes([RELEASES]);
  await importNotes(machine, "other", memos(["The launch is secret."]));
  const { chat } = withConversation(machine);
  await capture(machine, chat.prompt("A private release.").reply("Noted."));
  await embeddings(machine, "on", "update");
  const sent = embedder.texts.length;
  await runHook(machine, "prompt", chat, { prompt: "When do we ship the next thing?" });
  expect(embedder.texts).toHaveLength(sent);

  const server = await startServer(machine);
  const holder = await server.connect(await tokenOf(machine, "one", "--projects", project_id));
  await expect.poll(async () => texts(await holder.search("ship", { scope: "all" })), PATIENTLY).toEqual([RELEASES]);
  const owner = await machine.serve();
  await expect
    .poll(async () => texts(await owner.search("ship", { scope: "all" })), PATIENTLY)
    .toContain("A private release.");
});

test("a server elsewhere is named and agreed to, gets nothing private, and keeps to the daily limit", async () => {
  const { embedder, machine } = await withNotes([RELEASES, "Leeds."]);
  await capture(machine, withConversation(machine).chat.prompt("Quokka plans.").reply("Quokka noted."));
  const elsewhere = {
    OPENAI_BASE_URL: embedder.env.OPENAI_BASE_URL.replace("127.0.0.1", "elsewhere.test"),
    NODE_OPTIONS: `--import=${new URL("../support/elsewhere.mjs", import.meta.url)}`,
  };
  const run = (args, env) => machine.runProcess(args, { env: { ...elsewhere, ...env } });
  expect(await run(["embeddings", "on"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/elsewhere\.test:\d+.*about \d+ tokens/),
  });
  expect(embedder.texts).toEqual([]);
  expect(await run(["embeddings", "on", "--yes"])).toMatchObject({ code: 0 });
  expect((await run(["embeddings", "update"], { THROUGHLINE_DAILY_TOKEN_LIMIT: "81" })).stderr).toContain(
    "daily limit of 81",
  );
  expect(embedder.texts).not.toContain(RELEASES);
  expect(await run(["embeddings", "update"])).toMatchObject({ code: 0 });
  await run(["call", "search_memory", JSON.stringify({ query: "ship <private>Quokka</private>" })]);
  expect(embedder.texts).toEqual(expect.arrayContaining([RELEASES, "ship [private]"]));
  expect(embedder.texts.join()).not.toContain("Quokka");
  const { usage } = JSON.parse((await machine.run(["usage", "--json"])).stdout);
  expect(usage).toMatchObject([{ model: "openai:small", job: "embeddings", input_tokens: 10 * embedder.texts.length }]);
});

test("text does not follow a redirect", async () => {
  const { embedder, machine } = await withNotes([RELEASES]);
  const url = await listen((request, response) =>
    response.writeHead(307, { location: embedder.url + request.url }).end(),
  );
  expect(await machine.run(["embeddings", "on"], { env: { OPENAI_BASE_URL: `${url}/v1` } })).toMatchObject({ code: 1 });
  expect(embedder.texts).toEqual([]);
});

test("a manuscript is searched by meaning as it is edited, and the writer recalls by it", async () => {
  const embedder = await startEmbedder();
  const settings = { ...embedder.env, STORYWRIGHT_PRIOR_CHAPTERS_MAX_COUNT: "1" };
  const { machine, app, fill, byHand, prompt } = await withBook({ chapters: 0, settings });
  await fill("Their ferry sank at dusk.", "Nothing happened.", "It rained.");
  await app.call("add_chapter", { title: "Salvage", synopsis: "A vessel gets raised." });
  expect(await prompt(4)).not.toContain("ferry sank");
  await embeddings(machine, "on", "update");
  const hits = async (query) => (await app.call("search_manuscript", { query })).hits;
  await expect
    .poll(() => hits("boat"), PATIENTLY)
    .toContainEqual({ chapter: 1, line: 1, text: "Their ferry sank at dusk.", by_meaning: true });
  expect(await prompt(4)).toContain("ferry sank");
  byHand(2, "A hound barked.");
  await expect.poll(async () => texts(await hits("puppy")), PATIENTLY).toContain("A hound barked.");
});

test("a text that the server refuses holds up no other, and a server that refuses all is not taken for done", async () => {
  const { embedder, machine, search } = await withNotes([RELEASES, "Unwelcome.", ...filler(5)]);
  await embeddings(machine, "on");
  embedder.before = async () => 400;
  expect((await machine.run(["embeddings", "update"])).code).toBe(1);
  embedder.before = async (sent) => sent.includes("Unwelcome.") && 400;
  await embeddings(machine, "update");
  expect((await search("when do we ship?"))[0].text).toBe(RELEASES);
  expect(await countVectors(machine)).toBe(6);
});
