import { join } from "node:path";
import { expect, test } from "vitest";
import { carry, inRepository, texts, world } from "../../support/world.js";

test("replaces retires a note, and history_of shows the chain from either end", async () => {
  const { app } = await inRepository();
  const first = await app.save("decision", "Store sessions in Redis.");
  const second = await app.save("decision", "Store sessions in PostgreSQL.", { replaces: first.id });
  expect(second.replaced).toBe(first.id);
  expect(texts((await app.context()).latestDecisions)).toEqual(["Store sessions in PostgreSQL."]);
  for (const { id } of [first, second]) {
    expect(await app.notes({ history_of: id })).toMatchObject([
      { id: second.id },
      { id: first.id, replaced_by: second.id },
    ]);
  }
});

test("a decision can return, and a topic's letter case does not count", async () => {
  const { app } = await inRepository();
  await app.save("decision", "Tabs.", { topic: "Indentation" });
  await app.save("decision", "Spaces.", { topic: " indentation " });
  expect((await app.save("decision", "Tabs.", { topic: "INDENTATION" })).duplicate).toBeUndefined();
  expect(texts((await app.context()).latestDecisions)).toEqual(["Tabs."]);
  expect(texts(await app.notes({ history_of: "indentation" }))).toEqual(["Tabs.", "Spaces.", "Tabs."]);
});

test("a replacement keeps its predecessor's topic and pin", async () => {
  const { app } = await inRepository();
  const { id } = await app.save("decision", "Tabs.", { topic: "indentation", pinned: true });
  await app.save("decision", "Spaces.", { replaces: id });
  expect(await app.notes()).toMatchObject([{ note: "Spaces.", topic: "indentation", pinned: true }]);
  await app.save("decision", "Whatever the formatter does.", { topic: "indentation", pinned: false });
  expect((await app.notes()).map(({ pinned }) => pinned)).toEqual([undefined]);
});

test("one write can retire a named note and the holder of its topic", async () => {
  const { app } = await inRepository();
  const named = await app.save("memo", "We may want a queue.");
  const holder = await app.save("decision", "No queue.", { topic: "queue" });
  const saved = await app.save("decision", "Use NATS.", { topic: "queue", replaces: named.id });
  expect(saved).toMatchObject({ replaced: named.id, also_replaced: [holder.id] });
  expect(texts(await app.notes())).toEqual(["Use NATS."]);
});

test("replacing a replaced note names its successor, but the same call sent twice is a duplicate", async () => {
  const { app } = await inRepository();
  const first = await app.save("decision", "One.");
  const second = await app.save("decision", "Two.", { replaces: first.id });
  expect(await app.save("decision", "Two.", { replaces: first.id })).toMatchObject({ id: second.id, duplicate: true });
  expect(await app.error("append_project_note", { kind: "decision", note: "Three.", replaces: first.id })).toContain(
    second.id,
  );
  expect(await app.error("append_project_note", { kind: "memo", note: "x", replaces: "nonsense" })).toContain(
    "list_project_notes",
  );
  expect(texts(await app.notes())).toEqual(["Two."]);
});

test.each([
  { status: "blocked" },
  { status: "in review" },
  { topic: "release" },
  { pinned: true },
  { files: ["a.ts"] },
])("a current note's text is a duplicate unless it brings %o", async (news) => {
  const { app } = await inRepository();
  const first = await app.save("task", "Ship it.");
  expect(await app.save("task", "Ship it.", { status: "open" })).toMatchObject({ id: first.id, duplicate: true });
  const second = await app.save("task", "Ship it.", news);
  expect(second.replaced).toBe(first.id);
  for (const again of [news, {}])
    expect(await app.save("task", "Ship it.", again)).toMatchObject({ id: second.id, duplicate: true });
  expect(await app.notes()).toMatchObject([news]);
});

test("done and dropped take any kind out of the context, and saving the text again reopens it", async () => {
  const { app } = await inRepository();
  await app.save("task", "Write the docs.");
  await app.save("risk", "The disk may fill.");
  await app.save("task", "Write the docs.", { status: " Done " });
  await app.save("risk", "The disk may fill.", { status: "dropped" });
  expect(await app.context()).toMatchObject({ openTasks: [], notes: [] });
  expect(texts(await app.notes({ status: "done" }))).toEqual(["Write the docs."]);
  expect(await app.notes({ status: "all" })).toHaveLength(2);
  await app.save("task", "Write the docs.");
  expect((await app.context()).openTasks).toMatchObject([{ status: "open" }]);
});

test("any other status is a label that counts as open", async () => {
  const { app } = await inRepository();
  await app.save("task", "Plain.");
  await app.save("task", "Labelled.", { status: "In review" });
  expect((await app.context()).openTasks).toMatchObject([{ status: "In review" }, { status: "open" }]);
  expect(texts(await app.notes({ status: "in review" }))).toEqual(["Labelled."]);
  expect(await app.notes({ status: "open" })).toHaveLength(2);
});

