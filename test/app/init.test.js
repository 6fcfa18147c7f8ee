import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withConversation } from "../support/hooks.js";
import { startServer, tokenOf } from "../support/server.js";
import { git, jsonLines, texts, world } from "../support/world.js";

/** A repository with one of everything that `init` looks for. */
function withHistory() {
  const machine = world();
  const cwd = machine.repository("api");
  const record = (title) => `# ${title}\n\n## Status\n\nAccepted\n\n## Decision\n\n${title}.\n`;
  machine.file("api/docs/ADR/0001-queue.md", record("Use pg-boss"));
  machine.file("api/docs/ADR/README.md", "# Our records\n");
  machine.file("api/.adr-dir", "./design/\r\n");
  machine.file("api/design/0001-cache.md", record("Cache for a day"));
  machine.file("api/test/fixtures/adr/0001-fake.md", record("Only a fixture"));
  machine.file("api/examples/decisions/0001-seeds.md", record("A fixture for readers"));
  machine.file("api/templates/app/AGENTS.md", "- A fixture for new apps.\n");
  symlinkSync(machine.file("outside.md", record("From outside")), join(cwd, "docs/ADR/0002-link.md"));
  machine.file("api/.beads/issues.jsonl", jsonLines([{ id: "a-1", title: "Page the list", status: "open" }]));
  machine.file("api/AGENTS.md", "# Rules\n\n- Run the linter first.\n");
  git(cwd, "commit", "--allow-empty", "-m", "Retry the wombat upload");
  git(cwd, "worktree", "add", join(machine.root, "tree"));
  const { chat } = withConversation(machine, cwd);
  chat.prompt("Quokka one.").reply("Done.");
  withConversation(machine, join(machine.root, "tree")).chat.prompt("Quokka two.");
  withConversation(machine, machine.repository("api-other")).chat.prompt("Quokka elsewhere.");
  const memory = join(chat.file, "../memory/tastes.md").slice(machine.root.length + 1);
  machine.file(memory, "---\nname: Tastes\n---\n\nThe user dislikes numbats.\n");
  return { machine, cwd, chat };
}

test("init takes what the repository and the hosts know, says from where, and then only what is new", async () => {
  const { machine, cwd, chat } = withHistory();
  const listed = await machine.run(["init", "--dry-run"], { cwd });
  expect(listed.stdout.trim().split("\n").sort()).toEqual([
    "Would read 1 beads file from .beads/issues.jsonl.",
    "Would read 1 decision record from design.",
    "Would read 1 decision record from docs/ADR.",
    "Would read 1 instruction file from AGENTS.md.",
    "Would read 1 memory file from claude-code.",
    "Would read 2 commits from git.",
    "Would read 2 conversations from claude-code.",
  ]);
  expect(existsSync(machine.home)).toBe(false);

  const { stdout, stderr } = await machine.run(["init"], { cwd: join(cwd, "docs") });
  expect(stderr).toBe("");
  for (const text of ["pg-boss", "for a day", "Page the list", "linter", "Quokka one", "Quokka two", "numbats"])
    expect(stdout).toContain(text);
  expect(stdout).not.toMatch(/fixture|outside|elsewhere/);
  expect(await (await machine.serve({ cwd })).search("wombat")).toMatchObject([{ kind: "commit" }]);

  chat.prompt("Quokka three.");
  const again = (await machine.run(["init"], { cwd })).stdout.match(/^Read .*/gm);
  expect(again.filter((line) => !line.endsWith("nothing new."))).toEqual([
    "Read 2 conversations from claude-code: 1 new turn.",
  ]);
});

test.each([{ THROUGHLINE_CAPTURE: "off" }, { THROUGHLINE_CAPTURE_EXCLUDE: "~/api" }])(
  "with %o, init leaves the hosts' files alone",
  async (env) => {
    const { machine, cwd } = withHistory();
    expect((await machine.run(["init"], { cwd, env })).stdout).toMatch(/left out, since THROUGHLINE_CAPTURE.*pg-boss/s);
    expect(machine.storedBytes().toString()).not.toMatch(/quokka|numbat/i);
  },
);

test("a host's memory is the local user's until it is published, and is not imported again", async () => {
  const { machine, cwd } = withHistory();
  await machine.run(["init"], { cwd });
  const app = await machine.serve({ cwd });
  const remote = await (await startServer(machine)).connect(await tokenOf(machine, "ana"));
  const numbats = async (client) =>
    (await client.notes({ project_id: "api" })).filter(({ note }) => note.includes("numbats"));
  const [memo] = await numbats(app);
  expect([memo.private, await numbats(remote), await remote.search("numbats wombat", { scope: "all" })]).toEqual([
    true,
    [],
    [],
  ]);
  expect(JSON.stringify(await machine.exported())).toMatch(/^(?!.*wombat).*numbats/s);
  expect((await machine.run(["publish", memo.id])).code).toBe(0);
  await machine.run(["init"], { cwd });
  for (const client of [app, remote]) expect(texts(await numbats(client))).toEqual([memo.note]);
});

test("outside a repository, init says so and creates nothing", async () => {
  const machine = world();
  expect(await machine.run(["init"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not in a git repository"),
  });
  expect(existsSync(machine.home)).toBe(false);
});

test("the memory of an excluded subfolder, or of a repository inside this one, is not taken", async () => {
  const { machine, cwd } = withHistory();
  for (const [name, folder] of [
    ["clients", machine.folder("api/clients")],
    ["inner", machine.repository("api/inner")],
  ]) {
    const { chat } = withConversation(machine, folder);
    machine.file(join(chat.prompt("Hi.").file, "../memory/a.md").slice(machine.root.length + 1), "- Bilbies.\n");
    machine.file(`.gemini/tmp/${name}/.project_root`, folder);
    machine.file(`.gemini/tmp/${name}/memory/MEMORY.md`, "- Bilbies.\n");
  }
  const { stdout } = await machine.run(["init"], { cwd, env: { THROUGHLINE_CAPTURE_EXCLUDE: "~/api/clients" } });
  expect(stdout).toContain("numbats");
  expect(machine.storedBytes().includes("Bilbies")).toBe(false);
});

test("Gemini's memory is private when import is given it, too", async () => {
  const { machine, cwd } = withConversation();
  for (const name of ["MEMORY", "GEMINI"]) machine.file(`.gemini/tmp/api/memory/${name}.md`, `- Bilbies in ${name}.\n`);
  await machine.run(["import", join(machine.root, ".gemini")], { cwd });
  expect(await (await machine.serve({ cwd })).notes()).toMatchObject([{ private: true }, { private: true }]);
});

test.each([
  ["in UTF-16", Buffer.from("\ufeffexamples\\Design\r\n", "utf16le")],
  ["in quotes and another case", '\n"Examples/design/"\n'],
  ["from the home folder", "~/api/examples/Design"],
])(".adr-dir may name any folder, %s", async (_, pointer) => {
  const { machine, cwd } = withConversation();
  machine.file("api/.adr-dir", pointer);
  machine.file("api/examples/Design/0001-cache.md", "# Cache\n");
  expect((await machine.run(["init", "--dry-run"], { cwd })).stdout).toContain(
    "1 decision record from examples/Design.",
  );
});
