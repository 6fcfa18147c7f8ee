import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { carry, git, inRepository, jsonLines, texts, world } from "../../support/world.js";

afterEach(() => vi.useRealTimers());

const withTasks = (app) => ({
  add: async (note, more) => (await app.save("task", note, more)).id,
  next: (args) => app.call("next_task", args),
  update: (id, changes) => app.call("update_task", { id, ...changes }),
  open: async (args) => (await app.context(args)).openTasks,
});

async function withQueue() {
  const place = await inRepository();
  return { ...place, ...withTasks(place.app) };
}

test("a priority is read as people write it, kept by later versions, and refused if it is none", async () => {
  const { app, add, open } = await withQueue();
  const spellings = [
    [0, 0],
    ["0", 0],
    ["P1", 1],
    [" High ", 1],
    ["urgent", 0],
    ["low", 3],
    [4, 4],
    [null, 2],
    ["", 2],
  ];
  for (const [index, [priority]] of spellings.entries()) await add(`Task ${index}.`, { priority });
  expect((await app.notes()).reverse().map(({ priority }) => priority)).toEqual(spellings.map(([, read]) => read));
  for (const priority of [5, -1, 1.5, "soon", true])
    expect(await app.error("append_project_note", { kind: "task", note: "No.", priority })).toContain(
      "0 (the most urgent) to 4",
    );
  await add("Reworded.", { replaces: (await open()).find(({ note }) => note === "Task 6.").id });
  expect((await open()).at(-1)).toMatchObject({ note: "Reworded.", priority: 4 });
  expect((await app.save("task", "Reworded.")).duplicate).toBe(true);
  expect((await app.save("task", "Reworded.", { priority: 3 })).duplicate).toBeUndefined();
  expect(
    (await app.save("decision", "Not a task.", { priority: 1, blocked_by: ["x"], colour: "red" })).ignored,
  ).toEqual(["colour", "priority", "blocked_by"]);
});

test("next_task gives the most urgent ready task, oldest first, however often that was changed", async () => {
  const { add, next, update } = await withQueue();
  expect(await next()).toMatchObject({ task: null, reason: "There is no open task." });
  await add("Trivial.", { priority: 4 });
  const first = await add("First.");
  const second = await add("Second.");
  const urgent = await add("Urgent.", { priority: 0, blocked_by: [second] });
  await add("Stuck.", { priority: 0, status: "blocked" });
  await update(first, { comment: "Looked at it." });
  expect((await next()).task).toMatchObject({ note: "First.", comments: [{ text: "Looked at it." }] });
  expect((await update(first, { status: "done" })).freed).toBeUndefined();
  expect((await next()).task.note).toBe("Second.");
  expect((await update(second, { status: "Fixed" })).freed).toMatchObject([{ id: urgent, note: "Urgent." }]);
  expect((await next()).task.note).toBe("Urgent.");
});

test("a task comes with the current decisions that bear on it, a hub's too", async () => {
  const { app, add, next, machine } = await withQueue();
  machine.file("api/src/pay.ts", "");
  await app.call("create_project_context", { project_id: "platform" });
  await app.call("create_project_context", { hub: "platform" });
  await app.save("decision", "Webhooks are signed with HMAC.", { project_id: "platform" });
  await app.save("decision", "Buttons are blue.");
  await app.save("decision", "Amounts are in cents.", { files: ["src/pay.ts"] });
  await app.save("decision", "Retries use Redis.", { topic: "queue" });
  await app.save("decision", "Switch to SQS.", { topic: "queue" });
  await add("Add retries for webhooks.", { files: ["src/pay.ts"] });
  expect(texts((await next()).decisions).sort()).toEqual([
    "Amounts are in cents.",
    "Switch to SQS.",
    "Webhooks are signed with HMAC.",
  ]);
});

