import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allMessages, filler, importTurns, withModels } from "../../support/chat.js";
import { carry, texts, tokens, world } from "../../support/world.js";

async function withThread(turns) {
  const machine = world();
  await importTurns(machine, "t", turns);
  const app = await machine.serve();
  return { machine, app, call: (tool, args) => app.call(tool, { thread_id: "t", ...args }) };
}

test("pages stay within their budget, and join to the whole thread", async () => {
  const turns = [...filler(30), { role: "user", content: '"long"\n字😀'.repeat(900) }, ...filler(30, 31)];
  const { app, call } = await withThread(turns);
  expect(texts(await allMessages(app, "t", { max_tokens: 400 }))).toEqual(texts(turns));
  for (const args of [{}, { full: true }, { turn: 31 }, { cursor: "31:0" }]) {
    for (const max_tokens of [150, 900])
      expect(tokens(await call("get_thread", { ...args, max_tokens }))).toBeLessThanOrEqual(max_tokens);
  }
  expect((await call("get_thread", { turn: 2 })).messages.map(({ turn }) => turn)).toEqual([1, 2, 3, 4, 5]);
  const latest = await call("get_thread");
  const earlier = await call("get_thread", { cursor: latest.next_cursor });
  expect([latest.messages.at(-1).turn, earlier.messages.at(-1).turn + 1]).toEqual([61, latest.messages[0].turn]);
  expect(await app.error("get_thread", { thread_id: "t", turn: 62 })).toContain("61 turns");
});

test("a reply too long for one answer is kept whole, and can be read on", async () => {
  const long = "word ".repeat(20_000);
  const { app, chat } = await withModels({ m: long });
  const answer = await chat("Hi");
  const rest = await app.call("get_thread", { thread_id: "t", cursor: answer.next_cursor, max_tokens: 20_000 });
  expect(tokens(answer)).toBeLessThan(20_000);
  expect(answer.reply + rest.messages[0].content).toBe(long);
});

test("a lost thread is found by its topic", async () => {
  const { app, machine } = await withThread([
    ...filler(4),
    { role: "user", content: "My sourdough starter smells odd." },
  ]);
  await importTurns(machine, "other", filler(9));
  expect((await app.call("list_threads")).threads.map(({ thread_id }) => thread_id)).toEqual(["other", "t"]);
  expect((await app.call("list_threads", { query: "sourdough" })).threads).toMatchObject([
    { thread_id: "t", turns: 5, title: expect.stringContaining("Remark 0"), match: { turn: 5 } },
  ]);
  expect(await app.search("sourdough", { limit: 1 })).toMatchObject([{ thread_id: "t", turn: 5, role: "user" }]);
  expect(await app.search("sourdough", { thread_id: "other" })).toEqual([]);
  expect(await app.error("get_thread", { thread_id: "lost" })).toContain("list_threads");
  expect((await app.client.readResource({ uri: "throughline://threads/t" })).contents[0].text).toContain("sourdough");
});

test("a fork has the turns and artifacts of its moment, and leaves the original alone", async () => {
  const { app, call, machine } = await withThread(filler(600));
  await call("save_artifact", { title: "Plan", content: "Old." });
  await importTurns(machine, "t", filler(2, 600));
  await call("save_artifact", { title: "Plan", content: "New." });
  const before = await call("get_thread");
  const { thread_id } = await call("fork_thread", { turn: 600 });
  expect(texts(await allMessages(app, thread_id))).toEqual(texts(filler(600)));
  expect((await call("get_artifact", { thread_id, filename: "Plan" })).content).toBe("Old.");
  await call("delete_artifact", { thread_id, filename: "Plan" });
  expect([await call("get_thread"), (await call("get_artifact", { filename: "Plan" })).content]).toEqual([
    before,
    "New.",
  ]);
});

test("every version of an artifact is kept, and a title is never a path", async () => {
  const { app, call } = await withThread(filler(1));
  const names = [];
  for (const title of ["../../etc/passwd", "C+", "C#", "計画"])
    names.push((await call("save_artifact", { title, kind: "../x", content: title })).filename);
  expect(names).toEqual(["___x_______etc_passwd.md", "___x_C_.md", "___x_C_-2.md", "___x_計画.md"]);
  await call("update_artifact", { filename: "c#", content: "Second." });
  await call("delete_artifact", { filename: "C#" });
  expect((await call("list_artifacts")).artifacts).toHaveLength(3);
  expect(await app.error("get_artifact", { thread_id: "t", filename: "C#" })).toContain("deleted");
  expect(await call("get_artifact", { filename: "C#", version: 2 })).toMatchObject({ content: "Second.", versions: 2 });
  expect([await app.search("second"), texts(await app.search("second", { include_history: true }))]).toEqual([
    [],
    ["Second."],
  ]);
});

test("a thread is exported, restored and forgotten whole", async () => {
  const { app, chat, machine } = await withModels({ m: "The quokka replies." });
  await chat("A quokka asks.");
  await app.call("save_artifact", { thread_id: "t", title: "Plan", content: "Feed the quokka." });
  const folder = machine.folder("out");
  await machine.run(["export", folder]);
  const document = readdirSync(join(folder, "threads")).find((name) => name.endsWith(".md"));
  expect(readFileSync(join(folder, "threads", document), "utf8")).toMatch(
    /quokka asks.*quokka replies.*Feed the quokka/s,
  );
  const other = world();
  await carry(machine, other);
  expect(await allMessages(await other.serve(), "t")).toEqual(await allMessages(app, "t"));
  expect((await machine.run(["forget", "t"])).code).toBe(0);
  expect((await machine.run(["import", folder])).code).toBe(0);
  expect((await app.call("list_threads")).threads).toEqual([]);
  expect(machine.storedBytes().includes("quokka")).toBe(false);
});
