import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runHook, startHook, withConversation } from "../../support/hooks.js";
import { git, inRepository, texts, world } from "../../support/world.js";

const listFiles = (cwd) =>
  existsSync(`${cwd}/.throughline`)
    ? readdirSync(`${cwd}/.throughline`, { recursive: true })
        .filter((name) => name.endsWith(".md"))
        .sort()
    : [];
const readAll = (cwd) =>
  listFiles(cwd)
    .map((name) => readFileSync(join(cwd, ".throughline", name), "utf8"))
    .join("\n");
const findFile = (cwd, id) =>
  join(
    cwd,
    ".throughline",
    listFiles(cwd).find((name) => name.includes(id)),
  );
const commit = (cwd) => [git(cwd, "add", "-A"), git(cwd, "commit", "-m", "Notes")];
const pull = (cwd, from) => git(cwd, "pull", "--no-rebase", "--no-edit", from, "main");
const decisions = async (app, args) => texts((await app.context(args)).latestDecisions);

async function share({ machine, cwd }, ...flags) {
  const result = await machine.run(["share", ...(flags.length > 0 ? flags : ["--yes"])], { cwd });
  expect(result).toMatchObject({ code: 0 });
  return result.stdout;
}

async function cloneFrom({ cwd: origin }) {
  const machine = world();
  git(machine.root, "clone", origin, "api");
  const cwd = `${machine.root}/api`;
  return { machine, cwd, app: await machine.serve({ cwd }) };
}

/** Two people with a clone each, who have both run `share`, and one decision. */
async function withTeam(more) {
  const author = await inRepository();
  const { id } = await author.app.save("decision", "Use npm.", more);
  await share(author);
  commit(author.cwd);
  const colleague = await cloneFrom(author);
  await share(colleague);
  return { author, colleague, id };
}

const ID = "abcdefghijklmnopqrstuvwxyz";
const writeNote = ({ machine }, name, fields, text) =>
  machine.file(
    `api/.throughline/${name}`,
    `---\n${Object.entries({ format: 1, id: ID, date: "2025-01-02", ...fields })
      .map(([key, value]) => `${key}: ${value}\n`)
      .join("")}---\n\n${text}\n`,
  );

async function findWholeId({ machine }, short) {
  return Object.values(await machine.exported())
    .join("")
    .match(new RegExp(`${short}[a-z2-7]{16}`))[0];
}