test("similar names decisions on the same subject and replaces none", async () => {
  const { app } = await inRepository();
  const rival = await app.save("decision", "Use tabs for indentation.");
  await app.save("decision", "Use PostgreSQL for the orders service.");
  await app.save("memo", "Indentation came up in review.");
  const saved = await app.save("decision", "Use spaces for indentation.");
  expect(saved.similar.map(({ id }) => id)).toEqual([rival.id]);
  expect((await app.save("decision", "Use Kafka for the billing service.")).similar).toBeUndefined();
  expect((await app.context()).latestDecisions).toHaveLength(4);
});

test("files are cited from the top of the repository", async () => {
  const { app, cwd } = await inRepository();
  await app.save("memo", "See these.", { files: [join(cwd, "src", "a.ts"), "src\\b.ts", "./c.ts"] });
  expect((await app.notes())[0].files).toEqual(["src/a.ts", "src/b.ts", "c.ts"]);
});

test("two machines that disagree show a conflict until the next write, and agreement counts once", async () => {
  const machines = [world(), world()];
  const origin = "https://example.com/team/api.git";
  const apps = await Promise.all(
    machines.map((machine) => machine.serve({ cwd: machine.repository("api", { origin }) })),
  );
  for (const [index, app] of apps.entries()) {
    await app.save("decision", ["Tabs.", "Spaces."][index], { topic: "indentation" });
    await app.save("decision", "MIT.", { topic: "licence" });
  }
  await carry(machines[1], machines[0]);
  const context = await apps[0].context();
  expect(texts(context.conflicts).sort()).toEqual(["Spaces.", "Tabs."]);
  expect(texts(context.latestDecisions)).toEqual(["MIT."]);
  expect((await apps[0].save("decision", "Tabs.", { topic: "indentation" })).duplicate).toBeUndefined();
  await carry(machines[0], machines[1]);
  const settled = await apps[1].context();
  expect([settled.conflicts, texts(settled.latestDecisions)]).toEqual([[], ["Tabs.", "MIT."]]);
});

test("text comes back exactly as given", async () => {
  const { app } = await inRepository();
  for (const note of [
    "a\0b",
    "one\r\ntwo\r",
    " 👩‍👩‍👧 \n",
    "\u202bשלום עולם\u202c مرحبا",
    "\ufeffe\u0301",
    "'; drop table entries; --",
  ]) {
    const { id } = await app.save("memo", note);
    expect(texts(await app.notes({ id }))).toEqual([note]);
    await app.call("update_project_summary", { summary: note });
    expect((await app.context()).currentContext).toBe(note);
  }
});

test("the same words under another topic are another decision", async () => {
  const { app } = await inRepository();
  for (const [note, topic] of [
    ["Use PostgreSQL.", "orders"],
    ["Use PostgreSQL.", "billing"],
    ["Use SQLite.", "billing"],
  ]) {
    await app.save("decision", note, { topic });
  }
  expect(await app.notes()).toMatchObject([{ note: "Use SQLite." }, { topic: "orders" }]);
});

test("a stray space does not keep a task open, nor a reason hide a contradiction", async () => {
  const { app } = await inRepository();
  await app.save("task", "Fix login");
  await app.save("task", "Fix login ", { status: "done" });
  expect(await app.notes()).toEqual([]);
  const { id } = await app.save("decision", "Use Redis for sessions because it is already deployed.");
  expect(await app.save("decision", "Store sessions in Postgres so we can drop a service.")).toMatchObject({
    similar: [{ id }],
  });
});

test("a long list of files pushes no note out", async () => {
  const { app } = await inRepository();
  await app.save("task", "Short");
  const files = Array.from(
    { length: 400 },
    (_, index) => `packages/service-${index}/src/components/deep/Component.tsx`,
  );
  const { id } = await app.save("task", "Refactor these", { files });
  expect(texts((await app.context({ max_tokens: 600 })).openTasks)).toEqual(["Refactor these", "Short"]);
  expect(await app.notes({ id, max_tokens: 2000 })).toMatchObject([{ files_omitted: expect.any(Number) }]);
  expect(await app.notes({ id, max_tokens: 20_000 })).toMatchObject([{ files }]);
});

test.each([
  ["OAuth2", "oauth"],
  ["useGraphQLQuery", "graphql"],
  ["v20.19.1", "v20"],
])("%s is found by %s", async (name, query) => {
  const { app } = await inRepository();
  await app.save("memo", `We need ${name} here.`);
  expect(await app.search(query)).toHaveLength(1);
});
