import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withModels } from "../../support/chat.js";
import { startServer, tokenOf } from "../../support/server.js";
import { texts } from "../../support/world.js";

const ORIGIN = "https://example.com/team/vault.git";
/** What only the hidden project, thread and book hold. No call sends any of it. */
const HIDDEN = /quokka|vault-child|hidden-thread|hidden-book/i;

/** A visible project between a hidden hub and a hidden child, beside hidden threads, a job and a book. */
async function team() {
  const { machine, app, provider } = await withModels({ m: ({ text }) => `Echo: ${text}` });
  const { id } = await app.save("decision", "The ledger code is quokka.", {
    path: ORIGIN,
    topic: "ledger",
    pinned: true,
  });
  await app.call("update_project_summary", { project_id: "vault", summary: "Quokka ledger." });
  await app.call("create_project_context", { project_id: "open", hub: "vault" });
  await app.call("create_project_context", {
    project_id: "vault-child",
    hub: "open",
    initial_summary: "Quokka ledger.",
  });
  await app.save("decision", "The ledger is open.", { project_id: "open" });
  for (const thread_id of ["diary", "hidden-thread"])
    await app.call("chat", { thread_id, message: "Quokka ledger", project_id: "vault" });
  await app.call("save_artifact", { thread_id: "diary", title: "ledger", content: "Quokka" });
  const { job_id } = await app.call("chat", { thread_id: "diary", message: "Quokka again", wait_seconds: 0 });
  await app.call("get_job", { job_id });
  await app.call("create_book_project", { project_name: "novel", book_title: "Quokka" });
  await app.call("create_book_project", { project_name: "hidden-book", book_title: "Quokka" });
  const server = await startServer(machine);
  const connect = async (...args) => server.connect(await tokenOf(machine, ...args));
  return { machine, app, provider, server, connect, ids: { id, job_id } };
}

/** Calls for a tool, from its schema alone: what it requires, then with each other argument aimed at what is hidden. */
function planProbes({ inputSchema: { properties = {}, required = [] } }, { id, job_id }) {
  const aims = {
    project_id: ["vault", "vault-chil", "open"],
    path: [ORIGIN],
    hub: ["vault"],
    related_paths: ["vault", ORIGIN],
    thread_id: ["diary", "hidden-threa"],
    book: ["novel", "hidden-boo"],
    id: [id, "ledger"],
    history_of: [id, "ledger"],
    replaces: [id],
    job_id: [job_id],
  };
  const chooseValues = (name) => {
    const { type, enum: choices } = properties[name];
    return (
      aims[name] ??
      choices ??
      { boolean: [true], number: [name === "wait_seconds" ? 45 : 2000], array: [["ledger"]] }[type] ?? ["ledger"]
    );
  };
  const least = Object.fromEntries(required.map((name) => [name, chooseValues(name)[0]]));
  const bases = "project_id" in properties ? [least, { ...least, project_id: "open" }] : [least];
  const varied = (base) =>
    Object.keys(properties).flatMap((name) => chooseValues(name).map((value) => ({ ...base, [name]: value })));
  return [...bases, ...bases.flatMap(varied)];
}

async function probe(remote, tools, ids) {
  const answers = [];
  for (const tool of tools) {
    for (const args of planProbes(tool, ids)) {
      const result = await remote.raw(tool.name, args).catch((error) => ({ isError: true, content: error.message }));
      answers.push({ tool, args, isError: result.isError, text: JSON.stringify(result) });
    }
  }
  return answers;
}

test("no tool, resource or error shows or changes anything outside a token's projects", async () => {
  const { app, machine, provider, connect, ids } = await team();
  const { tools } = await app.client.listTools();
  const reads = tools.filter(({ annotations }) => annotations.readOnlyHint);
  // The probes do find it for a token that may see it.
  const found = (await probe(await connect("boss"), reads, ids)).filter(({ text }) => HIDDEN.test(text));
  expect(new Set(found.map(({ tool }) => tool.name)).size).toBeGreaterThan(7);

  const hidden = async () => Object.entries(await machine.exported()).filter(([, text]) => HIDDEN.test(text));
  const before = await hidden();
  expect(before).not.toEqual([]);
  provider.requests.length = 0;
  const remote = await connect("ana", "--projects", "open");
  const answers = await probe(remote, tools, ids);
  expect(answers.filter(({ text }) => HIDDEN.test(text)).map(({ tool, args }) => [tool.name, args])).toEqual([]);
  // The probes have given the token a thread of its own called diary.
  const namesHidden = ({ tool, args, text }) =>
    (tool.name === "list_threads" ? /vault/ : /vault|diary/).test(text.replaceAll(args.thread_id, ""));
  expect(answers.filter((answer) => !/vault/.test(JSON.stringify(answer.args)) && namesHidden(answer))).toEqual([]);
  expect(provider.requests).not.toEqual([]);
  expect(JSON.stringify([await remote.client.listResources(), provider.requests])).not.toMatch(HIDDEN);
  for (const uri of ["throughline://projects/vault", "storywright://project/status"])
    await expect(remote.client.readResource({ uri })).rejects.toThrow();
  expect(JSON.stringify(await remote.client.readResource({ uri: "throughline://threads/diary" }))).not.toMatch(HIDDEN);
  expect(await hidden()).toEqual(before);
  expect(texts(await remote.notes({ project_id: "open" }))).toContain("The ledger is open.");
});

