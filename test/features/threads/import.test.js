import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { streamElements } from "../../../src/features/threads/importers/json-arrays.ts";
import { allMessages } from "../../support/chat.js";
import { texts, world } from "../../support/world.js";

const node = (parent, role, text, more) => ({
  parent,
  message: {
    author: { role },
    create_time: 1_700_000_000.5,
    content: { content_type: "text", parts: [text] },
    ...more,
  },
});

const chatGpt = (id, more = {}, current_node = "a") => ({
  id,
  title: `Kiln ${id}`,
  default_model_slug: "gpt-x",
  current_node,
  mapping: {
    root: { parent: null, message: null },
    profile: node("root", "user", "Private profile", { metadata: { is_visually_hidden_from_conversation: true } }),
    q: node("profile", "user", "Question"),
    abandoned: node("q", "assistant", "Abandoned"),
    call: node("q", "assistant", "search()", { recipient: "web" }),
    result: node("call", "tool", "Results"),
    a: node("result", "assistant", "Answer", { create_time: 1_700_000_009 }),
    ...more,
  },
});

async function importer() {
  const machine = world();
  const run = (name, content, ...args) =>
    machine.run([
      "import",
      content === undefined ? name : machine.file(name, Array.isArray(content) ? JSON.stringify(content) : content),
      ...args,
    ]);
  return { machine, run, app: await machine.serve() };
}

test("each element of a transcript is one turn, and a longer file adds only its end", async () => {
  const { app, run } = await importer();
  const turns = [
    { role: "user", content: "ok", name: "A", ts: "2024-05-02T10:00:00Z" },
    { role: "user", content: "ok", name: "A", ts: "2024-05-02T10:00:00Z" },
    { role: "assistant", content: "ok \u0000 😀", ts: "2023-01-01T00:00:00Z" },
    { role: "user", content: "ok" },
    { role: "user", content: "ok" },
  ];
  expect((await run("a.json", `\ufeff\r\n${JSON.stringify(turns, null, 1)}`, "--thread", "t")).stdout).toBe(
    "5 imported, 0 unchanged, 0 skipped in t.\n",
  );
  const again = await run("b.json", [...turns, 7, turns[4]], "--thread", "t");
  expect(again).toMatchObject({
    stdout: "1 imported, 5 unchanged, 1 skipped in t.\n",
    stderr: expect.stringContaining("element 6"),
  });
  const messages = await allMessages(app, "t");
  expect(texts(messages)).toEqual(texts([...turns, turns[4]]));
  expect(messages[0]).toMatchObject({ name: "A", at: "2024-05-02T10:00:00.000Z" });
});

test("two transcripts of one name stay apart", async () => {
  const { app, run } = await importer();
  for (const content of ["One", "Two"])
    await run("chat.json", [
      { role: "system", content: "Be kind." },
      { role: "user", content },
    ]);
  expect((await app.call("list_threads")).threads).toHaveLength(2);
});

test("a ChatGPT ZIP gives the branch that was seen, and names a broken conversation", async () => {
  const { app, run } = await importer();
  const zip = (...shards) =>
    zipSync(
      Object.fromEntries(
        shards.map((shard, index) => [`conversations-00${index}.json`, strToU8(JSON.stringify(shard))]),
      ),
    );
  const broken = { title: "Cracked", mapping: null };
  const first = await run(
    "export.zip",
    zip([broken, chatGpt("one")], [chatGpt("two", {}, "dangling"), chatGpt("loop", { root: node("a", "system", "") })]),
  );
  expect(first).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("6 imported, 0 unchanged, 1 skipped"),
    stderr: expect.stringContaining('conversation 1 ("Cracked")'),
  });
  for (const id of ["one", "two", "loop"])
    expect(await allMessages(app, id)).toMatchObject([{ content: "Question" }, { content: "Answer", model: "gpt-x" }]);
  expect(
    (await run("conversations.json", [chatGpt("one", { next: node("a", "user", "More") }, "next")])).stdout,
  ).toContain("1 imported, 2 unchanged");
  expect((await app.call("list_threads", { query: "kiln two" })).threads[0]).toMatchObject({
    thread_id: "two",
    title: "Kiln two",
  });
});

