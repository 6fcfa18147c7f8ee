import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { countCommits, indexCommits } from "../../../src/features/projects/commits/index-commits.ts";
import { Projects } from "../../../src/features/projects/projects.ts";
import { Masker } from "../../../src/tool/masking/masker.ts";
import { openMachineStore } from "../../support/store.js";
import { git, texts, world } from "../../support/world.js";

const ORIGIN = "https://example.com/team/api.git";

async function setUp({ isKnown = true, isEmpty = false } = {}) {
  const machine = world();
  const cwd = machine.repository("api", { origin: ORIGIN, commit: !isEmpty });
  const app = await machine.serve({ cwd });
  if (isKnown) await app.save("memo", "Started.");
  const { journal } = openMachineStore(machine);
  const projects = new Projects(journal, { workingFolder: cwd, home: machine.home }, async () => []);
  const masker = await Masker.create((text) => text);
  return {
    machine,
    cwd,
    app,
    count: async () => countCommits(await projects.inspect(cwd)),
    index: async ({ path = cwd, ...job } = {}) =>
      indexCommits(projects, await projects.inspect(path), { masker, ...job }),
    commit(message, files = [], ...args) {
      for (const file of files) machine.file(`api/${file}`, message);
      git(cwd, "add", "-A");
      git(cwd, "commit", "--allow-empty", "-m", message, ...args);
      return git(cwd, "rev-parse", "--short", "HEAD");
    },
    clone(name, ...args) {
      git(machine.root, "clone", ...args, pathToFileURL(cwd).href, name);
      const path = join(machine.root, name);
      return { path, adopt: () => git(path, "remote", "set-url", "origin", ORIGIN) };
    },
  };
}

/** Adds commits to `main`, each given as its message and any more lines for `git fast-import`. */
function fastImport(cwd, commits) {
  const parts = commits.map(({ message, header = "", changes = "" }, index) =>
    Buffer.concat(
      [
        `commit refs/heads/main\ncommitter T <t@example.com> ${1_700_000_000 + index} +0000\n${header}`,
        `data ${Buffer.from(message).length}\n`,
        message,
        `\n${index === 0 ? "from refs/heads/main^0\n" : ""}${changes}\n`,
      ].map((part) => Buffer.from(part)),
    ),
  );
  execFileSync("git", ["fast-import", "--quiet"], { cwd, input: Buffer.concat(parts) });
}

const prune = (cwd) => [git(cwd, "reflog", "expire", "--expire=now", "--all"), git(cwd, "gc", "--prune=now")];

test("a commit is found by its subject, body, paths and hash, whatever the user's settings", async () => {
  const { machine, cwd, app, index, commit, count } = await setUp();
  const token = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;
  const message = `Retry uploads\n\nThe gateway drops ${token}.\n\nFixes: #12\nSigned-off-by: Zed <z@example.com>`;
  const id = commit(message, ["src/café menu.ts", "src/queue.ts"], "--date=2024-03-05T10:00:00+02:00");
  git(cwd, "notes", "add", "-m", "annotation");
  const settings = { "log.showSignature": "true", "color.ui": "always", "core.quotepath": "true", "core.abbrev": "20" };
  for (const setting of Object.entries({ ...settings, "i18n.logOutputEncoding": "UTF-16" }))
    git(cwd, "config", ...setting);
  expect(await count()).toBe(2);
  expect(await index()).toEqual({ added: 2, removed: 0, unchanged: 0 });
  const hash = git(cwd, "rev-parse", "HEAD");
  for (const query of ["retry", "gateway", "queue.ts", id, hash.slice(0, 11), hash.toUpperCase()]) {
    expect((await app.search(query))[0]).toEqual({
      id,
      kind: "commit",
      project_id: "api",
      at: "2024-03-05T08:00:00.000Z",
      text: expect.stringMatching(/^Retry uploads\n\nThe gateway drops \[masked [^\]]+\]\.\n\nFixes: #12$/),
      files: ["src/café menu.ts", "src/queue.ts"],
    });
  }
  await app.save("memo", `Pieces: ${hash.match(/\d+|\D+/g).join(" ")}`);
  expect(await app.search(hash)).toMatchObject([{ id }]);
  expect(await app.search("annotation Zed")).toEqual([]);
  expect(await index()).toEqual({ added: 0, removed: 0, unchanged: 2 });
  expect(JSON.stringify(await machine.exported())).not.toContain("uploads");
  expect(machine.storedBytes().includes(token)).toBe(false);
});

