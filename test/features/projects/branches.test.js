import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runHook, withConversation } from "../../support/hooks.js";
import { carry, git, inRepository, texts, world } from "../../support/world.js";

function commit(cwd, file, text = `${file}\n`) {
  writeFileSync(`${cwd}/${file}`, text);
  git(cwd, "add", file);
  git(cwd, "commit", "-m", `Write ${file}`);
}

/** "Use npm" on main, and a reversal on the branch `pnpm`, before its two commits. */
async function withReversal(isWorktree) {
  const { app, cwd, machine } = await inRepository();
  await app.save("decision", "Use npm.", { topic: "packages" });
  const path = isWorktree ? `${machine.root}/pnpm` : cwd;
  git(cwd, ...(isWorktree ? ["worktree", "add", path] : ["switch", "-c", "pnpm"]));
  await app.save("decision", "Switch to pnpm.", { topic: "packages", path });
  for (const file of ["lock.yaml", "readme.md"]) commit(path, file);
  if (!isWorktree) git(cwd, "switch", "main");
  commit(cwd, "unrelated.txt");
  const remove = () => {
    if (isWorktree) git(cwd, "worktree", "remove", path);
    git(cwd, "branch", "-D", "pnpm");
  };
  return { app, cwd, machine, remove, decisions: async () => texts((await app.context()).latestDecisions) };
}

const MERGES = {
  "a merge commit": (cwd) => git(cwd, "merge", "--no-edit", "pnpm"),
  "a squash": (cwd) => [git(cwd, "merge", "--squash", "pnpm"), git(cwd, "commit", "-m", "Packages (#12)")],
  "a rebase": (cwd) => git(cwd, "cherry-pick", "pnpm~1", "pnpm"),
};
const CASES = Object.keys(MERGES).flatMap((how) => [
  [how, false],
  [how, true],
]);

test.each(CASES)(
  "%s is a merge, even if the branch is gone before the next call (worktree: %s)",
  async (how, isWorktree) => {
    const { cwd, remove, decisions } = await withReversal(isWorktree);
    MERGES[how](cwd);
    commit(cwd, "lock.yaml", "changed since\n");
    remove();
    expect(await decisions()).toEqual(["Switch to pnpm."]);
  },
);

test.each(["a squash", "a rebase"])("%s is a merge while the branch is still there", async (how) => {
  const { app, cwd, decisions } = await withReversal(false);
  expect(await decisions()).toEqual(["Switch to pnpm.", "Use npm."]);
  MERGES[how](cwd);
  expect(await decisions()).toEqual(["Switch to pnpm."]);
  git(cwd, "switch", "pnpm");
  await app.save("memo", "Written after the merge.");
  git(cwd, "switch", "main");
  expect((await app.notes()).map(({ branch }) => branch)).toEqual(["pnpm", undefined]);
});

test("half of a branch's work is no merge", async () => {
  const { cwd, decisions } = await withReversal(false);
  git(cwd, "cherry-pick", "pnpm");
  expect(await decisions()).toEqual(["Switch to pnpm.", "Use npm."]);
});

test.each([false, true])("a branch that is deleted unmerged retires nothing (worktree: %s)", async (isWorktree) => {
  const { app, cwd, machine, remove, decisions } = await withReversal(isWorktree);
  remove();
  expect(await decisions()).toEqual(["Use npm."]);
  expect((await app.context()).branches).toMatchObject([{ branch: "pnpm", notes: 1, abandoned: true }]);
  expect(await app.search("pnpm")).toMatchObject([{ abandoned: true }]);
  expect(texts(await app.search("npm"))).toEqual(["Use npm."]);
  expect(await runHook(machine, "prompt", withConversation(machine, cwd).chat, { prompt: "Why pnpm?" })).toBe("");

  git(cwd, "reflog", "expire", "--expire=now", "--all");
  git(cwd, "gc", "--prune=now");
  commit(cwd, "later.txt");
  expect(await decisions()).toEqual(["Use npm."]);
  await app.save("decision", "Use yarn.", { replaces: (await app.context()).latestDecisions[0].id });
  expect([await decisions(), (await app.context()).branches]).toEqual([["Use yarn."], undefined]);
});

test("a branch that is deleted before its merge is pulled counts as merged once it is", async () => {
  const { cwd, remove, decisions } = await withReversal(false);
  remove();
  expect(await decisions()).toEqual(["Use npm."]);
  for (const file of ["lock.yaml", "readme.md"]) commit(cwd, file);
  expect(await decisions()).toEqual(["Switch to pnpm."]);
});