test("links outlast the replacing of either task, and any earlier id names it", async () => {
  const { app, add, update, open, next } = await withQueue();
  const schema = await add("Write the schema.");
  const deploy = await add("Deploy.", { blocked_by: schema, priority: 1 });
  await add("Write the schema, with indexes.", { replaces: schema });
  await add("Deploy to staging.", { replaces: deploy });
  const { id } = await update(schema, { priority: "low" });
  expect((await open())[0]).toMatchObject({ note: "Deploy to staging.", blocked_by: [id] });
  expect(await update(schema, { priority: 3 })).toMatchObject({ id, unchanged: true });
  await update(schema, { comment: "Nearly." });
  const closed = await app.save("task", "Write the schema, with indexes.", { status: "done", replaces: id });
  expect(texts(closed.freed)).toEqual(["Deploy to staging."]);
  await update(schema, { status: "open" });
  expect((await next()).task.note).toBe("Write the schema, with indexes.");
  expect((await update(deploy, { blocked_by: [] })).blocked_by).toBeUndefined();
  expect((await next()).task.note).toBe("Deploy to staging.");
});

test("a cycle is refused, across a hub's projects too, and so is a blocker that is no task", async () => {
  const { app, add, update, next, machine } = await withQueue();
  await app.call("create_project_context", { project_id: "platform" });
  for (const project_id of ["api", "web"]) await app.call("create_project_context", { project_id, hub: "platform" });
  await app.call("create_project_context", { project_id: "stranger" });
  const endpoint = await add("Endpoint.");
  const form = await add("Form.", { project_id: "web", blocked_by: [endpoint], priority: 0 });
  const launch = await add("Launch.", { project_id: "platform", blocked_by: [form] });
  const before = await machine.exported();
  for (const blocked_by of [[launch], [endpoint]])
    expect(await app.error("update_task", { id: endpoint, blocked_by, comment: "Lost." })).toContain("cycle");
  expect(await app.error("append_project_note", { kind: "task", note: "Endpoint.", blocked_by: [form] })).toContain(
    "cycle",
  );
  expect(
    await app.error("append_project_note", { kind: "task", note: "No.", project_id: "stranger", blocked_by: [form] }),
  ).toContain("no task");
  expect(await machine.exported()).toEqual(before);
  const { id: decision } = await app.save("decision", "A decision.");
  expect(await app.error("update_task", { id: endpoint, blocked_by: [decision] })).toContain("a decision, not a task");

  expect(await next({ project_id: "web" })).toMatchObject({
    task: null,
    waiting: [{ id: form, blocked_by: [{ id: endpoint, note: "Endpoint.", from: "api" }] }],
  });
  expect((await next({ project_id: "platform" })).task).toMatchObject({ id: endpoint, from: "api" });
  expect(await update(endpoint, { project_id: "platform", status: "done" })).toMatchObject({
    project_id: "api",
    freed: [{ id: form, from: "web" }],
  });
});

test("no two processes claim the same task", async () => {
  const { machine, cwd, add, open } = await withQueue();
  for (let index = 0; index < 12; index++) await add(`Task ${index}.`);
  const servers = await Promise.all([1, 2, 3].map(() => machine.serveProcess({ cwd })));
  const claims = await Promise.all(
    servers.flatMap((server) => Array.from({ length: 5 }, () => server.call("next_task", { claim: true }))),
  );
  const taken = claims.flatMap(({ task }) => task?.id ?? []);
  expect([taken.length, new Set(taken).size]).toEqual([12, 12]);
  expect(claims.find(({ task }) => !task).reason).toBe("No task is free: 12 claimed, 0 blocked.");
  expect(
    (await open()).every(({ claimed_by }) => servers.some(({ pid }) => claimed_by.endsWith(`process ${pid}`))),
  ).toBe(true);
});

test("a claim outlasts a change, is released only by its holder or the user, and stays in its store", async () => {
  const { app, machine, add, next, update, open } = await withQueue();
  const id = await add("Only one.");
  expect((await next({ claim: true, agent: "builder" })).task).toMatchObject({ id, claimed_by: "builder" });
  await add("Only one, reworded.", { replaces: id });
  expect(await next({ claim: true, agent: "tester" })).toMatchObject({
    task: null,
    waiting: [{ claimed_by: "builder" }],
  });
  expect(await app.error("update_task", { id, release: true, agent: "tester" })).toContain("claimed by builder");
  const other = world();
  await carry(machine, other);
  expect((await (await other.serve()).call("next_task", { project_id: "api" })).task.note).toBe("Only one, reworded.");

  expect((await update(id, { release: true, agent: "Builder" })).released).toBe(true);
  await next({ claim: true, agent: "tester" });
  expect((await update(id, { release: true })).released).toBe(true);
  await next({ claim: true, agent: "tester" });
  await update(id, { status: "done" });
  await update(id, { status: "open" });
  expect((await open())[0].claimed_by).toBeUndefined();
});

