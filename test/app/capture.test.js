import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lookAhead } from "../../src/features/threads/capture/look-ahead.ts";
import { allMessages, withModels } from "../support/chat.js";
import { capture, startHook, withConversation } from "../support/hooks.js";
import { withRemote } from "../support/remote.js";
import { startServer, tokenOf } from "../support/server.js";
import { gitHub } from "../support/services.js";
import { claudeCodeTranscript, geminiTranscript } from "../support/transcripts.js";
import { carry, git, texts, tokens, world } from "../support/world.js";

const threads = async (app) => (await app.call("list_threads")).threads;
const readAll = async (app) =>
  Promise.all((await threads(app)).map(async ({ thread_id }) => texts(await allMessages(app, thread_id))));

test("a turn's end keeps what was said and done, in a project that it creates", async () => {
  const { machine, cwd, chat } = withConversation();
  const key = `ghp_${"aB3".repeat(12)}`;
  chat
    .prompt("Fix the quokka import. <private>My salary is 90k.</private>")
    .thinking("Hidden thought.")
    .command(`curl -H "Authorization: Bearer ${key}"\n  example.com`, { failed: true, output: "Tool output." })
    .edit(join(cwd, "src/import.ts"))
    .report("The wombat module does it.")
    .reply("It reads CRLF now.");
  await capture(machine, chat);
  const app = await machine.serve({ cwd });
  const { recentWork } = await app.context();
  expect(recentWork).toEqual([
    {
      thread_id: expect.any(String),
      at: chat.records.at(-1).timestamp,
      host: "claude-code",
      branch: "main",
      asked: "Fix the quokka import. [private]",
      ended: "It reads CRLF now.",
      files: ["src/import.ts"],
    },
  ]);
  const [{ thread_id }] = recentWork;
  expect(await app.call("get_thread", { thread_id })).toMatchObject({
    project_id: "api",
    private: true,
    messages: [
      { role: "user", branch: "main" },
      {
        role: "activity",
        content: expect.stringMatching(/^\$ curl .*masked.* example.com \(failed\)\nEdited src\/import.ts$/),
      },
      { role: "assistant", name: "subagent" },
      { role: "assistant" },
    ],
  });
  expect(await app.search("wombat")).toContainEqual(
    expect.objectContaining({ kind: "conversation", thread_id, turn: 3 }),
  );
  for (const text of [key, "salary", "Hidden thought", "Tool output"])
    expect(machine.storedBytes().includes(text)).toBe(false);
});

test("however a transcript is cut into runs, read again or forked, each line comes once and in order", async () => {
  const { machine, cwd } = withConversation();
  const app = await machine.serve({ cwd });
  const step = fc.constantFrom("prompt", "reply", "command", "command", "capture", "copy");
  let count = 0;
  for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 14 }), 6)) {
    const { chat } = withConversation(machine, cwd);
    const expected = [];
    const say = (kind, to = chat) => {
      to[kind](`Line ${++count}.`);
      expected.push(`Line ${count}.`);
    };
    const [first, read] = [count + 1, (file) => machine.run(["import", file], { cwd })];
    say("prompt");
    for (const [index, kind] of steps.entries()) {
      const copy = join(machine.root, `${count}-${index}.jsonl`);
      if (kind === "copy") cpSync(chat.file, copy);
      if (kind === "capture" || kind === "copy") await read(kind === "copy" ? copy : chat.file);
      else say(kind);
    }
    await read(chat.file);
    const fork = chat.fork();
    say("prompt", fork);
    await read(fork.file);
    const lines = (await readAll(app)).flatMap((turns) =>
      turns.length > 0 ? [turns.join().match(/Line \d+\./g)] : [],
    );
    const own = lines
      .filter(([line]) => Number(line.match(/\d+/)) >= first)
      .sort((a, b) => a[0].match(/\d+/) - b[0].match(/\d+/));
    expect(own).toEqual([expected.slice(0, -1), expected.slice(-1)]);
  }
});

test("hooks that run at once repeat nothing, and a half-written line waits", async () => {
  const { machine, cwd, chat } = withConversation();
  chat.prompt("First.").command("ls").reply("Second.");
  const line = JSON.stringify({ ...chat.records[0], uuid: "later", message: { role: "user", content: "Third." } });
  appendFileSync(chat.file, line.slice(0, 60));
  await Promise.all([1, 2, 3].map(() => capture(machine, chat, { isProcess: true })));
  const app = await machine.serve({ cwd });
  expect(await readAll(app)).toEqual([["First.", "$ ls", "Second."]]);
  appendFileSync(chat.file, `${line.slice(60)}\n`);
  await capture(machine, chat);
  expect(await readAll(app)).toEqual([["First.", "$ ls", "Second.", "Third."]]);
});

