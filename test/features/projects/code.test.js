import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { git, inRepository, texts } from "../../support/world.js";

test("a note is stale once a cited file changes or goes, until it is saved again", async () => {
  const { app, machine, cwd } = await inRepository();
  const write = (text) => machine.file("api/src/db.ts", text);
  const stale = async () => (await app.context()).latestDecisions[0].stale;
  const save = (files) => app.save("decision", "Use quokkas.", { files });
  const path = write("one\ntwo\n");
  machine.file("api/other.ts", "x");
  await save([path, "other.ts", "planned.ts"]);
  write("one\r\ntwo\r\n");
  expect(await stale()).toBeUndefined();
  write("one\nsix\n");
  expect(await stale()).toEqual(["src/db.ts"]);
  expect([(await app.notes())[0].stale, (await app.search("quokkas"))[0].stale]).toEqual([
    ["src/db.ts"],
    ["src/db.ts"],
  ]);
  expect((await machine.run(["resume", "api"])).stdout).toContain("stale: src/db.ts");
  expect((await save()).duplicate).toBe(true);
  expect((await save(["src/db.ts"])).duplicate).toBeUndefined();
  expect([await stale(), (await save(["src/db.ts"])).duplicate]).toEqual([undefined, true]);
  rmSync(`${cwd}/other.ts`);
  expect(await stale()).toEqual(["other.ts"]);
});

async function onBranch() {
  const { app, cwd, machine } = await inRepository();
  const commit = () => git(cwd, "commit", "--allow-empty", "-m", String(Math.random()));
  await app.save("decision", "Use tabs.", { topic: "indent" });
  await app.save("task", "Reformat.");
  git(cwd, "switch", "-c", "feature/spaces");
  const decisions = async (args) =>
    (await app.context(args)).latestDecisions.map(({ note, branch, replaced_on }) => [note, branch ?? replaced_on]);
  return { app, cwd, machine, commit, decisions };
}

test.each([
  ["before its first commit", false],
  ["after a commit", true],
])("a note written on a branch %s carries it until it is merged", async (_, hasCommit) => {
  const { app, cwd, commit, decisions } = await onBranch();
  if (hasCommit) commit();
  await app.save("decision", "Use two spaces.", { topic: "indent" });
  await app.save("decision", "Use four spaces.", { topic: "indent" });
  await app.save("task", "Reformat.", { status: "done" });
  expect([await decisions(), (await app.context()).openTasks]).toEqual([[["Use four spaces.", "feature/spaces"]], []]);
  commit();
  git(cwd, "switch", "main");
  commit();
  expect(await decisions()).toEqual([
    ["Use four spaces.", "feature/spaces"],
    ["Use tabs.", "feature/spaces"],
  ]);
  expect((await app.context()).openTasks).toMatchObject([{ note: "Reformat.", replaced_on: "feature/spaces" }]);
  git(cwd, "merge", "--no-edit", "feature/spaces");
  expect([await decisions(), (await app.context()).openTasks]).toEqual([[["Use four spaces.", undefined]], []]);
});

test("a note that is replaced only on a branch is still found and listed elsewhere, until the merge", async () => {
  const { app, cwd, commit } = await onBranch();
  commit();
  await app.save("decision", "Use two spaces.", { topic: "indent" });
  await app.save("decision", "Use four spaces.", { topic: "indent" });
  await app.save("task", "Reformat.", { status: "done" });
  expect(texts(await app.search("tabs"))).toEqual(["Use four spaces."]);
  git(cwd, "switch", "main");
  for (const more of [{}, { include_history: true }, { scope: "all" }]) {
    const [hit] = await app.search("tabs", more);
    expect([hit.text, hit.replaced_on, hit.history]).toEqual(["Use tabs.", "feature/spaces", undefined]);
  }
  expect(await app.search("reformat")).toContainEqual(expect.objectContaining({ status: "open" }));
  expect(texts(await app.notes({ kind: "task" }))).toEqual(["Reformat."]);
  expect(await app.notes({ status: "blocked" })).toEqual([]);
  await app.save("memo", "The latest.");
  const pages = [];
  for (let cursor; pages.length === 0 || cursor; cursor = pages.at(-1).next_cursor)
    pages.push(await app.call("list_project_notes", { cursor, max_tokens: 130 }));
  expect(pages.length).toBeGreaterThan(1);
  expect(texts(pages.flatMap(({ notes }) => notes))).toEqual([
    "The latest.",
    "Reformat.",
    "Use tabs.",
    "Use four spaces.",
  ]);
  git(cwd, "merge", "--no-edit", "feature/spaces");
  expect(texts(await app.search("tabs"))).toEqual(["Use four spaces."]);
  expect(texts(await app.notes())).toEqual(["The latest.", "Use four spaces."]);
});

