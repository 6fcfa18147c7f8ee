import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { normaliseOrigin } from "../../../src/features/projects/identity/lineage.ts";
import { carry, git, texts, world } from "../../support/world.js";

const ORIGIN = "https://example.com/team/api.git";

async function machineWith(options) {
  const machine = world();
  const path = machine.repository("work/api", options);
  const app = await machine.serve();
  await app.save("memo", "Mine.", { path });
  return { machine, path, app, seenFrom: async (from) => texts(await app.notes({ path: from })) };
}

test.each([{}, { origin: ORIGIN }])(
  "a subfolder, a file, a worktree, a clone and a renamed folder are one project: %o",
  async (options) => {
    const { machine, path, app, seenFrom } = await machineWith(options);
    git(path, "worktree", "add", join(machine.root, "feature"));
    git(machine.root, "clone", path, "copy");
    for (const from of [
      machine.folder("work/api/src/deep"),
      machine.file("work/api/a.ts", ""),
      "~/feature",
      '"~/copy"',
      pathToFileURL(path).href,
    ]) {
      expect(await seenFrom(from), from).toEqual(["Mine."]);
    }
    renameSync(path, `${path}-renamed`);
    expect(await app.save("memo", "More.", { path: `${path}-renamed` })).toMatchObject({ project_id: "api" });
    expect((await app.call("list_project_contexts")).projects).toHaveLength(1);
  },
);

test("a repository keeps its notes through a rename, its first commit and each new origin", async () => {
  const { machine, path: first, seenFrom } = await machineWith({ commit: false });
  const path = `${first}2`;
  renameSync(first, path);
  expect(await seenFrom(path)).toEqual(["Mine."]);
  git(path, "commit", "--allow-empty", "-m", "First");
  expect(await seenFrom(path)).toEqual(["Mine."]);
  git(machine.root, "clone", path, "copy");
  expect(await seenFrom("~/copy")).toEqual(["Mine."]);
  git(path, "remote", "add", "origin", ORIGIN);
  expect(await seenFrom(path)).toEqual(["Mine."]);
  git(path, "remote", "set-url", "origin", "git@example.org:new/home.git");
  expect(await seenFrom(path)).toEqual(["Mine."]);
  expect(await seenFrom(machine.repository("elsewhere", { origin: "https://example.org/New/Home" }))).toEqual([
    "Mine.",
  ]);
});

test.each([{}, { commit: false }])("two unrelated repositories of one name are kept apart: %o", async (options) => {
  const { machine, path, app, seenFrom } = await machineWith(options);
  const other = machine.repository("play/api", options);
  expect(await seenFrom(other)).toEqual([]);
  expect((await app.save("memo", "Theirs.", { path: other })).project_id).toMatch(/^api-\w+$/);
  expect([await seenFrom(path), await seenFrom(other)]).toEqual([["Mine."], ["Theirs."]]);
  expect(await app.search("Mine", { path: other })).toEqual([]);
});

test("a new repository in an old one's folder starts empty", async () => {
  const { machine, path, seenFrom } = await machineWith();
  rmSync(path, { recursive: true });
  expect(await seenFrom(machine.repository("work/api"))).toEqual([]);
});

test("two repositories made from one template are kept apart by their origins", async () => {
  const { machine, path, seenFrom } = await machineWith({ origin: ORIGIN });
  git(machine.root, "clone", path, "sibling");
  git(join(machine.root, "sibling"), "remote", "set-url", "origin", "https://example.com/team/sibling.git");
  expect(await seenFrom("~/sibling")).toEqual([]);
});

test("one repository on two machines merges, and two of one name do not", async () => {
  const { machine, app, seenFrom, path } = await machineWith({ origin: ORIGIN });
  const laptop = world();
  const there = await laptop.serve();
  await there.save("memo", "Unrelated.", { path: laptop.repository("a/api") });
  await there.save("memo", "From the laptop.", {
    path: laptop.repository("b/api", { origin: "git@example.com:team/api" }),
  });
  await carry(laptop, machine);
  expect(await seenFrom(path)).toEqual(["From the laptop.", "Mine."]);
  const ids = (await app.call("list_project_contexts")).projects.map(({ project_id }) => project_id);
  expect(new Set(ids).size).toBe(2);
});

test("naming another project never binds the working directory to it", async () => {
  const machine = world();
  const path = machine.repository("api");
  const app = await machine.serve({ cwd: path });
  await app.call("create_project_context", { project_id: "other", path });
  await app.save("memo", "Elsewhere.", { project_id: "other", path });
  expect(await app.context()).toMatchObject({ project_id: "api", notes: [] });
});

