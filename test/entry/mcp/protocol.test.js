import { expect, test } from "vitest";
import { inRepository, jsonLines, texts, tokens, world } from "../../support/world.js";

test.each([
  ["2025", undefined],
  ["2026-07-28", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
])("a %s client is served", async (era, client) => {
  const machine = world();
  const app = await machine.serveProcess({ cwd: machine.repository("my api"), client });
  expect(app.client.getNegotiatedProtocolVersion()).toContain(era);
  expect(Buffer.byteLength(app.client.getInstructions())).toBeLessThan(2000);
  expect(app.client.getInstructions()).toMatch(/get_project_context.*path.*replaces/s);
  await app.save("decision", "Serve both.");
  const { resources } = await app.client.listResources();
  const { uri } = resources.find(({ name }) => name === "my api");
  expect(uri).toBe("throughline://projects/my%20api");
  expect((await app.client.readResource({ uri })).contents[0].text).toContain("- Serve both.");
  await expect(app.client.readResource({ uri: "throughline://projects/my-app" })).rejects.toThrow("my api");
});

test("the projects toolset lists in under 2,200 tokens", async () => {
  const app = await world().serve({ args: ["--toolsets", "projects"] });
  expect(tokens((await app.client.listTools()).tools)).toBeLessThan(2200);
});

test("schemas stay plain, and annotations are complete", async () => {
  const { tools } = await (await world().serve()).client.listTools();
  expect(JSON.stringify(tools)).not.toMatch(/\$ref|"type":\[|exclusiveM|anyOf|oneOf|allOf/);
  for (const { annotations } of tools)
    expect(Object.keys(annotations).sort()).toEqual(["destructiveHint", "openWorldHint", "readOnlyHint"]);
  const isReadOnly = (name) => tools.find((tool) => tool.name === name).annotations.readOnlyHint;
  expect(["get_project_context", "append_project_note"].map(isReadOnly)).toEqual([true, false]);
});

test("stdout carries the protocol alone, and the process ends with its input", async () => {
  const machine = world();
  const initialize = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pipe", version: "1" } };
  const input = jsonLines([
    { jsonrpc: "2.0", id: 1, method: "initialize", params: initialize },
    { jsonrpc: "2.0", method: "notifications/initialized" },
    { jsonrpc: "2.0", id: 2, method: "tools/list" },
  ]);
  const { code, stdout } = await machine.runProcess([], { input: `not json\n${input}` });
  expect([
    code,
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ]).toEqual([0, [1, 2]]);
});

test("arguments are read as models send them", async () => {
  const { app } = await inRepository();
  await app.call("append_project_note", {
    kind: " Task ",
    note: "Lenient.",
    status: " open ",
    topic: null,
    replaces: "",
    pinned: "true",
    files: "a.ts, b.ts",
  });
  expect((await app.context({ max_tokens: "300", project_id: "" })).openTasks).toMatchObject([
    { pinned: true, files: ["a.ts", "b.ts"] },
  ]);
  expect(texts(await app.search("lenient", { limit: "3", scope: "ALL" }))).toEqual(["Lenient."]);
});

test.each([
  [{ kind: "idea", note: "x" }, "kind must be one of decision, task, risk, memo"],
  [{ kind: "memo" }, "note is required"],
  [{ kind: "memo", note: " \n" }, "note is empty"],
  [{ kind: "memo", note: "x", project: "other" }, "Did you mean project_id?"],
  [{ kind: "memo", note: "x", topic: "t".repeat(201) }, "limit of 200"],
])("bad arguments name their cause and write nothing: %#", async (input, cause) => {
  const { app } = await inRepository();
  expect(await app.error("append_project_note", input)).toContain(cause);
  expect((await app.call("list_project_contexts")).projects).toEqual([]);
});

test("prompts resume, hand off and write the next chapter, and name only tools that exist", async () => {
  const machine = world();
  const app = await machine.serve({ cwd: machine.repository("api") });
  await app.save("decision", "Use quokkas.");
  const tools = (await app.client.listTools()).tools.map(({ name }) => name);
  const readPrompt = async (name, given) =>
    (await app.client.getPrompt({ name, arguments: given })).messages[0].content.text;
  expect((await app.client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
    "resume",
    "handoff",
    "next_chapter",
  ]);
  expect(await readPrompt("resume")).toContain("Use quokkas.");
  const steps =
    (await readPrompt("handoff", { project_id: "" })) + (await readPrompt("next_chapter", { book: "novel" }));
  expect(steps).toContain('book="novel"');
  expect(tools).toEqual(expect.arrayContaining(steps.match(/\b[a-z]+_[a-z]+_[a-z]+/g)));
});

test("a call that is cancelled gets no answer", async () => {
  const { app } = await inRepository();
  const errors = [];
  app.client.onerror = (error) => errors.push(error.message);
  const call = { jsonrpc: "2.0", id: "unwanted", method: "tools/call", params: { name: "list_project_contexts" } };
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: call.id } };
  await Promise.all([call, cancel].map((message) => app.client.transport.send(message)));
  await app.save("memo", "Answered after it.");
  expect(errors).toEqual([]);
});