test("nothing is captured outside a project, in an excluded folder, when it is off, or of an empty conversation", async () => {
  const machine = world();
  const cwd = machine.repository("My Clients/api");
  git(cwd, "worktree", "add", join(machine.root, "tree"));
  symlinkSync(join(machine.root, "My Clients"), join(machine.root, "link"), "junction");
  const say = (folder) => withConversation(machine, folder).chat.prompt("Quokkas.").reply("Yes.");
  await capture(machine, say(machine.folder("loose")));
  await capture(machine, say(cwd), { env: { THROUGHLINE_CAPTURE: "Off" } });
  for (const list of ["/elsewhere, ~/My Clients/", "/elsewhere:~/link/api"])
    for (const folder of [machine.folder("My Clients/api/src"), join(machine.root, "tree")])
      await capture(machine, say(folder), { env: { THROUGHLINE_CAPTURE_EXCLUDE: list } });
  expect(existsSync(join(machine.home, "throughline.db"))).toBe(false);
  await capture(machine, withConversation(machine, cwd).chat.hookContext("Ours."));
  const app = await machine.serve();
  expect([await threads(app), (await app.call("list_project_contexts")).projects]).toEqual([[], []]);
  await capture(machine, say(cwd), { env: { THROUGHLINE_CAPTURE_EXCLUDE: "~/My Client" } });
  expect(await threads(app)).toHaveLength(1);
});

test("recent work puts this branch first, and keeps to a quarter of the budget", async () => {
  const { machine, cwd } = withConversation();
  for (const [day, branch] of ["main", "other", "other", "other", "other", "other"].entries()) {
    const chat = claudeCodeTranscript({ home: machine.root, cwd, branch, start: `2026-03-0${day + 1}` });
    chat.prompt(`Day ${day}. ${"Long. ".repeat(300)}`);
    for (let file = 0; file < 60; file++) chat.edit(join(cwd, `file-${file}.ts`));
    chat.reply("Done. ".repeat(300));
  }
  await machine.run(["import", join(machine.root, ".claude")]);
  const app = await machine.serve({ cwd });
  expect((await app.context()).recentWork.map(({ asked }) => asked.slice(0, 5))).toEqual([
    "Day 0",
    "Day 5",
    "Day 4",
    "Day 3",
  ]);
  for (const max_tokens of [150, 400, 1000, 2000, 8000]) {
    const context = await app.context({ max_tokens });
    expect(tokens(context.recentWork)).toBeLessThanOrEqual(max_tokens / 4);
    expect(tokens(context)).toBeLessThanOrEqual(max_tokens);
  }
});