test("a claim lapses after 30 minutes in which its holder has made no call", async () => {
  const { machine, cwd, app, add, next } = await withQueue();
  const other = withTasks(await machine.serve({ cwd }));
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() });
  const wait = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);
  await add("Slow work.");
  await next({ claim: true, agent: "builder" });
  wait(20);
  await app.search("anything");
  wait(29);
  expect((await other.next({ claim: true })).task).toBeNull();
  // Another agent's calls through the same process do not count.
  await next({ agent: "tester" });
  await app.search("anything");
  wait(2);
  expect((await other.next({ claim: true })).task.note).toBe("Slow work.");
  expect((await next({ claim: true, agent: "builder" })).task).toBeNull();
});

test("openTasks comes by priority, ready ones first, and an old urgent task is never left out", async () => {
  const { app, machine, add, open } = await withQueue();
  const first = await add("Ready and usual.");
  await add("Old and urgent.", { priority: 0 });
  await add("Urgent but waiting.", { priority: 0, blocked_by: [first] });
  await add("Usual but blocked.", { status: "blocked" });
  const trivia = Array.from({ length: 300 }, (_, index) => ({
    kind: "task",
    note: `Polish button ${index}.`,
    priority: 4,
  }));
  await machine.run(["import", machine.file("trivia.jsonl", jsonLines(trivia)), "--project", "api"]);
  expect(texts(await open()).slice(0, 5)).toEqual([
    "Old and urgent.",
    "Urgent but waiting.",
    "Ready and usual.",
    "Usual but blocked.",
    "Polish button 299.",
  ]);
  expect(texts(await open({ focus: "polish button 7", max_tokens: 400 })).slice(0, 3)).toEqual([
    "Old and urgent.",
    "Urgent but waiting.",
    "Polish button 7.",
  ]);
  await app.call("next_task", { claim: true, agent: "builder" });
  expect((await machine.run(["resume", "api"])).stdout).toMatch(
    new RegExp(`urgent.*P0, claimed by builder.*\n.*P0, blocked by ${first}`),
  );
});

test("other words close a task, and one that closes none says so", async () => {
  const { app, add, open } = await withQueue();
  for (const [status, stored] of [
    ["Completed", "done"],
    ["closed", "done"],
    ["fixed", "done"],
    ["resolved", "done"],
    ["cancelled", "dropped"],
  ]) {
    await add(`To be ${status}.`);
    const { id, matched } = await app.save("task", `To be ${status}.`, { status });
    expect([matched, (await app.notes({ id }))[0].status]).toEqual([undefined, stored]);
  }
  await app.save("risk", "A label on a risk.", { status: "resolved" });
  expect((await app.context()).notes).toMatchObject([{ status: "resolved" }]);

  await add("Paint the shed.");
  const id = await add("Fix the login timeout on mobile.");
  for (let attempt = 0; attempt < 2; attempt++)
    expect(await app.save("task", "Fixed the login timeout", { status: "done" })).toMatchObject({
      matched: false,
      nearest: [{ id }],
    });
  expect(await open()).toHaveLength(2);
});

test.each(["null", "None", "undefined"])("a topic of %s is no topic", async (topic) => {
  const { app } = await withQueue();
  await app.save("decision", "Use tabs.", { topic });
  expect((await app.save("decision", "Deploy on Fridays.", { topic })).replaced).toBeUndefined();
  expect((await app.notes()).map((note) => note.topic)).toEqual([undefined, undefined]);
});

test("beads' priorities and blockers import as such, in any order, and follow a later import", async () => {
  const { machine, next, open } = await withQueue();
  const needs = (id, type = "blocks") => [{ depends_on_id: id, type }];
  const issues = [
    { id: "bd-3", title: "Ship", priority: 0, dependencies: needs("bd-2"), created_at: "2025-01-03" },
    {
      id: "bd-2",
      title: "Build",
      priority: 1,
      dependencies: needs("bd-1", "parent-child"),
      created_at: "2025-01-01",
      updated_at: "2025-06-01",
    },
    { id: "bd-1", title: "Epic", priority: 1, dependencies: needs("bd-gone"), created_at: "2025-01-02" },
  ].map((issue) => ({ status: "open", issue_type: "task", ...issue }));
  const load = async () =>
    (await machine.run(["import", machine.file("issues.jsonl", jsonLines(issues)), "--project", "api"])).stdout;
  await load();
  expect((await next()).task).toMatchObject({ note: expect.stringMatching(/^Build/), priority: 1 });
  expect((await open())[0].blocked_by).toEqual([(await next()).task.id]);
  expect(await load()).toContain("0 imported");
  issues[1].status = "closed";
  await load();
  expect((await next()).task.note).toMatch(/^Ship/);
});