test("a read-only token changes nothing and spends nothing, through any tool", async () => {
  const { app, machine, provider, connect, ids } = await team();
  const state = async () => [
    await machine.exported(),
    provider.requests.length,
    readdirSync(join(machine.root, "Documents"), { recursive: true }),
  ];
  const before = await state();
  const answers = await probe(await connect("ana", "--read-only"), (await app.client.listTools()).tools, ids);
  expect(answers.filter(({ tool, text }) => !tool.annotations.readOnlyHint && !text.includes("read-only"))).toEqual([]);
  expect(answers.some(({ text }) => HIDDEN.test(text))).toBe(true);
  expect(await state()).toEqual(before);
});

test("a token has the threads that it began or forked, and those of its projects", async () => {
  const { app, connect } = await team();
  const [ana, bo] = [await connect("ana", "--projects", "open,later"), await connect("bo", "--projects", "open")];
  // The hub's and the child's notes would close the thread to both.
  await app.call("create_project_context", { project_id: "open", hub: "none" });
  await app.call("create_project_context", { project_id: "vault-child", hub: "none" });
  const listThreads = async (remote) =>
    (await remote.call("list_threads")).threads.map(({ thread_id }) => thread_id).sort();
  await ana.call("chat", { thread_id: "own", message: "Hi" });
  await app.call("chat", { thread_id: "shared", message: "Hi", project_id: "open" });
  const { thread_id: fork } = await ana.call("fork_thread", { thread_id: "own" });
  expect([await listThreads(ana), await listThreads(bo)]).toEqual([[fork, "own", "shared"].sort(), ["shared"]]);
  await app.call("chat", { thread_id: "shared", message: "Moved", project_id: "vault" });
  expect(await listThreads(bo)).toEqual([]);
  expect((await ana.call("create_project_context", { project_id: "later" })).created).toBe(true);
  expect(await bo.error("create_project_context", { project_id: "mine" })).toContain("not for a project");
});

test("paths stay inside the books root, links included, and each token has its own last book", async () => {
  const { machine, connect } = await team();
  const root = join(machine.root, "Documents", "Throughline");
  const outside = machine.file("outside/secret.md", "# Chapter 1\n\nWombat.");
  machine.file("Documents/Throughline/drafts/inside.md", "# Chapter 1\n\nFine.");
  symlinkSync(outside, join(root, "link.md"));
  symlinkSync(join(machine.root, "outside"), join(root, "book_projects", "linked"));
  symlinkSync(outside, join(machine.folder("Documents/Throughline/folder"), "1.md"));
  const [ana, bo] = [await connect("ana"), await connect("bo")];
  for (const path of [
    outside,
    "../../outside/secret.md",
    "~/outside/secret.md",
    "link.md",
    "folder",
    "book_projects/linked/absent.md",
  ])
    expect(await ana.error("import_manuscript", { path, dry_run: true }), path).toContain(
      "outside the server's books folder",
    );
  expect(await ana.error("get_pipeline_status", { book: "linked" })).toContain("outside");
  expect(await ana.error("create_book_project", { project_name: "linked", book_title: "X" })).toContain("outside");
  await ana.call("import_manuscript", { path: "drafts/inside.md" });
  expect(await bo.error("get_pipeline_status")).toContain("No book has been");
  symlinkSync("editor@host.1", join(root, "book_projects", "novel", ".#lock"));
  symlinkSync(`${outside}.new`, join(root, "book_projects", "hidden-book", "EXPORT-manuscript.md"));
  expect(await bo.error("load_book_project", { path: "hidden-book" })).toContain("outside");
  await bo.call("load_book_project", { path: "novel" });
  expect((await ana.call("load_last_book_project")).book).toBe("inside");
});

test("a rotated token keeps its threads, and a new token of the same name gets none", async () => {
  const { machine, server, connect } = await team();
  const first = await connect("ana", "--projects", "vault");
  await first.call("chat", { thread_id: "own", message: "Hi" });
  const rotated = await server.connect((await machine.run(["token", "rotate", "ana"])).stdout.trim());
  await expect(first.call("list_threads")).rejects.toThrow("not valid");
  expect((await rotated.call("get_thread", { thread_id: "own" })).turns).toBe(2);
  await machine.run(["token", "revoke", "ana"]);
  const narrower = await connect("ana", "--projects", "open");
  expect((await narrower.call("list_threads")).threads).toEqual([]);
  expect(await narrower.error("create_project_context", { project_id: "open", hub: "none" })).toContain(
    "cannot change hub",
  );
});

test("a token holds its claims by its name, and learns nothing of a blocker outside its projects", async () => {
  const { app, connect } = await team();
  const hidden = await app.save("task", "Audit the quokka.", { project_id: "vault" });
  await app.save("task", "Waits.", { project_id: "open", blocked_by: [hidden.id] });
  await app.save("task", "Mine alone, quokka.", { project_id: "open", private: true });
  const { id } = await app.save("task", "Free.", { project_id: "open" });
  const [ana, bo] = [await connect("ana", "--projects", "open"), await connect("bo", "--projects", "open")];
  const claim = { project_id: "open", claim: true };
  expect((await ana.call("next_task", claim)).task).toMatchObject({ id, claimed_by: "ana" });
  const none = await bo.call("next_task", claim);
  expect(none).toMatchObject({ task: null, waiting: [{ claimed_by: "ana" }, { blocked_by: [{ status: "unknown" }] }] });
  expect(JSON.stringify(none)).not.toMatch(HIDDEN);
  expect(await bo.error("update_task", { project_id: "open", id, release: true })).toContain("claimed by ana");
  expect(await bo.error("update_task", { project_id: "open", id: hidden.id, status: "done" })).toContain("no task");
  expect(
    await bo.error("append_project_note", { project_id: "open", kind: "memo", note: "x", private: true }),
  ).toContain("token cannot");
});
