import { expect, test } from "vitest";
import { withModels } from "../../support/chat.js";
import { fake } from "../../support/credentials.js";
import { jsonLines, texts, world } from "../../support/world.js";

const GITHUB = fake("ghp_", 36);

test("no tool stores a credential or sends one to a model, and each says that it masked", async () => {
  const { app, machine, provider } = await withModels({ m: `Try ${fake("gho_", 36)}` });
  const [text, project_id, thread_id] = [`Deploy with ${GITHUB} today.`, "api", "t"];
  for (const [tool, args] of Object.entries({
    create_project_context: { project_id, initial_summary: text },
    append_project_note: { project_id, kind: "task", note: text, status: `after ${GITHUB}`, files: [`a?${GITHUB}`] },
    update_project_summary: { project_id, summary: `${text} Again.` },
    continue_project_story: { project_id, message: text },
    summarize_project_context: { project_id },
    chat: { thread_id, message: text, system_prompt: text },
    save_artifact: { thread_id, title: "deploy", content: text },
    update_artifact: { thread_id, filename: "deploy", content: `${text} Again.` },
  }))
    expect((await app.call(tool, args)).masked, tool).toEqual(["github token"]);
  expect(texts(await app.notes({ project_id }))).toEqual(["Deploy with [masked github token] today."]);
  expect((await app.save("task", text, { project_id, status: "done" })).replaced).toBeDefined();
  expect(machine.storedBytes() + JSON.stringify(provider.requests)).not.toContain(GITHUB.slice(4));
});

test("imports are masked, once, and a restored export keeps its bytes", async () => {
  const machine = world();
  machine.file("in/notes.jsonl", jsonLines([{ kind: "memo", note: GITHUB }]));
  machine.file("in/chat.json", JSON.stringify([{ role: "user", content: GITHUB }]));
  machine.file("in/0001-key.md", `# 1. Key\n\n## Status\n\nAccepted\n\n## Decision\n\nUse ${GITHUB}`);
  const load = () => machine.run(["import", machine.folder("in"), "--project", "api"]);
  expect(await load()).toMatchObject({
    stdout: expect.stringMatching(/^3 imported/),
    stderr: expect.stringContaining("masked"),
  });
  expect((await load()).stdout).toMatch(/^0 imported/);
  expect(machine.storedBytes().includes(GITHUB.slice(4))).toBe(false);

  const id = "a".repeat(26);
  const entry = {
    id,
    key: id,
    clock: 1,
    at: "2026-01-01T00:00:00.000Z",
    author: "",
    kind: "memo",
    replaces: [],
    body: { note: GITHUB },
  };
  await machine.run([
    "import",
    machine.file("export.jsonl", jsonLines([{ throughline: 1, stream: id, type: "project", entries: 1 }, entry])),
  ]);
  expect(machine.storedBytes().includes(GITHUB)).toBe(true);
});

test("no tool stores private text or sends it to a model", async () => {
  const { app, machine, provider } = await withModels({ m: "Noted." });
  const [text, project_id, thread_id] = ["Ask <Private>Zanzibar</Private> today. <private>Or Zanzibar", "api", "t"];
  for (const [tool, args] of Object.entries({
    create_project_context: { project_id, initial_summary: text },
    append_project_note: { project_id, kind: "memo", note: text },
    update_project_summary: { project_id, summary: `Again. ${text}` },
    continue_project_story: { project_id, message: text },
    chat: { thread_id, message: text, system_prompt: text },
    save_artifact: { thread_id, title: "deploy", content: text },
    update_artifact: { thread_id, filename: "deploy", content: `Again. ${text}` },
  }))
    expect((await app.call(tool, args)).masked, tool).toEqual(["private text"]);
  expect(JSON.stringify(provider.requests)).toContain("Ask [private] today. [private]");
  expect(machine.storedBytes() + JSON.stringify(provider.requests)).not.toMatch(/zanzibar/i);
});

test("a task with private text is closed by the text as typed or as shown, and a wholly private note leaves a mark", async () => {
  const { app } = await withModels({ m: "Noted." });
  const project_id = "api";
  await app.call("create_project_context", { project_id });
  for (const text of ["Call <private>the bank</private>", "Call [private]"]) {
    await app.save("task", "Call <private>the bank</private>", { project_id });
    expect((await app.save("task", text, { project_id, status: "done" })).replaced).toBeDefined();
  }
  expect((await app.save("memo", "<private>The bank</private>", { project_id })).masked).toEqual(["private text"]);
  expect(texts(await app.notes({ project_id, kind: "memo" }))).toEqual(["[private]"]);
});

test("imported notes and turns lose their private text", async () => {
  const machine = world();
  machine.file("in/notes.jsonl", jsonLines([{ kind: "memo", note: "Ask <private>Zanzibar</private>" }]));
  const turns = ["Ask <private>Zanzibar", "Timbuktu"].map((content) => ({ role: "user", content }));
  machine.file("in/chat.json", JSON.stringify(turns));
  const { stderr } = await machine.run(["import", machine.folder("in"), "--project", "api"]);
  expect(stderr).toContain("private text");
  expect(machine.storedBytes().includes("Timbuktu")).toBe(true);
  expect(machine.storedBytes().includes("Zanzibar")).toBe(false);
});

test("an imported title is masked before it is cut", async () => {
  const machine = world();
  const title = `${"Long. ".repeat(13)}${GITHUB} ${"More. ".repeat(30)}`;
  const attachments = [{ file_name: title }];
  const message = { author: { role: "user" }, content: { parts: ["Hi"] } };
  machine.file(
    "in/claude.json",
    JSON.stringify([{ uuid: "a", name: title, chat_messages: [{ sender: "human", attachments }] }]),
  );
  machine.file("in/chatgpt.json", JSON.stringify([{ id: "b", title, mapping: { m: { message } } }]));
  machine.file("in/threads/c/artifacts/plan.md", `# ${title}\n\nKind: note\nThread: c\n\nText.\n`);
  expect((await machine.run(["import", machine.folder("in")])).stdout).toMatch(/^3 imported/);
  expect(machine.storedBytes().includes(GITHUB.slice(0, 16))).toBe(false);
  const { title: stored } = await (await machine.serve()).call("get_thread", { thread_id: "a" });
  expect([stored.length, stored]).toEqual([100, expect.stringContaining("[masked github token]")]);
});