test("a Claude folder gives its last branch, with attachments and without thinking", async () => {
  const { app, machine, run } = await importer();
  const reply = (uuid, text, created_at) => ({
    uuid,
    parent_message_uuid: "q",
    sender: "assistant",
    created_at,
    text: `Hm. ${text}`,
    content: [
      { type: "thinking", thinking: "Hm." },
      { type: "text", text },
    ],
  });
  const question = {
    uuid: "q",
    sender: "human",
    text: "Read this",
    attachments: [{ file_name: "a.txt", extracted_content: "Glaze" }],
  };
  const chat_messages = [
    question,
    reply("new", "Kept", "2026-06-02T00:00:00Z"),
    reply("old", "Redone", "2026-06-01T00:00:00Z"),
  ];
  machine.file("claude/users.json", '[{"uuid":"u"}]');
  machine.file("claude/conversations.json", JSON.stringify([{ uuid: "c", name: "", chat_messages }]));
  expect(await run("claude")).toMatchObject({ stdout: "2 imported, 0 unchanged, 0 skipped in c.\n", stderr: "" });
  expect(texts(await allMessages(app, "c"))).toEqual(["Read this\n\n[Attachment: a.txt]\nGlaze", "Kept"]);
});

test("a file that is cut short keeps what came before, and says so", async () => {
  const { run } = await importer();
  const result = await run("conversations.json", JSON.stringify([chatGpt("one"), chatGpt("two")]).slice(0, -40));
  expect(result).toMatchObject({
    stdout: expect.stringContaining("2 imported"),
    stderr: expect.stringContaining("cut short"),
  });
  expect((await run("bad.zip", "PK not really")).stderr).toContain("cannot be read as a ZIP");
});

test("a ThreadForge folder keeps its summaries, preferences and artifacts", async () => {
  const { app, machine, run } = await importer();
  const turn = (content, second) => ({ role: "user", content, ts: `2026-10-01T12:00:0${second}.123456+00:00` });
  const save = (summary, ...turns) => {
    machine.file(
      "forge/a/metadata.json",
      JSON.stringify({ thread_id: "a", model_preference: "gemini-2.5-pro", summary }),
    );
    machine.file(
      "forge/a/messages.json",
      JSON.stringify([{ role: "system", content: `[Compressed earlier context]\n${summary}` }, ...turns]),
    );
  };
  save("We chose stoneware.", turn("One", 1), turn("Two", 2));
  machine.file("forge/a/conversation.md", "# Stale\n\nStatus: accepted");
  machine.file("forge/b/artifacts/note_My_plan.md", "# My plan\r\n\r\nKind: note\r\nThread: b\r\n\r\nFire it.\r\n");
  machine.file("forge/c/messages.json", "[{");
  expect(await run("forge")).toMatchObject({
    stdout: "4 imported, 0 unchanged, 1 skipped in a, b.\n",
    stderr: expect.stringContaining("c/messages.json"),
  });
  expect(await app.call("get_thread", { thread_id: "a" })).toMatchObject({
    summary: "We chose stoneware.",
    model_preference: "gemini-2.5-pro",
    turns: 2,
  });
  expect(await app.search("stoneware")).toMatchObject([{ thread_id: "a", kind: "summary" }]);
  expect((await app.call("get_artifact", { thread_id: "b", filename: "note_My_plan.md" })).content).toBe("Fire it.");

  await app.call("update_artifact", { thread_id: "b", filename: "My plan", content: "Mine now." });
  save("We chose stoneware. One.", turn("Two", 2), turn("Three", 3));
  expect((await run("forge")).stdout).toContain("2 imported, 2 unchanged");
  expect(texts(await allMessages(app, "a"))).toEqual(["One", "Two", "Three"]);
  expect((await app.call("get_artifact", { thread_id: "b", filename: "My plan" })).content).toBe("Mine now.");
});

test("a conversation that is not JSON does not stop the next", async () => {
  const { run } = await importer();
  const text = JSON.stringify(["one", "two", "three"].map((id) => chatGpt(id))).replace("Kiln one", "Kiln\tone");
  expect(await run("conversations.json", text)).toMatchObject({
    stdout: expect.stringContaining("4 imported, 0 unchanged, 1 skipped"),
    stderr: expect.stringContaining("conversation 1"),
  });
});

test("an array is split into its elements wherever its chunks end", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(fc.jsonValue(), fc.string({ unit: fc.constantFrom(...'\\"[]{},') }))),
      fc.integer({ min: 1, max: 9 }),
      async (values, size) => {
        const bytes = Buffer.from(JSON.stringify(values));
        const open = () =>
          Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
            bytes.subarray(index * size, (index + 1) * size),
          );
        const elements = [];
        for await (const text of streamElements({ name: "a", open })) elements.push(text);
        expect(elements).toEqual(values.map((value) => JSON.stringify(value)));
      },
    ),
  ));