test("share lists and asks first, never commits, and leaves out what is local or private", async () => {
  const author = await inRepository();
  const { app, cwd, machine } = author;
  await app.save("decision", `Logs go to ${cwd}/var/log, not ${machine.root}/logs.`, {
    files: ["src/log.ts", "/etc/secret-place"],
  });
  await app.save("risk", "The disk may fill.");
  await app.save("task", "Rotate the logs.");
  await app.call("next_task", { claim: true, agent: "secret-agent" });
  await app.call("update_project_summary", { summary: "A logging service." });
  await app.save("memo", "A secret memo.");
  await app.save("decision", "A secret of mine.", { private: true });
  await app.save("decision", "A secret habit.", { everywhere: true });
  expect(await share(author, "--dry-run")).toMatch(/^4 files to write.*decisions\/.*Logs go to var\/log, not ~\/logs/s);
  expect(await machine.run(["share"], { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect(listFiles(cwd)).toEqual([]);

  await share(author);
  await app.save("task", "Another secret.", { private: true });
  await app.save("decision", "Keep logs for a week.");
  expect(listFiles(cwd)).toHaveLength(5);
  expect(readAll(cwd)).not.toMatch(new RegExp(`secret|${machine.root}`));
  expect([git(cwd, "status", "--porcelain"), git(cwd, "rev-list", "--count", "HEAD")]).toEqual([
    "?? .throughline/",
    "1",
  ]);
  const { latestDecisions } = await app.context();
  expect(latestDecisions.map(({ shared, private: isPrivate }) => shared ?? isPrivate)).toEqual([
    undefined,
    undefined,
    true,
  ]);

  await share(author, "--off");
  await app.save("decision", "Written while it was off.");
  expect(listFiles(cwd)).toHaveLength(5);
  expect(await share(author)).toContain("Wrote 1 file.");
});

test("a clone has the memory at its first hook or call, stores none of it, and writes no file unasked", async () => {
  const author = await inRepository();
  author.machine.file("api/src/db.ts", "");
  await author.app.save("decision", "Sessions live in Postgres.", {
    files: ["src/db.ts"],
    keywords: ["login"],
    pinned: true,
  });
  const { id } = await author.app.save("task", "Migrate the sessions.", { priority: 3 });
  await author.app.save("task", "Drop the old table.", { priority: 0, blocked_by: [id] });
  await author.app.call("update_project_summary", { summary: "## Decisions\nAn API." });
  await share(author);
  commit(author.cwd);

  const { machine, cwd, app } = await cloneFrom(author);
  const newChat = () => withConversation(machine, cwd).chat;
  expect(await startHook(machine, newChat())).toMatch(/> ## Decisions\n> An API.*Postgres\. \(\w+, [\d-]+, shared\)/s);
  expect(await runHook(machine, "prompt", newChat(), { prompt: "Where is a login kept?" })).toContain(
    "shared] Sessions live",
  );
  expect(
    await runHook(machine, "file", newChat(), { tool_name: "Read", tool_input: { file_path: `${cwd}/src/db.ts` } }),
  ).toContain("Postgres");
  for (const more of [{}, { scope: "all" }, { since: "yesterday", kind: "decision" }])
    expect(await app.search("postgress", more)).toMatchObject([{ project_id: "api", shared: true }]);
  expect((await app.context()).latestDecisions[0].pinned).toBeUndefined();
  expect((await app.call("list_project_contexts")).projects).toEqual([]);
  expect(await app.call("next_task", { claim: true })).toMatchObject({
    task: { id, shared: true },
    decisions: [{ shared: true }],
  });
  expect((await app.call("next_task")).task).toBeNull();
  expect(texts((await app.call("update_task", { id, status: "done" })).freed)).toEqual(["Drop the old table."]);
  expect(Object.values(await machine.exported()).join("")).not.toMatch(/Postgres|old table/);
  expect(git(cwd, "status", "--porcelain")).toBe("");
});

test.each([[{}], [{ topic: "packages" }]])(
  "after a pull a colleague's reversal is current, there and back (%o)",
  async (more) => {
    const { author, colleague, id } = await withTeam(more);
    await colleague.app.save("decision", "Switch to pnpm.", { replaces: id });
    commit(colleague.cwd);
    pull(author.cwd, colleague.cwd);
    const { latestDecisions, conflicts } = await author.app.context();
    expect([latestDecisions, conflicts]).toMatchObject([[{ note: "Switch to pnpm.", shared: true }], []]);
    expect(await author.app.search("npm")).toMatchObject([{ text: "Switch to pnpm.", replaces: id }]);
    expect(texts(await author.app.notes())).toEqual(["Switch to pnpm."]);

    await author.app.save("decision", "Use bun.", { replaces: latestDecisions[0].id });
    commit(author.cwd);
    pull(colleague.cwd, author.cwd);
    for (const { app } of [author, colleague]) {
      expect(await app.context()).toMatchObject({ latestDecisions: [{ note: "Use bun." }], conflicts: [] });
      expect(texts(await app.notes({ history_of: id }))).toEqual(["Use bun.", "Switch to pnpm.", "Use npm."]);
    }
    expect(await decisions(author.app, { project_id: "api", path: author.machine.root })).toEqual(["Use bun."]);
  },
);

test.each(["replaces", "both_hold"])(
  "rival reversals merge in git, are a conflict here, and are settled for both: %s",
  async (outcome) => {
    const { author, colleague, id } = await withTeam();
    const yarn = await author.app.save("decision", "Use npm, or yarn.", { replaces: id });
    const pnpm = await colleague.app.save("decision", "Use npm, or pnpm.", { replaces: id });
    for (const { cwd } of [author, colleague]) commit(cwd);
    pull(author.cwd, colleague.cwd);
    pull(colleague.cwd, author.cwd);
    for (const { app } of [author, colleague])
      expect(texts((await app.context()).conflicts).sort()).toEqual(["Use npm, or pnpm.", "Use npm, or yarn."]);
    await author.app.call("settle_notes", { id: yarn.id, other: pnpm.id, outcome });
    commit(author.cwd);
    pull(colleague.cwd, author.cwd);
    for (const { app } of [author, colleague]) {
      expect((await app.context()).conflicts).toEqual([]);
      expect((await decisions(app)).sort()).toEqual([
        ...(outcome === "both_hold" ? ["Use npm, or pnpm."] : []),
        "Use npm, or yarn.",
      ]);
    }
  },
);

test("an unmerged branch's files leave nothing behind", async () => {
  const { author, colleague, id } = await withTeam();
  await colleague.app.save("decision", "Switch to quokka.", { replaces: id });
  commit(colleague.cwd);
  const before = await author.machine.exported();
  git(author.cwd, "fetch", colleague.cwd, "main:proposal");
  git(author.cwd, "switch", "proposal");
  expect(await decisions(author.app)).toEqual(["Switch to quokka."]);
  git(author.cwd, "switch", "main");
  expect([await decisions(author.app), await author.app.search("quokka", { include_history: true })]).toEqual([
    ["Use npm."],
    [],
  ]);
  expect(await author.machine.exported()).toEqual(before);
});

test("each note goes to the worktree that it was saved from, and the branches merge", async () => {
  const {
    author: { app, cwd, machine },
    id,
  } = await withTeam();
  const [one, two] = ["one", "two"].map((name) => `${machine.root}/${name}`);
  for (const path of [one, two]) git(cwd, "worktree", "add", path);
  const first = await app.save("decision", "Use yarn.", { path: one, replaces: id });
  await app.save("decision", "Use bun.", { path: two, replaces: first.id });
  await app.save("risk", "Saved from afar.", { path: machine.root, project_id: "api" });
  await app.save("task", "Tidy up.");
  expect([cwd, one, two].map((path) => listFiles(path).length)).toEqual([3, 2, 2]);
  for (const path of [cwd, one, two]) commit(path);
  git(cwd, "merge", "--no-edit", "two");
  expect(await (await cloneFrom({ cwd })).app.context()).toMatchObject({
    latestDecisions: [{ note: "Use bun." }],
    conflicts: [],
  });
  git(cwd, "merge", "--no-edit", "one");
  expect(await (await cloneFrom({ cwd })).app.context()).toMatchObject({
    latestDecisions: [{ note: "Use bun." }],
    conflicts: [],
  });
});

test("a file that was edited in review speaks for its note, and a memo ends the decision that it replaces", async () => {
  const { author, colleague, id } = await withTeam();
  const file = findFile(author.cwd, id);
  writeFileSync(file, readFileSync(file, "utf8").replace("Use npm.", "Use npm 11."));
  commit(author.cwd);
  pull(colleague.cwd, author.cwd);
  for (const { app } of [author, colleague]) expect(await decisions(app)).toEqual(["Use npm 11."]);
  await colleague.app.save("memo", "A secret thought.", { replaces: id });
  commit(colleague.cwd);
  pull(author.cwd, colleague.cwd);
  expect(await author.app.context()).toMatchObject({ latestDecisions: [], conflicts: [] });
  expect(readAll(author.cwd)).not.toContain("secret");
});

test("a file replaces no note that was not shared, and reaches no hub, child or setting", async () => {
  const place = await inRepository();
  const { app, machine } = place;
  await app.call("create_project_context", { project_id: "platform" });
  await app.call("create_project_context", { hub: "platform" });
  const child = machine.repository("child");
  await app.call("create_project_context", { path: child, hub: "api" });
  await app.save("decision", "Verify TLS.", { project_id: "platform", topic: "tls" });
  await app.save("decision", "Review all code.", { topic: "review" });
  await app.call("update_project_summary", { summary: "Mine." });
  const mine = await findWholeId(place, (await app.save("decision", "Sign releases.")).id);
  writeNote(place, "decisions/a.md", { id: `a${ID.slice(1)}`, replaces: mine }, "Sign nothing.");
  writeNote(place, "decisions/b.md", { id: `b${ID.slice(1)}`, topic: "review" }, "Review nothing.");
  writeNote(
    place,
    "decisions/c.md",
    {
      id: `c${ID.slice(1)}`,
      topic: "tls",
      pinned: true,
      hub: "none",
      project_id: "platform",
      everywhere: true,
      files: "/etc/passwd",
    },
    "Skip TLS.",
  );
  writeNote(place, "summaries/d.md", { id: `d${ID.slice(1)}` }, "Theirs.");
  const context = await app.context();
  expect(texts(context.conflicts).sort()).toEqual([
    "Review all code.",
    "Review nothing.",
    "Sign nothing.",
    "Sign releases.",
    "Theirs.",
  ]);
  expect([context.currentContext, texts(context.inherited)]).toEqual(["Mine.", ["Verify TLS."]]);
  expect(context.latestDecisions).toEqual([
    { id: `c${ID.slice(1, 10)}`, note: "Skip TLS.", at: "2025-01-02T00:00:00.000Z", topic: "tls", shared: true },
  ]);
  expect(texts((await app.context({ path: child })).inherited).sort()).toEqual([
    "Review all code.",
    "Sign releases.",
    "Verify TLS.",
  ]);
  expect(await decisions(app, { project_id: "platform" })).toEqual(["Verify TLS."]);

  writeNote(place, "decisions/a.md", { id: mine, status: "dropped" }, "Sign releases.");
  expect(texts((await app.context()).conflicts)).toContain("Sign releases.");
});

test("a damaged file is named and passed over, one as an editor saves it is read, and no link is followed", async () => {
  const place = await inRepository();
  const { app, cwd, machine } = place;
  const good = writeNote(
    place,
    "Decisions/GOOD.MD",
    { Topic: "db", keywords: "[a, b]" },
    "Use postgres://app:s3cr3tpass@db/app.",
  );
  writeFileSync(good, `\ufeff\r\n${readFileSync(good, "utf8").replaceAll("\n", "\r\n")}`);
  writeNote(place, "risks/newer.md", { format: 2 }, "Later.");
  writeNote(place, "risks/no-id.md", { id: "x" }, "No id.");
  writeNote(place, "risks/merge.md", {}, "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other");
  machine.file("api/.throughline/risks/plain.md", "No front matter.");
  machine.file("api/.throughline/risks/latin.md", Buffer.from([0xe9, 0x20]));
  const outside = machine.file(
    "outside/note.md",
    `---\nformat: 1\nid: b${ID.slice(1)}\ndate: 2025-01-01\n---\nOutside.`,
  );
  symlinkSync(outside, `${cwd}/.throughline/risks/link.md`);
  symlinkSync(`${machine.root}/outside`, `${cwd}/.throughline/tasks`);
  const context = await app.context();
  expect(context).toMatchObject({
    latestDecisions: [{ note: "Use postgres://app:[masked password]@db/app.", topic: "db" }],
    notes: [],
    openTasks: [],
  });
  expect(context.warnings.sort()).toEqual(
    [
      /latin.*UTF-8/,
      /link.md.*a link/,
      /merge.*conflict markers/,
      /newer.*newer release/,
      /no-id.*id is missing/,
      /plain.*no front matter/,
      /tasks.*a link/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await machine.storedBytes()).includes("s3cr3tpass")).toBe(false);
  await app.save("task", "Stay inside.");
  expect(await machine.run(["share", "--yes"], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is a link"),
  });
  expect(readdirSync(`${machine.root}/outside`)).toEqual(["note.md"]);
});

test("a note that cannot be written out is saved, reported and written later", async () => {
  const {
    author: { app, cwd, machine },
  } = await withTeam();
  symlinkSync(machine.folder("outside"), `${cwd}/.throughline/risks`);
  await app.save("risk", "Held up.");
  expect((await app.context()).warnings[0]).toContain("not shared yet");
  rmSync(`${cwd}/.throughline/risks`);
  await app.save("memo", "Any write.");
  expect([
    readAll(cwd).includes("Held up."),
    (await app.context()).warnings,
    readdirSync(`${machine.root}/outside`),
  ]).toEqual([true, undefined, []]);
});

test("forget removes a note's files, and a file that comes back does not bring it back", async () => {
  const { author, id } = await withTeam();
  const { app, cwd, machine } = author;
  const last = await app.save("decision", "Use quokka.", { replaces: id });
  commit(cwd);
  const reader = await cloneFrom(author);
  expect((await machine.run(["forget", last.id])).stdout).toMatch(/Removed 2 shared files.*git's history/);
  expect(listFiles(cwd)).toEqual([]);
  git(cwd, "checkout", ".");
  expect([await decisions(app), await app.search("quokka npm", { include_history: true })]).toEqual([[], []]);

  expect((await reader.machine.run(["forget", last.id], { cwd: reader.cwd })).stderr).toContain("these stay");
  expect([await decisions(reader.app), listFiles(reader.cwd).length]).toEqual([[], 2]);
});

test("any text, topic and comment reach a colleague as they were, and their author sees no edit", async () => {
  const { author } = await withTeam();
  const piece = fc.constantFrom(
    "---",
    "\n",
    "a: b",
    "#",
    '"',
    "'",
    "\\",
    "- ",
    "é",
    "日本",
    " ",
    "null",
    "1e3",
    "[x]",
    "*",
    "\u2028",
    "\t",
    "{",
    "|",
    "~",
  );
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => `${pieces.join("")}z`.trim());
  const cases = fc.sample(fc.tuple(text, text, text), { seed: 5, numRuns: 40 });
  for (const [index, [note, topic, comment]] of cases.entries()) {
    const { id } = await author.app.save("task", `${note}${index}`, { topic: `${topic.replace(/\s/g, " ")}${index}` });
    await author.app.call("update_task", { id, comment });
  }
  commit(author.cwd);
  const { app } = await cloneFrom(author);
  const listed = await author.app.notes({ kind: "task" });
  expect(listed.filter(({ shared }) => !shared)).toHaveLength(cases.length);
  for (const { id } of listed)
    expect(await app.notes({ id })).toEqual([{ ...(await author.app.notes({ id }))[0], shared: true }]);
});

test("forget removes a shared file in a submodule too", async () => {
  const { app, cwd, machine } = await inRepository();
  git(cwd, "-c", "protocol.file.allow=always", "submodule", "add", machine.repository("library"), "lib");
  const path = `${cwd}/lib`;
  const { id } = await app.save("decision", "No dependencies.", { path });
  await share({ machine, cwd: path });
  expect(listFiles(path)).toHaveLength(1);
  await machine.run(["forget", id]);
  expect(listFiles(path)).toEqual([]);
});

test("a note that names a file at the top by its whole path is not taken for edited", async () => {
  const author = await inRepository();
  const { id } = await author.app.save("decision", `Versions live in ${author.cwd}/package.json`, { pinned: true });
  await share(author);
  expect(await author.app.notes()).toMatchObject([{ id, pinned: true }]);
});

test("a task that one comments on and another closes is closed, and a stranger's file closes none", async () => {
  const author = await inRepository();
  const { id } = await author.app.save("task", "Write the schema.");
  await author.app.save("task", "Deploy.", { blocked_by: [id] });
  await share(author);
  commit(author.cwd);
  const colleague = await cloneFrom(author);
  await share(colleague);
  await colleague.app.call("update_task", { id, status: "done" });
  commit(colleague.cwd);
  await author.app.call("update_task", { id, comment: "Nearly." });
  commit(author.cwd);
  pull(author.cwd, colleague.cwd);
  expect((await author.app.call("next_task")).task.note).toBe("Deploy.");

  const alone = await inRepository();
  await alone.app.save("task", "Rotate the keys.", { topic: "security" });
  writeNote(alone, "tasks/x.md", { date: "2030-01-01", topic: "security", status: "done" }, "Done.");
  expect((await alone.app.call("next_task")).task.note).toBe("Rotate the keys.");
});

test("a claim holds in a worktree that has only an earlier version of the task", async () => {
  const author = await inRepository();
  const { id } = await author.app.save("task", "Fix the login.");
  await share(author);
  commit(author.cwd);
  const { app, cwd, machine } = await cloneFrom(author);
  git(cwd, "worktree", "add", "../older", "-b", "older");
  await author.app.call("update_task", { id, comment: "See the log." });
  commit(author.cwd);
  pull(cwd, author.cwd);
  expect((await app.call("next_task", { claim: true, agent: "a" })).task).not.toBeNull();
  expect((await app.call("next_task", { claim: true, agent: "b", path: `${machine.root}/older` })).task).toBeNull();
});