test("what was learned on a deleted branch stays, and a task that was closed there is open again", async () => {
  const { app, cwd } = await inRepository();
  await app.save("task", "Speed up the build.");
  git(cwd, "switch", "-c", "talk");
  await app.save("decision", "Decided with no code written.");
  git(cwd, "switch", "-c", "attempt");
  commit(cwd, "cache.js");
  await app.save("memo", "Caching did not help.");
  await app.save("decision", "Cache everything.");
  await app.save("task", "Speed up the build.", { status: "done" });
  git(cwd, "switch", "main");
  git(cwd, "branch", "-D", "talk", "attempt");
  const { latestDecisions, notes } = await app.context();
  expect([texts(latestDecisions), notes]).toMatchObject([["Decided with no code written."], [{ abandoned: true }]]);
  const { task } = await app.call("next_task", { claim: true });
  expect((await app.call("next_task")).task).toBeNull();
  expect(await app.call("update_task", { id: task.id, comment: "Again." })).toMatchObject({ status: "open" });
});

test("a branch that this clone has never had is not taken for abandoned", async () => {
  const { machine, cwd } = await withReversal(false);
  const other = world();
  git(other.root, "clone", "--single-branch", "--no-local", cwd, "api");
  await carry(machine, other);
  expect(texts((await (await other.serve({ cwd: `${other.root}/api` })).context()).latestDecisions)).toEqual([
    "Switch to pnpm.",
  ]);
});

test("a summary belongs to its branch, and other branches' work takes a line each", async () => {
  const { app, cwd, machine } = await inRepository();
  const summarise = (summary, path) => app.call("update_project_summary", { summary, path });
  const [login, billing] = ["login", "billing"].map((name) => `${machine.root}/${name}`);
  for (const path of [login, billing]) git(cwd, "worktree", "add", path);
  await summarise("The main summary.");
  expect((await summarise("Login is half done.\nThe rest follows.", login)).branch).toBe("login");
  const long = `Invoices are numbered by year, ${"and for good reasons, ".repeat(10)}`;
  await app.save("decision", long, { path: billing });
  const onMain = await app.context();
  expect(onMain).toMatchObject({
    currentContext: "The main summary.",
    latestDecisions: [{ shortened: true, branch: "billing" }],
    branches: [
      { branch: "billing", notes: 1 },
      { branch: "login", summary: "Login is half done." },
    ],
  });
  expect(await app.context({ path: billing })).toMatchObject({
    currentContext: "The main summary.",
    latestDecisions: [{ note: long }],
  });
  git(login, "branch", "-m", "sign-in");
  expect(await app.context({ path: login })).toMatchObject({
    currentContext: expect.stringContaining("half done"),
    branches: [{ branch: "billing" }],
  });
  commit(login, "login.ts");
  git(cwd, "merge", "sign-in");
  expect(await app.context()).toMatchObject({ currentContext: "The main summary.", branches: [{ branch: "billing" }] });
});

test("a submodule is its own project, and inherits from the repository that holds it", async () => {
  const { app, cwd, machine } = await inRepository();
  const library = machine.repository("library");
  git(cwd, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/my lib");
  const path = `${cwd}/vendor/my lib`;
  await app.save("decision", "Times are in UTC.");
  expect(texts((await app.context({ path })).inherited)).toEqual(["Times are in UTC."]);
  expect((await app.save("decision", "No dependencies.", { path })).project_id).toBe("my lib");
  expect(await app.context({ path })).toMatchObject({
    latestDecisions: [{ note: "No dependencies." }],
    inherited: [{ from: "api" }],
  });
  expect(texts((await app.context()).latestDecisions)).toEqual(["Times are in UTC."]);
  for (const apart of [library, machine.repository("api/nested")])
    expect((await app.context({ path: apart })).inherited).toEqual([]);
  await app.call("create_project_context", { path, hub: "none" });
  expect((await app.context({ path })).inherited).toEqual([]);
});

test("saving an abandoned decision again makes it hold", async () => {
  const { app, remove, decisions } = await withReversal(false);
  expect((await app.save("decision", "Switch to pnpm.")).duplicate).toBe(true);
  remove();
  expect((await app.save("decision", "Switch to pnpm.")).duplicate).toBeUndefined();
  expect(await decisions()).toEqual(["Switch to pnpm."]);
});
