import { expect, test } from "vitest";
import { runHook, withConversation } from "../../support/hooks.js";
import { carry, importNotes, inRepository, texts, world } from "../../support/world.js";

const OLD = ["Mail goes out through Sendmail.", { keywords: ["email", "delivery", "provider", "SMTP"] }];
const NEW = ["We have moved to Postmark.", { keywords: ["email", "provider", "transactional", "delivery"] }];

const readMarks = async (app, args) => {
  const { latestDecisions, inherited } = await app.context(args);
  return [...latestDecisions, ...inherited].map(({ note, may_replace, may_be_replaced_by }) => [
    note,
    may_replace,
    may_be_replaced_by,
  ]);
};
const unmarked = (...notes) => notes.map((note) => [note, undefined, undefined]);

async function withReversal() {
  const { app, machine, cwd } = await inRepository();
  const older = await app.save("decision", ...OLD);
  const newer = await app.save("decision", ...NEW);
  return { app, machine, cwd, older, newer };
}

test("keywords find a note, cost a context nothing, travel with it, and pass to its successor", async () => {
  const { app, machine, cwd } = await inRepository();
  const { id } = await app.save("decision", "Deploys wait for Thursday.", { keywords: "Ship, release schedule" });
  expect(texts(await app.search("When do we ship?"))).toEqual(["Deploys wait for Thursday."]);
  expect(JSON.stringify(await app.context())).not.toContain("schedule");
  const second = await app.save("decision", "Deploys wait for Monday.", { replaces: id });
  expect((await app.notes())[0].keywords).toEqual(["Ship", "release schedule"]);
  const prompt = "What is the release schedule?";
  expect(await runHook(machine, "prompt", withConversation(machine, cwd).chat, { prompt })).toContain("Monday");
  await app.save("decision", "Deploys are continuous.", { replaces: second.id, keywords: ["cadence"] });
  const other = world();
  await carry(machine, other);
  const there = await other.serve();
  expect((await there.notes({ project_id: "api" }))[0].keywords).toEqual(["cadence"]);
  expect(texts(await there.search("cadence"))).toEqual(["Deploys are continuous."]);
});

test("keywords can be added to a note or corrected, are masked and bounded, and come from an import", async () => {
  const { app, machine } = await inRepository();
  await app.save("memo", "Kept.");
  const keywords = [`ghp_${"aB3".repeat(12)}`, ..."bcdefghij"];
  const added = await app.save("memo", "Kept.", { keywords });
  expect(added).toMatchObject({
    keywords_omitted: ["i", "j"],
    masked: [expect.any(String)],
    replaced: expect.any(String),
  });
  expect(await app.save("memo", "Kept.", { keywords: ["other"] })).toMatchObject({ duplicate: true });
  await app.save("memo", "Kept.", { keywords: ["quokka"], replaces: added.id });
  await importNotes(machine, "api", [{ kind: "memo", note: "Imported.", keywords: ["quokka"] }]);
  expect(texts(await app.search("quokka")).sort()).toEqual(["Imported.", "Kept."]);
  expect(machine.storedBytes().includes("ghp_")).toBe(false);
});

test("a reversal in other words is named, and both notes are marked until one replaces the other", async () => {
  const { app, machine, cwd, older, newer } = await withReversal();
  expect(newer.similar).toMatchObject([{ id: older.id }]);
  expect(await readMarks(app)).toEqual([
    [NEW[0], [older.id], undefined],
    [OLD[0], undefined, [newer.id]],
  ]);
  expect((await machine.run(["resume"], { cwd })).stdout).toContain(`may replace ${older.id}`);
  const { at } = (await app.notes())[0];
  const settled = await app.call("settle_notes", { id: newer.id, other: older.id, outcome: "replaces" });
  expect(await readMarks(app)).toEqual(unmarked(NEW[0]));
  expect((await app.notes({ id: older.id }))[0].replaced_by).toBe(settled.id);
  expect(await app.notes()).toMatchObject([{ id: settled.id, at }]);
  expect(await app.error("settle_notes", { id: settled.id, other: older.id, outcome: "both_hold" })).toContain(
    "already replaced",
  );
});

test("a pair that both hold is never raised again, here or on another machine", async () => {
  const { app, machine, older, newer } = await withReversal();
  await app.call("settle_notes", { id: older.id, other: newer.id, outcome: "both_hold" });
  expect(await readMarks(app)).toEqual(unmarked(NEW[0], OLD[0]));
  const other = world();
  await carry(machine, other);
  const there = await other.serve();
  for (const [note, more] of [OLD, NEW])
    expect(await there.save("decision", note, { ...more, project_id: "api", pinned: true })).not.toHaveProperty(
      "similar",
    );
  expect(await readMarks(there, { project_id: "api" })).toEqual(unmarked(NEW[0], OLD[0]));
});

test("a mark outlasts pinning, and ends when either note is dropped, corrected or forgotten", async () => {
  const endings = [
    ({ app }) => app.save("decision", OLD[0], { status: "dropped" }),
    ({ app }, id) => app.save("decision", "Logs are kept.", { replaces: id, keywords: ["retention"] }),
    ({ machine }, id) => machine.run(["forget", id]),
  ];
  for (const end of endings) {
    const state = await withReversal();
    const { id } = await state.app.save("decision", OLD[0], { pinned: true });
    expect(JSON.stringify(await state.app.context())).toContain(`"may_replace":["${id}"]`);
    await end(state, id);
    expect(JSON.stringify(await state.app.context())).not.toContain("may_");
  }
});

