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

const readArtifacts = async (app, thread_id) => {
  const { artifacts } = await app.call("list_artifacts", { thread_id });
  const read = ({ title }) => app.call("get_artifact", { thread_id, filename: title });
  return Object.fromEntries((await Promise.all(artifacts.map(read))).map(({ title, content }) => [title, content]));
};

test("Claude's artifacts are replayed to their last text, and its voice notes are kept", async () => {
  const { app, run } = await importer();
  const tool = (name, input) => ({ type: "tool_use", name, input });
  const edit = (old_str, new_str) => tool("artifacts", { id: "glaze", command: "update", old_str, new_str });
  const reply = (...content) => ({ sender: "assistant", content });
  const chat = JSON.stringify({
    uuid: "c",
    chat_messages: [
      { sender: "human", content: [{ type: "voice_note", title: "Kiln", text: "Fire it on Monday." }] },
      reply(
        tool("artifacts", { id: "glaze", command: "create", title: "Glaze", type: "text/markdown", content: "Cone 6" }),
      ),
      reply(edit("6", "$& 9"), edit("$& 9", "6"), edit("absent", "x")),
      reply(
        tool("create_file", { path: "/out/fire.py", file_text: "a = 1" }),
        tool("str_replace", { path: "/out/fire.py", old_str: "1", new_str: "2" }),
      ),
      {
        sender: "assistant",
        text: 'Here.\n<antArtifact identifier="old" type="text/html" title="Page">\n<p>\n</antArtifact>',
      },
    ],
  });
  expect((await run("one.json", chat)).stderr).toMatch(/an edit of markdown_\w+.md does not fit/);
  expect(await readArtifacts(app, "c")).toEqual({ Glaze: "Cone 6", "fire.py": "a = 2", Page: "<p>" });
  expect(texts(await allMessages(app, "c"))).toEqual([
    "[Voice note: Kiln]\nFire it on Monday.",
    "[Artifact: Glaze]",
    "[Artifact: Glaze]",
    "[Artifact: fire.py]",
    "Here.\n[Artifact: Page]",
  ]);
  expect((await run("one.json")).stdout).toMatch(/^0 imported/);
});

test("ChatGPT's canvases are kept and its citation codes are not, from a ZIP inside a ZIP", async () => {
  const { app, run } = await importer();
  const call = (parent, action, payload) =>
    node(parent, "assistant", JSON.stringify(payload), { recipient: `canmore.${action}_textdoc` });
  const update = (parent, pattern, replacement) => call(parent, "update", { updates: [{ pattern, replacement }] });
  const cited =
    'In \ue200entity\ue202["city","Stoke","England"]\ue201. \ue200cite\ue202turn0search1\ue202turn0news2\ue201';
  const more = {
    c1: call("a", "create", { name: "Plan", type: "document", content: "Old" }),
    c2: update("c1", ".*", "Dry.\nFire at 900."),
    c3: update("c2", "at (\\d+)", "at \\1 C, for $5"),
    c4: update("c3", "(", "x"),
    end: node("c4", "assistant", cited),
  };
  const inner = zipSync({ "conversations.json": strToU8(JSON.stringify([chatGpt("one", more, "end")])) });
  await run("export.zip", zipSync({ "Activity/Conversations__1.zip": inner, "Activity/Files.zip": strToU8("none") }));
  expect(await readArtifacts(app, "one")).toEqual({ Plan: "Dry.\nFire at 900 C, for $5." });
  expect(texts(await allMessages(app, "one"))).toEqual(["Question", "Answer", "In Stoke."]);
});

test("a renamed folder does not double its threads", async () => {
  const { app, machine, run } = await importer();
  const turn = (content, ts) => ({ role: "user", content, ts });
  for (const [folder, turns] of [
    ["a", [turn("One")]],
    ["b", [turn("One"), turn("Two")]],
  ]) {
    machine.file(`${folder}/chat.json`, JSON.stringify(turns));
    machine.file(`${folder}/threads/${folder}/messages.json`, JSON.stringify([turn("Three", "2024-05-02")]));
    await run(folder);
  }
  expect((await app.call("list_threads")).threads.map(({ turns }) => turns).sort()).toEqual([1, 2]);
});

test("a byte that is not UTF-8 is named with its line, before anything is written", async () => {
  const { app, run } = await importer();
  const lines = Array.from({ length: 5000 }, (_, at) => (at === 4000 ? "café" : `Line ${at}`));
  const turns = `[${lines.map((content) => JSON.stringify({ role: "user", content })).join(",\n")}]`;
  const notes = lines.map((note) => JSON.stringify({ kind: "memo", note })).join("\n");
  for (const [name, text] of [
    ["chat.json", turns],
    ["notes.jsonl", notes],
  ]) {
    const result = await run(name, Buffer.from(text, "latin1"), "--project", "p");
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("line 4001") });
  }
  expect((await app.call("check_environment")).store).toMatchObject({ projects: 0, threads: 0 });
});

test("a folder that needs a project and has none is refused before its chats are written", async () => {
  const { app, machine, run } = await importer();
  machine.file("in/a.jsonl", JSON.stringify({ kind: "memo", note: "x", project_id: "p" }));
  machine.file("in/issues.jsonl", JSON.stringify({ id: "a", title: "a", status: "open" }));
  machine.file("in/chat.json", JSON.stringify([{ role: "user", content: "One" }]));
  expect((await run("in")).stderr).toContain("No project here");
  expect((await app.call("check_environment")).store).toMatchObject({ projects: 0, threads: 0 });
});

test("two transcripts that open alike stay two threads", async () => {
  const { app, run } = await importer();
  const turns = ["Hello", "Hi", "More"].map((content) => ({ role: "user", content }));
  await run("first.json", JSON.stringify(turns.slice(0, 2)));
  await run("second.json", JSON.stringify(turns));
  expect((await app.call("list_threads")).threads.map(({ turns }) => turns).sort()).toEqual([2, 3]);
});
