import { expect, test } from "vitest";
import { readMoment } from "../../src/search/moments.ts";
import { capture, withConversation } from "../support/hooks.js";
import { git, importNotes, inRepository, texts } from "../support/world.js";

const memo = (note, more) => ({ kind: "memo", note, ...more });
const onDay = (day) => new Date(Date.UTC(2024, 0, 1 + day)).toISOString();

async function withNotes(notes) {
  const { app, machine, cwd } = await inRepository();
  await app.save("memo", "Unrelated.");
  await importNotes(machine, "api", notes);
  return { app, cwd, find: async (query, more) => texts(await app.search(query, more)) };
}

test("a recent note comes before a slightly better old one, but an old decision still wins on its words", async () => {
  const now = new Date().toISOString();
  const { find } = await withNotes([
    memo("The cache is warmed by a nightly job.", { at: now }),
    memo("The queue is drained by hand.", { at: now }),
    memo("The queue is small.", { at: onDay(0) }),
    memo("The cache sits behind the queue.", { kind: "decision", at: onDay(0) }),
  ]);
  expect((await find("queue"))[0]).toBe("The queue is drained by hand.");
  expect((await find("queue cache"))[0]).toBe("The cache sits behind the queue.");
});

test("notes gain from the files at hand and the folders above them, however the files are written", async () => {
  const { find, cwd } = await withNotes([
    memo("Timeouts are short.", { files: ["src/db/pool.ts:12"], at: onDay(0) }),
    memo("Timeouts are logged.", { files: ["src/web/", "src/web/x.ts"], at: onDay(1) }),
    memo("Timeouts are rare.", { files: ["docs/x/y.md"], at: onDay(2) }),
  ]);
  expect((await find("timeouts"))[0]).toBe("Timeouts are rare.");
  for (const file of ["src/db/pool.ts", "./src/db/pool.ts", "src\\db\\pool.ts", `${cwd}/src/db/pool.ts`])
    expect((await find("timeouts", { files: [file] }))[0], file).toBe("Timeouts are short.");
  expect((await find("timeouts", { files: "src/web/pages/home.ts" }))[0]).toBe("Timeouts are logged.");
  expect(await find("pool")).toEqual(["Timeouts are short."]);
});

test("a scarce word is widened to its completions, beginnings and near spellings, below exact matches", async () => {
  const notes = [
    "Users authenticate by link.",
    "The linter runs on save.",
    "We store it in SQLite.",
    "See the config.",
    "Ticket 48213.",
  ];
  const { app, find } = await withNotes(notes.map((note) => memo(note)));
  const finds = { auth: 0, authentcation: 0, lint: 1, litner: 1, sqllite: 2, configuration: 3 };
  for (const [query, at] of Object.entries(finds)) expect(await find(query), query).toEqual([notes[at]]);
  for (const query of ["4821", "48214", "li", "zebra"]) expect(await find(query), query).toEqual([]);
  await app.save("memo", "Auth is slow.");
  await app.save("memo", "Bots authenticate by key.");
  expect(await find("auth")).toEqual(["Auth is slow.", "Bots authenticate by key.", notes[0]]);
});

test("the words of a replaced note find what holds now, marked and counted once", async () => {
  const { app } = await inRepository();
  const first = await app.save("decision", "Use npm for packages.");
  const second = await app.save("decision", "Use yarn for packages.", { replaces: first.id, topic: "installer" });
  const last = await app.save("decision", "Switch to pnpm for packages.", { topic: "installer" });
  expect(await app.call("search_memory", { query: "npm" })).toMatchObject({
    hits: [{ id: last.id, replaces: first.id }],
    omitted: 0,
  });
  expect(await app.search("yarn")).toMatchObject([{ id: last.id, replaces: second.id }]);
  expect((await app.search("packages")).map(({ id, replaces }) => [id, replaces])).toEqual([[last.id, undefined]]);
  for (const filter of [{ kind: "task" }, { before: "2020" }]) expect(await app.search("npm", filter)).toEqual([]);
  await app.save("decision", "No installer is chosen.", { topic: "installer", status: "dropped" });
  expect(await app.search("npm")).toEqual([]);
});

test("filters find what lies far down the ranking, and pages neither repeat nor skip", async () => {
  const many = Array.from({ length: 150 }, (_, at) =>
    memo(`Deploy ${at + 100}.`, { at: onDay(100 + ((at * 7) % 150)) }),
  );
  const risk = { kind: "risk", note: "A deploy may fail when the disk is nearly full.", at: "2023-03-14T12:00:00Z" };
  const { app, find } = await withNotes([risk, ...many]);
  for (const filter of [{ kind: "Risk" }, { before: "2024" }, { since: "14 March 2023", before: "2023-03-15" }])
    expect(await app.call("search_memory", { query: "deploy", ...filter })).toMatchObject({
      hits: [{ text: risk.note }],
      omitted: 0,
    });
  expect(await find("deploy", { since: "2023-03-14T12:00:01Z", before: "2024-01" })).toEqual([]);
  await app.save("risk", "That is settled.", { replaces: (await app.search("disk"))[0].id });
  expect(await find("deploy", { kind: "risk", include_history: true })).toEqual([risk.note]);
  expect(await find("disk", { kind: "memo", include_history: true })).toEqual([]);

  const pages = [];
  for (let cursor; pages.length === 0 || cursor; cursor = pages.at(-1).next_cursor)
    pages.push(await app.call("search_memory", { query: "deploy", limit: 17, cursor }));
  expect(texts(pages.flatMap(({ hits }) => hits)).sort()).toEqual([...texts(many), "That is settled."].sort());
  await expect(app.search("deploy", { since: "01/02/2024" })).rejects.toThrow("one way only");
  await expect(app.search("deploy", { since: "2025", before: "2024" })).rejects.toThrow("later than since");
});

test("kind and dates choose among notes, commits and conversations", async () => {
  const { machine, cwd, chat } = withConversation();
  const app = await machine.serve({ cwd });
  await app.save("task", "Rotate the certificate.", { status: "done" });
  git(cwd, "commit", "--allow-empty", "-m", "Pin the certificate");
  chat.prompt("Has the certificate expired?");
  await capture(machine, chat);
  const kinds = async (filter) => (await app.search("certificate", filter)).map(({ kind }) => kind).sort();
  for (const kind of ["task", "commit", "conversation"]) expect(await kinds({ kind })).toEqual([kind]);
  expect(await kinds({ since: "2000", before: "2999" })).toEqual(["commit", "conversation", "task"]);
  expect(await kinds({ before: "2000" })).toEqual([]);
  expect(await app.search("rotate")).toMatchObject([{ status: "done" }]);
});

test.each([
  ["2024", "2024-01-01T00:00"],
  ["2024-3", "2024-03-01T00:00"],
  ["March 2024", "2024-03-01T00:00"],
  [" Yesterday ", "2025-03-12T00:00"],
  ["last week", "2025-03-03T00:00"],
  ["3 days ago", "2025-03-10T12:00"],
  ["an hour ago", "2025-03-13T11:00"],
  ["2w", "2025-02-27T12:00"],
  ["2024-13", undefined],
  ["5m", undefined],
  ["soon", undefined],
])("%s is read as %s", (written, moment) => {
  expect(readMoment(written, new Date("2025-03-13T12:00Z"))?.slice(0, 16)).toBe(moment);
});