test("each worktree sees from its own branch, and what a deleted branch replaced holds again", async () => {
  const { app, cwd, machine, commit, decisions } = await onBranch();
  commit();
  await app.save("decision", "Use spaces.", { topic: "indent" });
  const path = `${machine.root}/second`;
  git(cwd, "worktree", "add", path, "main");
  await app.save("memo", "From main.", { path });
  expect([(await decisions()).length, (await decisions({ path })).length]).toEqual([1, 2]);
  expect((await app.notes()).filter(({ branch }) => !branch).map(({ note }) => note)).toEqual([
    "From main.",
    "Reformat.",
  ]);
  git(cwd, "switch", "--detach");
  git(cwd, "branch", "-D", "feature/spaces");
  expect(await decisions({ path })).toEqual([["Use tabs.", "feature/spaces"]]);
});

test("the default branch is the origin's, whatever it is called", async () => {
  const { app, cwd } = await inRepository();
  git(cwd, "switch", "-c", "develop");
  git(cwd, "update-ref", "refs/remotes/origin/develop", "HEAD");
  git(cwd, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop");
  await app.save("memo", "On develop.");
  git(cwd, "switch", "main");
  await app.save("memo", "On main.");
  expect(texts((await app.notes()).filter(({ branch }) => branch))).toEqual(["On main."]);
});

test("a file is found from the caller's folder, through a link or with a line, and one that is not there is named", async () => {
  const { app, machine, cwd } = await inRepository();
  const write = (text) => ["a", "b", "c"].map((name) => machine.file(`api/pkg/${name}.ts`, text));
  write("one");
  symlinkSync(cwd, `${machine.root}/link`);
  const files = ["a.ts", "pkg/b.ts:12", `${machine.root}/link/pkg/c.ts`, "nowhere.ts"];
  expect((await app.save("memo", "Cites.", { files, path: `${cwd}/pkg` })).files_not_found).toEqual(["nowhere.ts"]);
  write("two");
  expect((await app.notes())[0].stale).toEqual(["pkg/a.ts", "pkg/b.ts:12", "pkg/c.ts"]);
});

const [WORK, MAIN, BACK] = ["commit", "switch main", "switch feature/spaces"];
const MERGE = [MAIN, "merge --no-edit feature/spaces"];

test.each([
  ["work goes on after a merge", [WORK, ...MERGE, BACK, WORK], undefined],
  ["its name is used again", [WORK, ...MERGE, "branch -d feature/spaces", "switch -c feature/spaces", WORK], undefined],
  ["it is rebased, merged and goes on", [WORK, MAIN, WORK, BACK, "rebase main", ...MERGE, BACK, WORK], undefined],
  ["it only catches up by a rebase", [MAIN, WORK, BACK, "rebase main"], "feature/spaces"],
  ["it only catches up by a merge", [MAIN, WORK, BACK, "merge main", WORK], "feature/spaces"],
  ["it is renamed", [WORK, "branch -m spaces"], "spaces"],
])("what main sees of a branch's decision when %s", async (_, steps, branch) => {
  const { app, cwd, commit, decisions } = await onBranch();
  await app.save("decision", "Use spaces.", { topic: "indent" });
  for (const step of [...steps, MAIN]) step === WORK ? commit() : git(cwd, ...step.split(" "));
  expect(await decisions()).toEqual([["Use spaces.", branch], ...(branch ? [["Use tabs.", branch]] : [])]);
});