test("a near topic counts, and one shared word does not", async () => {
  const { app } = await inRepository();
  const { id } = await app.save("decision", "One file for each tenant.", { topic: "storage", keywords: ["data"] });
  expect(
    (await app.save("decision", "Charts are drawn on the client.", { keywords: ["data", "graphs"] })).similar,
  ).toBeUndefined();
  const saved = await app.save("decision", "A single cluster, sharded by region.", { topic: "Storage engine" });
  expect(saved.similar).toMatchObject([{ id }]);
});

test("a hub's decision is raised in a child, and replaced for that child alone", async () => {
  const { app } = await inRepository();
  await app.call("create_project_context", { project_id: "hub" });
  for (const project_id of ["api", "web"]) await app.call("create_project_context", { project_id, hub: "hub" });
  const older = await app.save("decision", OLD[0], { ...OLD[1], project_id: "hub" });
  const newer = await app.save("decision", ...NEW);
  expect(newer.similar).toMatchObject([{ id: older.id, from: "hub" }]);
  expect(await readMarks(app)).toEqual([
    [NEW[0], [older.id], undefined],
    [OLD[0], undefined, [newer.id]],
  ]);
  const settled = await app.call("settle_notes", { id: newer.id, other: older.id, outcome: "replaces" });
  expect([settled.overridden, await readMarks(app)]).toEqual([true, unmarked(NEW[0])]);
  expect(await readMarks(app, { project_id: "web" })).toEqual(unmarked(OLD[0]));
});

test.each([
  ["replaces", ["Tabs."]],
  ["both_hold", ["Spaces.", "Tabs."]],
])("a conflict is settled with %s", async (outcome, expected) => {
  const machines = [world(), world()];
  for (const [index, note] of ["Tabs.", "Spaces."].entries())
    await importNotes(machines[index], "api", [{ kind: "decision", note, topic: "indentation" }]);
  await carry(machines[1], machines[0]);
  const [app, project_id] = [await machines[0].serve(), "api"];
  const { conflicts } = await app.context({ project_id });
  const [id, other] = ["Tabs.", "Spaces."].map((text) => conflicts.find(({ note }) => note === text).id);
  expect(await app.error("settle_notes", { project_id, id, other: id, outcome })).toContain("same note");
  await app.call("settle_notes", { project_id, id, other, outcome });
  const context = await app.context({ project_id });
  expect([context.conflicts, texts(context.latestDecisions).sort()]).toEqual([[], expected]);
});

test("an inherited decision that a project has overridden is not recalled there", async () => {
  const { app, machine, cwd } = await inRepository();
  const recall = (prompt) => runHook(machine, "prompt", withConversation(machine, cwd).chat, { prompt });
  await app.call("create_project_context", { project_id: "hub" });
  await app.call("create_project_context", { project_id: "api", hub: "hub" });
  const older = await app.save("decision", OLD[0], { ...OLD[1], project_id: "hub" });
  await app.save("decision", "Indent sources with tabs.", { everywhere: true, topic: "whitespace" });
  const prompts = ["Does mail go out through Sendmail?", "Indent sources with tabs?"];
  expect([await recall(prompts[0]), await recall(prompts[1])].join()).toMatch(/Sendmail.*tabs/s);
  const newer = await app.save("decision", ...NEW);
  await app.call("settle_notes", { id: newer.id, other: older.id, outcome: "replaces" });
  await app.save("decision", "Two spaces.", { topic: "whitespace" });
  expect([await recall(prompts[0]), await recall(prompts[1])].join()).not.toMatch(/Sendmail|tabs/);
});

test.each([[[]], [[0]], [[1]], [[0, 1]]])("notes about the user are settled, with %j published", async (published) => {
  const { app, machine } = await inRepository();
  const own = await app.save("memo", "Any.");
  const saved = [];
  for (const [note, more] of [OLD, NEW]) saved.push(await app.save("decision", note, { ...more, everywhere: true }));
  const [other, id] = saved.map((note) => note.id);
  expect(saved[1].similar).toMatchObject([{ id: other }]);
  for (const index of published) expect(await machine.run(["publish", saved[index].id])).toMatchObject({ code: 0 });
  expect(await app.error("settle_notes", { id: own.id, other, outcome: "replaces" })).toContain("about the user");
  await app.call("settle_notes", { id, other, outcome: "both_hold" });
  expect(await readMarks(app)).toHaveLength(2);
  expect(await app.call("settle_notes", { id, other, outcome: "replaces" })).toMatchObject({ project_id: "@me" });
  expect(await readMarks(app)).toEqual(unmarked(NEW[0]));
});

test("a dropped note cannot replace one that holds", async () => {
  const { app } = await inRepository();
  const { id: other } = await app.save("decision", ...OLD);
  const { id } = await app.save("decision", NEW[0], { status: "dropped" });
  expect(await app.error("settle_notes", { id, other, outcome: "replaces" })).toContain("was dropped");
  expect(await readMarks(app)).toEqual(unmarked(OLD[0]));
});