test("no project is created, and an empty repository has no commits", async () => {
  const { app, index, count, commit } = await setUp({ isKnown: false, isEmpty: true });
  expect(await count()).toBe(0);
  await app.save("memo", "Started.");
  expect(await index()).toEqual({ added: 0, removed: 0, unchanged: 0 });
  commit("First");
  expect(await index()).toMatchObject({ added: 1 });

  const unknown = await setUp({ isKnown: false });
  expect(await unknown.index()).toEqual({ added: 0, removed: 0, unchanged: 0 });
  expect((await unknown.app.call("list_project_contexts")).projects).toEqual([]);
});

test.each([false, true])("it follows an amend, a reset and a deleted branch (pruned: %s)", async (isPruned) => {
  const { cwd, app, index, commit } = await setUp();
  const found = async () => texts(await app.search("walrus", { include_history: true })).sort();
  const follow = () => {
    if (isPruned) prune(cwd);
    return index();
  };
  commit("Walrus draft");
  git(cwd, "switch", "-c", "side");
  commit("Walrus side");
  git(cwd, "switch", "main");
  await index();
  commit("Walrus final", [], "--amend");
  expect(await follow()).toEqual({ added: 1, removed: 0, unchanged: 3 });
  git(cwd, "branch", "-D", "side");
  expect(await follow()).toEqual({ added: 0, removed: 2, unchanged: 2 });
  expect(await found()).toEqual(["Walrus final"]);
  git(cwd, "tag", "kept");
  git(cwd, "reset", "--hard", "HEAD~");
  await follow();
  expect(await found()).toEqual([]);
  git(cwd, "reset", "--hard", "kept");
  await follow();
  expect(await found()).toEqual(["Walrus final"]);
});

test("clones and worktrees do not undo each other", async () => {
  const { machine, cwd, app, index, commit, clone } = await setUp();
  commit("Walrus shared");
  const { path, adopt } = clone("second");
  adopt();
  const tree = join(machine.root, "tree");
  git(cwd, "worktree", "add", "--detach", tree, "HEAD~");
  git(tree, "commit", "--allow-empty", "-m", "Walrus detached");
  expect(await index({ path: tree })).toMatchObject({ added: 3 });
  expect(await index({ path })).toEqual({ added: 0, removed: 0, unchanged: 2 });
  git(cwd, "reset", "--hard", "HEAD~");
  expect(await index()).toMatchObject({ removed: 0 });
  expect(await app.search("walrus")).toHaveLength(2);
  git(path, "reset", "--hard", "HEAD~");
  expect(await index({ path })).toMatchObject({ removed: 1 });
  expect(texts(await app.search("walrus"))).toEqual(["Walrus detached"]);
});

test("a limit takes the newest, and a run without one fills in the rest", async () => {
  const { app, index, commit } = await setUp();
  for (const name of ["one", "two", "three"]) commit(`Walrus ${name}`);
  expect(await index({ limit: 2 })).toMatchObject({ added: 2 });
  expect(await index({ limit: 2 })).toMatchObject({ added: 0 });
  commit("Walrus four");
  expect(await index({ limit: 2 })).toMatchObject({ added: 1 });
  expect(texts(await app.search("walrus")).sort()).toEqual(["Walrus four", "Walrus three", "Walrus two"]);
  expect(await index()).toEqual({ added: 2, removed: 0, unchanged: 3 });
});

test("a run that is cut short, or two at once, leave nothing wrong", async () => {
  const { cwd, app, index } = await setUp();
  await index();
  git(cwd, "tag", "start");
  fastImport(
    cwd,
    Array.from({ length: 1005 }, (_, number) => ({ message: `Walrus ${number}` })),
  );
  git(cwd, "tag", "end");
  const onProgress = () => {
    throw new Error("Cut short");
  };
  await expect(index({ onProgress })).rejects.toThrow("Cut short");
  git(cwd, "reset", "--hard", "start");
  expect(await index()).toEqual({ added: 0, removed: 1000, unchanged: 1 });
  git(cwd, "reset", "--hard", "end~1000");
  const [first, second] = await Promise.all([index(), index()]);
  expect(first.added + second.added).toBe(5);
  expect(await app.search("walrus")).toHaveLength(5);
});