test("a project made without a repository adopts the first of its name", async () => {
  const machine = world();
  const app = await machine.serve();
  await app.call("create_project_context", { project_id: "api", initial_summary: "Planned." });
  expect((await app.context({ path: machine.repository("a/api") })).currentContext).toBe("Planned.");
  expect((await app.context({ path: machine.repository("b/api") })).currentContext).toBe("");
});

test("outside any repository the error lists recent projects, and an unknown id the nearest", async () => {
  const { app, machine } = await machineWith();
  expect(await app.error("append_project_note", { kind: "memo", note: "Lost?" })).toContain("recent: api");
  expect(await app.error("get_project_context", { project_id: "apo" })).toContain("nearest ids are api");
  expect(await app.error("get_project_context", { path: join(machine.root, "work/api/typo") })).toContain(
    "does not exist",
  );
});

test("a plain folder becomes a project's when it is named, and a home folder in git claims nothing", async () => {
  const machine = world();
  git(machine.root, "init");
  const app = await machine.serve();
  expect(await app.error("get_project_context")).toContain("No project here");
  await app.call("create_project_context", { path: machine.folder("notes") });
  expect((await app.save("memo", "Here.", { path: machine.folder("notes/inner") })).project_id).toBe("notes");
});

test("CLAUDE_PROJECT_DIR comes before the working directory, and path before both", async () => {
  const machine = world();
  const app = await machine.serve({
    cwd: machine.repository("one"),
    env: { CLAUDE_PROJECT_DIR: machine.repository("two") },
  });
  expect((await app.context()).project_id).toBe("two");
  expect((await app.context({ path: machine.repository("three") })).project_id).toBe("three");
});

test("credentials in a remote's URL are never stored", async () => {
  const { machine } = await machineWith({
    origin: "https://someone:hunter2secret@example.com/team/api.git?token=abcsecret",
  });
  expect(machine.storedBytes().includes("example.com/team/api")).toBe(true);
  expect(machine.storedBytes().toString()).not.toMatch(/hunter2|abcsecret/);
});

test.each([
  ["https://Example.com/Team/api.git/", "example.com/team/api"],
  ["ssh://git@example.com:2222/team/api.git", "example.com/team/api"],
  ["git@example.com:team/api.git", "example.com/team/api"],
  ["https://me:p@ss/w#rd@example.com/team/api", "example.com/team/api"],
  ["/srv/git/api.git", undefined],
  ["../api", undefined],
  ["file:///srv/api", undefined],
  ["C:\\code\\api", undefined],
])("the origin %s is %s", (url, origin) => {
  expect(normaliseOrigin(url)).toBe(origin);
});

test("a template's second copy starts afresh at its own origin, even if it was read before", async () => {
  const machine = world();
  const one = machine.repository("one", { origin: "https://example.com/a/template" });
  git(machine.root, "clone", one, "two");
  const two = machine.folder("two");
  git(two, "remote", "set-url", "origin", "https://example.com/a/template");
  const app = await machine.serve();
  await app.save("memo", "Early.", { path: one });
  git(one, "remote", "set-url", "origin", "https://example.com/a/one");
  await app.save("memo", "Private.", { path: one });
  await app.context({ path: two });
  git(two, "remote", "set-url", "origin", "https://example.com/a/two");
  expect(await app.notes({ path: two })).toEqual([]);
  expect(await app.notes({ path: one })).toHaveLength(2);
});

test("setting up under a folder's name leaves its namesake alone", async () => {
  const machine = world();
  const app = await machine.serve();
  await app.call("update_project_summary", { path: machine.repository("x/api"), summary: "X" });
  const setup = { project_id: "api", path: machine.repository("y/api"), initial_summary: "Y" };
  expect(await app.call("create_project_context", setup)).toMatchObject({
    created: true,
    project_id: expect.stringMatching(/^api-/),
  });
  expect((await app.context({ project_id: "api" })).currentContext).toBe("X");
});

test("a first commit that is amended between two commands still ties a clone to the project", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const save = (note) =>
    machine.runProcess(["call", "append_project_note", JSON.stringify({ kind: "memo", note })], { cwd });
  await save("First.");
  await save("Second.");
  git(cwd, "commit", "--amend", "--allow-empty", "-m", "Another root");
  await save("Third.");
  git(machine.root, "clone", cwd, "copy");
  expect((await machine.run(["resume", "--path", "copy"])).stdout).toContain("First.");
});