test("worktrees share one queue, but what waits for a branch's work waits for its merge", async () => {
  const { machine, cwd, add, next, update, open } = await withQueue();
  const [one, two] = ["one", "two"].map((name) => `${machine.root}/${name}`);
  for (const path of [one, two]) git(cwd, "worktree", "add", path);
  const base = await add("Base.");
  await add("On top.", { blocked_by: [base] });
  await add("Base, as one sees it.", { path: one, replaces: base });
  await update(base, { path: two, status: "in review" });
  for (const path of [cwd, one, two])
    expect(texts(await open({ path })).sort()).toEqual(["Base, as one sees it.", "On top."]);
  git(one, "commit", "--allow-empty", "-m", "Base");
  expect(texts((await update(base, { path: one, status: "done" })).freed)).toEqual(["On top."]);
  expect(await next({ path: two })).toMatchObject({
    task: null,
    waiting: [{ blocked_by: [{ status: "done", branch: "one" }] }],
  });
  expect(await open({ path: two })).toHaveLength(2);
  git(cwd, "merge", "one");
  expect((await next({ path: two })).task.note).toBe("On top.");
});

test("whatever is done to a queue, it stays free of cycles and hands out what a plain model of it would", async () => {
  const { app } = await withQueue();
  const { add, next } = withTasks(app);
  const index = fc.nat(4);
  const change = fc.oneof(
    fc.record({ index, priority: fc.nat(4) }),
    fc.record({ index, status: fc.constantFrom("open", "blocked", "done") }),
    fc.record({ index, blockers: fc.uniqueArray(index, { maxLength: 2 }) }),
  );
  let run = 0;
  const property = fc.asyncProperty(fc.array(change, { minLength: 5, maxLength: 14 }), async (changes) => {
    const { project_id } = await app.call("create_project_context", { project_id: `queue ${run++}` });
    const model = [];
    for (let at = 0; at < 5; at++)
      model.push({
        note: `T${at}`,
        id: await add(`T${at}`, { project_id }),
        priority: 2,
        status: "open",
        blockers: [],
      });
    const reaches = (from, to) => from === to || model[from].blockers.some((each) => reaches(each, to));
    for (const { index: at, blockers, ...rest } of changes) {
      const { isError } = await app.raw("update_task", {
        project_id,
        id: model[at].id,
        blocked_by: blockers?.map((each) => model[each].id),
        ...rest,
      });
      expect(Boolean(isError)).toBe(Boolean(blockers?.some((each) => reaches(each, at))));
      if (!isError) Object.assign(model[at], rest, blockers && { blockers });
      const ready = model.filter(
        (task) => task.status === "open" && task.blockers.every((each) => model[each].status === "done"),
      );
      expect((await next({ project_id })).task?.note).toBe(ready.sort((a, b) => a.priority - b.priority)[0]?.note);
    }
  });
  await fc.assert(property, { seed: 17, numRuns: 12 });
});

test("a task that branches have closed is listed, takes changes, and is free once they are all deleted", async () => {
  const { machine, cwd, add, update, next } = await withQueue();
  const id = await add("Write the schema.");
  for (const branch of ["one", "two"]) {
    git(cwd, "switch", "-c", branch, "main");
    git(cwd, "commit", "--allow-empty", "-m", branch);
    await update(id, { status: "done" });
  }
  git(cwd, "switch", "main");
  git(cwd, "branch", "-D", "two");
  expect((await next()).task).toBeNull();
  expect((await machine.run(["tasks"], { cwd })).stdout).toMatch(/Write the schema.*one/);
  expect(await update(id, { priority: 0 })).toMatchObject({ status: "open" });
  expect((await next()).task).toBeNull();
  git(cwd, "branch", "-D", "one");
  expect((await next()).task).toMatchObject({ priority: 0 });
});