test("a project that was forgotten and started again is indexed afresh", async () => {
  const { machine, app, index } = await setUp();
  await index();
  expect(await machine.run(["forget", "api", "--yes"])).toMatchObject({ code: 0 });
  expect(await index()).toEqual({ added: 0, removed: 0, unchanged: 0 });
  await app.save("memo", "Started again.");
  expect(await index()).toEqual({ added: 1, removed: 0, unchanged: 0 });
});

test("a revert is told, also after a rebase, until it is reverted itself", async () => {
  const { cwd, app, index, commit } = await setUp();
  const find = async () => {
    await index();
    return (await app.search("walrus")).find(({ text }) => text === "Cache walrus");
  };
  const revert = () => git(cwd, "revert", "--no-edit", "HEAD");
  const head = () => git(cwd, "rev-parse", "--short", "HEAD");
  git(cwd, "branch", "base");
  commit("Cache walrus", ["cache.ts"]);
  revert();
  expect(await find()).toMatchObject({ reverted: true, reverted_by: head() });
  git(cwd, "switch", "base");
  commit("Other work", ["other.ts"]);
  git(cwd, "rebase", "base", "main");
  expect(await find()).toMatchObject({ reverted: true, reverted_by: head() });
  revert();
  expect(await find()).not.toHaveProperty("reverted");
  revert();
  expect(await find()).toMatchObject({ reverted: true });
  git(cwd, "reset", "--hard", "HEAD~3");
  expect(await find()).not.toHaveProperty("reverted");
});

test("merges, empty messages, other encodings and huge commits", async () => {
  const { cwd, app, index, commit } = await setUp();
  git(cwd, "switch", "-c", "side");
  commit("Side", ["side.ts"]);
  git(cwd, "switch", "main");
  git(cwd, "merge", "--no-ff", "-m", "Merge walrus", "side");
  const changes = Array.from({ length: 500 }, (_, number) => `M 644 inline vendor/${number}.js\ndata 0\n`).join("");
  fastImport(cwd, [
    { message: Buffer.from("Réparer le phoque", "latin1"), header: "encoding ISO-8859-1\n" },
    { message: "" },
    { message: Buffer.from("Narwhal \xff\r\n\r\nbytes", "latin1") },
    { message: `Vendor everything\n\n${"word ".repeat(300_000)}`, changes },
  ]);
  expect(await index()).toMatchObject({ added: 7 });
  expect(await app.search("walrus")).toMatchObject([{ files: [] }]);
  expect(texts(await app.search("phoque"))).toEqual(["Réparer le phoque"]);
  expect(await app.search("narwhal")).toHaveLength(1);
  const [huge] = await app.search("vendor");
  expect([huge.files.length, huge.files_omitted]).toEqual([8, 492]);
});

test("a shallow clone's oldest commit gets its files once the clone is deepened", async () => {
  const { cwd, app, index, commit, clone } = await setUp();
  commit("Older", ["old.ts"]);
  commit("Walrus", ["new.ts"]);
  const { path, adopt } = clone("shallow", "--depth=1");
  adopt();
  expect(await index({ path })).toMatchObject({ added: 1 });
  expect(await app.search("walrus")).toMatchObject([{ files: [] }]);
  git(path, "fetch", "--unshallow", pathToFileURL(cwd).href);
  expect(await index({ path })).toMatchObject({ added: 2 });
  expect(await app.search("walrus")).toMatchObject([{ files: ["new.ts"] }]);
});

test("a clone without trees gives its messages, and fetches nothing", async () => {
  const { cwd, app, index, commit, clone } = await setUp();
  commit("Walrus", ["old.ts"]);
  commit("Newer", ["new.ts"]);
  git(cwd, "config", "uploadpack.allowFilter", "true");
  const { path } = clone("partial", "--filter=tree:0");
  await app.save("memo", "Here too.", { path });
  const before = git(path, "count-objects", "-v");
  expect(await index({ path })).toMatchObject({ added: 3 });
  expect(await app.search("walrus", { path })).toMatchObject([{ text: "Walrus", files: [] }]);
  expect(git(path, "count-objects", "-v")).toBe(before);
});
