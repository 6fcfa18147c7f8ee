import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { carry, everyNote, inRepository, texts, world } from "../../support/world.js";

const MEMORY = ".claude/projects/-home-api/memory";

async function setUp(files = {}) {
  const { machine, cwd, app } = await inRepository();
  const load = (more = {}, path = ".") => {
    for (const [name, content] of Object.entries(more)) machine.file(`api/${name}`, content);
    return machine.run(["import", path], { cwd });
  };
  const result = await load(files);
  const memos = async () => texts(await everyNote(app));
  const find = async (words) => (await everyNote(app)).find(({ note }) => note.includes(words));
  const start = async (host) =>
    (await machine.run(["hook", "session-start", "--agent", host], { cwd, input: JSON.stringify({ cwd }) })).stdout;
  return { machine, cwd, app, load, result, memos, find, start };
}

const GUIDE = `# Guide

<!-- Not for agents. -->
@docs/more.md

## Testing

- Run vitest before each commit
  - with coverage
- Never mock the database

Build it like this:

\`\`\`sh
# not a heading
make all
\`\`\`

### Never do this

In production:
1. Drop tables
`;

test.each([
  ["plain", GUIDE],
  ["no-break spaces", GUIDE.replaceAll(" ", "\u00a0")],
  ["BOM and CRLF", `\ufeff${GUIDE.replaceAll("\n", "\r\n")}`],
])("each point is a memo that names its file and heading (%s)", async (_, guide) => {
  const { result, memos, load } = await setUp({ "CLAUDE.md": guide });
  expect(result).toEqual({ code: 0, stdout: "4 imported, 0 unchanged, 0 skipped in api.\n", stderr: "" });
  expect(await memos()).toEqual([
    "CLAUDE.md > Testing: Run vitest before each commit\n- with coverage",
    "CLAUDE.md > Testing: Never mock the database",
    "CLAUDE.md > Testing: Build it like this:\n\n```sh\n# not a heading\nmake all\n```",
    "CLAUDE.md > Testing > Never do this > In production: Drop tables",
  ]);
  expect((await load({}, "CLAUDE.md")).stdout).toContain("0 imported, 4 unchanged");
});

test("a folder gives every kind, and none is read as a decision record", async () => {
  const { result, memos } = await setUp({
    "pkg/agents.MD": "Status: accepted\n\n## Decision\n\nUse tabs.",
    ".cursor/rules/ts.mdc": "---\ndescription: Style: types\nglobs: *.ts\nalwaysApply: false\n---\n- No casts",
    ".cursorrules": "Be brief.",
    ".claude/CLAUDE.md": "Ask first.",
    ".claude/worktrees/x/CLAUDE.md": "A copy.",
    "memory-bank/progress.md": "# Progress\n\nLogin works.",
  });
  expect(result.stderr).toBe("");
  expect((await memos()).sort()).toEqual([
    ".claude/CLAUDE.md: Ask first.",
    ".cursor/rules/ts.mdc > Style - types > for *.ts: No casts",
    ".cursorrules: Be brief.",
    "memory-bank/progress.md > Progress: Login works.",
    "pkg/agents.MD > Decision: Use tabs.",
    "pkg/agents.MD: Status: accepted",
  ]);
});

test("an edited point replaces its earlier self, through insertion, reordering and a renamed heading", async () => {
  const first = "## Tools\n- Install packages with npm\n- Deploy on Fridays\n- Format with Biome";
  const { app, load, memos, find } = await setUp({ "AGENTS.md": first });
  await load({ "AGENTS.md": "## Tooling\n- Write changelogs\n- Format with Biome\n- Install packages with pnpm" });
  expect(await memos()).toHaveLength(3);
  const history = async (words) => texts(await app.notes({ history_of: (await find(words)).id }));
  expect(await history("pnpm")).toEqual([
    "AGENTS.md > Tooling: Install packages with pnpm",
    "AGENTS.md > Tools: Install packages with npm",
  ]);
  expect(await history("Biome")).toHaveLength(2);
  expect(await history("changelogs")).toHaveLength(1);
  expect(await app.search("Fridays")).toEqual([]);
  await load({ "AGENTS.md": first });
  expect(await memos()).toHaveLength(3);
  expect(await app.search("Fridays")).toHaveLength(1);
});

test("a deleted file's points are retired, and another repository's file leaves this one's alone", async () => {
  const { machine, cwd, load, memos } = await setUp({ "AGENTS.md": "Use tabs.", ".cursorrules": "Be brief." });
  machine.repository("web");
  await load({}, machine.file("web/AGENTS.md", "Use spaces."));
  rmSync(join(cwd, ".cursorrules"));
  await load();
  expect((await memos()).sort()).toEqual(["AGENTS.md: Use tabs.", "web/AGENTS.md: Use spaces."]);
});