test("after a compaction the start hook leads with this conversation's requests", async () => {
  const { machine, cwd, chat } = withConversation();
  chat.prompt("Port the quokka parser.").reply("Started.").prompt("Keep the old flags.").compact();
  await capture(machine, chat);
  const resumed = await startHook(machine, chat, { source: "compact" });
  expect(resumed).toMatch(/^# What the user has asked[^#]*quokka parser[^#]*old flags/);
  expect(resumed.match(/quokka/g)).toHaveLength(1);
  expect(await startHook(machine, withConversation(machine, cwd).chat)).toMatch(
    /^Throughline.*Asked: Port the quokka/s,
  );
});

test("a current note comes before what was once said of the same matter", async () => {
  const { machine, cwd, chat } = withConversation();
  for (let round = 0; round < 8; round++)
    chat.prompt("Which queue library do we use?").reply("We use the BullMQ queue library. That queue library is good.");
  await capture(machine, chat.prompt("What of the wombat cache size?").reply("The wombat cache holds a day."));
  const app = await machine.serve({ cwd });
  const { id } = await app.save(
    "decision",
    `Jobs go through pg-boss as the queue library. ${"It needs no further server. ".repeat(9)}`,
  );
  const memo = await app.save("memo", "The logo's size is fixed.");
  const pages = [await app.call("search_memory", { query: "Which queue library do we use?", limit: 2 })];
  while (pages.at(-1).next_cursor)
    pages.push(
      await app.call("search_memory", { query: "Which queue library do we use?", cursor: pages.at(-1).next_cursor }),
    );
  const ids = pages.flatMap(({ hits }) => hits.map((hit) => hit.id));
  expect([ids[0], new Set(ids).size]).toEqual([id, ids.length]);
  const [first, ...rest] = await app.search("wombat cache size");
  expect([first.kind, rest.map((hit) => hit.id)]).toEqual(["conversation", expect.arrayContaining([memo.id])]);
});

test("no token and no model gets a captured conversation, or a fork of it, until it is published", async () => {
  const { machine, app, provider } = await withModels({ m: "Fine." });
  const { cwd, chat } = withConversation(machine);
  await capture(machine, chat.prompt("Quokka plans.").reply("Quokka noted."));
  const [{ thread_id }] = await threads(app);
  const fork = await app.call("fork_thread", { thread_id });
  const server = await startServer(machine);
  const holders = [await tokenOf(machine, "all"), await tokenOf(machine, "one", "--projects", "api")];
  const remotes = await Promise.all(holders.map((token) => server.connect(token)));
  const project_id = "api";
  const probe = async (remote) =>
    JSON.stringify(
      await Promise.all([
        remote.client.listResources(),
        remote.raw("get_project_context", { project_id }),
        remote.raw("list_threads"),
        ...["all", "project"].map((scope) => remote.raw("search_memory", { project_id, scope, query: "plans" })),
        ...[thread_id, fork.thread_id].map((id) => remote.raw("get_thread", { thread_id: id })),
      ]),
    );
  for (const remote of remotes) expect(await probe(remote)).not.toContain("Quokka");
  expect(await remotes[0].error("save_artifact", { thread_id, title: "A", content: "B" })).toContain("cannot use");
  const ask = async () => {
    await app.call("chat", { message: "Hi", project_id });
    await app.call("continue_project_story", { message: "What plans?", path: cwd });
    await app.call("summarize_project_context", { project_id });
    return JSON.stringify(provider.requests);
  };
  for (const id of [thread_id, fork.thread_id])
    expect(await app.error("chat", { thread_id: id, message: "Hi" })).toContain("throughline publish");
  expect(await ask()).not.toContain("Quokka");

  expect(await machine.run(["publish", thread_id])).toMatchObject({ code: 0 });
  for (const remote of remotes) expect(await probe(remote)).toContain("Quokka");
  expect(await ask()).toContain("Quokka");
});

test("an export keeps a conversation private, and a remote gets it only once it is published", async () => {
  const { service, machine: join } = await withRemote(gitHub);
  const { machine: source, chat } = withConversation();
  await capture(source, chat.prompt("Quokka plans.").reply("Noted."));
  const [here, there] = [join(), join()];
  await carry(source, here);
  await here.sync();
  expect(await service.contents()).not.toContain("Quokka");
  const [{ thread_id, private: isPrivate }] = (await here.offline("list_threads", {})).threads;
  expect(isPrivate).toBe(true);
  await here.run(["publish", thread_id]);
  await here.sync();
  await there.sync();
  expect((await there.offline("get_project_context", { project_id: "api" })).recentWork).toMatchObject([{ thread_id }]);
});

test.each(["thread", "project"])(
  "after its %s is forgotten, a conversation stays away though it goes on",
  async (what) => {
    const { machine, cwd, chat } = withConversation();
    await capture(machine, chat.prompt("Quokka plans.").reply("Noted."));
    const app = await machine.serve({ cwd });
    await machine.run(["forget", what === "project" ? "api" : (await threads(app))[0].thread_id]);
    await capture(machine, chat.prompt("More quokkas."));
    const resumed = chat.fork();
    await capture(machine, resumed.prompt("Still quokkas."));
    await capture(machine, resumed.prompt("And quokkas again."));
    await machine.run(["import", join(machine.root, ".claude")], { cwd });
    expect(await threads(app)).toEqual([]);
    expect((await app.call("list_project_contexts")).projects).toHaveLength(what === "project" ? 0 : 1);
    expect(machine.storedBytes().toString()).not.toMatch(/quokka/i);
  },
);

test("one turn can be forgotten, and no reading brings it back", async () => {
  const { machine, cwd, chat } = withConversation();
  await capture(machine, chat.prompt("First.").command("ls quokka").command("pwd").reply("Last."));
  const app = await machine.serve({ cwd });
  const [{ thread_id }] = await threads(app);
  for (const turn of ["9", "0", "", "x"])
    expect((await machine.run(["forget", thread_id, "--turn", turn])).code).toBe(1);
  expect((await machine.run(["forget", thread_id, "--turn", "2"])).stdout).toBe("Erased 1 entry.\n");
  const copy = join(machine.root, "copy.jsonl");
  cpSync(chat.prompt("More.").file, copy);
  await machine.run(["import", copy]);
  expect(await readAll(app)).toEqual([["First.", "Last.", "More."]]);
  expect(machine.storedBytes().includes("quokka")).toBe(false);
});

test("a long run of commands comes once and in order, wherever readings of it end", async () => {
  const { machine, cwd, chat } = withConversation();
  const expected = [];
  for (const count of [17, 190, 430]) {
    for (let index = 0; index < count; index++) expected.push(`$ step ${expected.length}`);
    for (const line of expected.slice(-count)) chat.command(line.slice(2));
    await capture(machine, chat);
  }
  await capture(machine, chat.fork());
  const all = await readAll(await machine.serve({ cwd }));
  expect(all.map((turns) => turns.join("\n").split("\n"))).toEqual([expected]);
});

test("a run of commands is handed on before its end is read, so that a hook that is stopped has made progress", async () => {
  let read = 0;
  async function* excerpts() {
    while (++read < 100) yield { events: Array(200).fill({ type: "command" }) };
  }
  await lookAhead(excerpts()).next();
  expect(read).toBe(2);
});

test("commands are kept though the host writes an earlier message again after them", async () => {
  const { machine, cwd, chat } = withConversation();
  await capture(machine, chat.prompt("First."));
  await capture(machine, chat.command("ls").compact().append(chat.records[0]).reply("Last."));
  expect(await readAll(await machine.serve({ cwd }))).toEqual([["First.", "$ ls", "Last."]]);
});

test("what happens while a conversation is in an excluded folder is left out when it comes back", async () => {
  const { machine, cwd, chat } = withConversation();
  const inside = { cwd: machine.folder("api/clients") };
  const env = { THROUGHLINE_CAPTURE_EXCLUDE: inside.cwd };
  await capture(machine, chat.prompt("First.").prompt("Quokka?", inside).reply("Quokka.", inside), { env, ...inside });
  await capture(machine, chat.prompt("Last."), { env });
  expect(await readAll(await machine.serve({ cwd }))).toEqual([["First.", "Last."]]);
});

test("recent work finds the request and the reply behind stretches of other turns", async () => {
  const { machine, cwd, chat } = withConversation();
  for (let step = 0; step < 6; step++) chat.reply("Going on.").command("ls");
  chat.prompt("Now the docs.").reply("I will ask around.");
  for (let step = 0; step < 6; step++) chat.report("Found it.").command("ls");
  await capture(machine, chat);
  const { recentWork } = await (await machine.serve({ cwd })).context();
  expect(recentWork).toMatchObject([{ asked: "Now the docs.", ended: "I will ask around." }]);
});

test.each(["damaged", "forgotten"])("nothing of a %s conversation in an export reaches a remote", async (state) => {
  const { machine: source, chat } = withConversation();
  await capture(source, chat.prompt("Quokka plans.").reply("Noted."));
  if (state === "forgotten") await source.run(["forget", (await threads(await source.serve()))[0].thread_id]);
  await source.run(["export", join(source.root, "out")]);
  const folder = join(source.root, "out", "threads");
  const file = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".jsonl")),
  );
  if (state === "damaged") writeFileSync(file, readFileSync(file, "utf8").replace('"visibility":', ""));
  const { service, machine } = await withRemote(gitHub);
  const here = machine();
  await here.sync();
  const before = await service.contents();
  expect((await here.run(["import", file])).stdout).toMatch(/^[1-9]\d* imported/);
  await here.sync();
  expect(await service.contents()).toEqual(before);
});

test("a host that records no branch gets the one in hand from the hook, and is not ranked last when imported", async () => {
  const { machine, cwd, chat } = withConversation();
  const inGemini = (start, text) =>
    Object.assign(geminiTranscript({ home: machine.root, cwd, start }).prompt(text), { cwd });
  await capture(machine, chat.prompt("Oldest."));
  await capture(machine, inGemini("2026-04-01", "Captured."));
  await machine.run(["import", inGemini("2026-05-01", "Imported.").file]);
  const { recentWork } = await (await machine.serve({ cwd })).context();
  expect(recentWork.map(({ asked, branch }) => [asked, branch])).toEqual([
    ["Imported.", undefined],
    ["Captured.", "main"],
    ["Oldest.", "main"],
  ]);
});