test("what the user has replaced or forgotten stays so, and what they pinned stays pinned", async () => {
  const points = "- Install packages with npm\n- The staging host is walrus\n- Format all code with Biome";
  const { machine, app, load, memos, find } = await setUp({ "AGENTS.md": points });
  await app.save("decision", "Switch to pnpm.", { replaces: (await find("npm")).id });
  await app.save("memo", (await find("Biome")).note, { pinned: true, topic: "format" });
  expect(await machine.run(["forget", (await find("walrus")).id, "--yes"])).toMatchObject({ code: 0 });
  expect((await load()).stdout).toContain("0 imported");
  const edited = await load({ "AGENTS.md": `## New\n${points.replace("npm", "npm ci").replace("Biome", "dprint")}` });
  expect(edited.stderr).toContain("an edited point was left out");
  expect(await memos()).toEqual(["AGENTS.md > New: Format all code with dprint", "Switch to pnpm."]);
  expect(await find("dprint")).toMatchObject({ pinned: true, topic: "format" });
  expect(machine.storedBytes().includes("walrus")).toBe(false);
});

test("two machines that import one file agree", async () => {
  const [one, two] = [world(), world()];
  for (const machine of [one, two]) {
    const cwd = machine.repository("api", { origin: "https://example.com/team/api.git" });
    await machine.run(["import", machine.file("api/AGENTS.md", "- Use tabs")], { cwd });
  }
  await carry(one, two);
  expect(await (await two.serve()).context({ project_id: "api" })).toMatchObject({ notes: [{}], conflicts: [] });
});

test("a private passage may span points, and a link out of the repository is not followed", async () => {
  const { machine, cwd, load, memos } = await setUp({
    "CLAUDE.md": "- Open\n\n<private>\n\n- walrus\n\n## narwhal\n\n</private>\n\n- Also open",
  });
  symlinkSync(machine.file("diary.md", "walrus"), join(cwd, "AGENTS.md"));
  expect((await load()).stderr).toContain("It is a link to a file outside");
  expect(await memos()).toEqual(["CLAUDE.md: Open", "CLAUDE.md: Also open"]);
});

test("a file with too many points is refused", async () => {
  const { result } = await setUp({ "AGENTS.md": "- point\n".repeat(2001) });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("limit of 2000 points") });
});

test("a host's memory and CLAUDE.local.md are private", async () => {
  const { machine, app, load, start } = await setUp({ "CLAUDE.local.md": "My sandbox is walrus." });
  machine.file(`${MEMORY}/MEMORY.md`, "# Memory\n\n- [Tests](feedback_tests.md) — no mocks\n- Prefers short answers");
  const fact = "Use a real database.\n\n**Why:** a mock hid a bug.";
  const file = machine.file(
    `${MEMORY}/feedback_tests.md`,
    `---\nname: Tests\ndescription: Rule: no mocks\n---\n\n${fact}\n`,
  );
  await load({}, join(machine.root, MEMORY));
  const notes = await everyNote(app);
  expect(notes.map((note) => note.private)).toEqual([true, true, true]);
  expect(texts(notes).sort()).toEqual([
    "CLAUDE.local.md: My sandbox is walrus.",
    "claude-code memory/MEMORY.md > Memory: Prefers short answers",
    `claude-code memory/feedback_tests.md > Tests: Rule: no mocks\n\n${fact}`,
  ]);
  expect(await start("codex")).toContain("short answers");
  expect(await start("claude-code")).not.toMatch(/short answers|walrus/);
  rmSync(file);
  await load({}, join(machine.root, MEMORY));
  expect(await app.search("mock")).toEqual([]);
});

test("a published memo does not come back, and is given to every host", async () => {
  const { machine, app, load, find, start } = await setUp();
  const file = machine.file(`${MEMORY}/MEMORY.md`, "- Deploys go through the walrus gateway");
  await load({}, file);
  expect(await machine.run(["publish", (await find("walrus")).id])).toMatchObject({ code: 0 });
  machine.file(`${MEMORY}/MEMORY.md`, "# Deploys\n- Deploys go through the walrus gateway");
  expect((await load({}, file)).stdout).toContain("0 imported, 1 unchanged");
  expect((await everyNote(app)).map((note) => note.private)).toEqual([undefined]);
  expect(await start("claude-code")).toContain("walrus");
});

test("the start hook leaves out what the host loads itself, which crowds out nothing", async () => {
  const many = Array.from({ length: 300 }, (_, number) => `- Walrus rule ${number}`).join("\n");
  const { cwd, app, load, start } = await setUp({ "CLAUDE.md": "- Narwhal" });
  await app.save("memo", "An older memo.");
  expect(await start("codex")).toContain("Narwhal");
  expect(await start("claude-code")).not.toContain("Narwhal");
  await load({ "AGENTS.md": many });
  expect(await start("claude-code")).toContain("Walrus");
  expect(await start("codex")).not.toMatch(/Walrus|Omitted/);
  expect(await start("codex")).toContain("An older memo.");
  await load({ "CLAUDE.md": "See @AGENTS.md." });
  expect(await start("claude-code")).not.toContain("Walrus");
  symlinkSync("AGENTS.md", join(cwd, "GEMINI.md"));
  await load();
  expect(await start("gemini")).not.toContain("Walrus");
  expect(await app.search("rule 299")).toContainEqual(expect.objectContaining({ text: "AGENTS.md: Walrus rule 299" }));
  expect(texts(await everyNote(app)).join()).not.toContain("GEMINI.md");
});
