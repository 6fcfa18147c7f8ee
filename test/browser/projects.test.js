import { expect, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { capture } from "../support/hooks.js";
import { startServer } from "../support/server.js";
import { claudeCodeTranscript } from "../support/transcripts.js";
import { git, inRepository, texts, tokens } from "../support/world.js";
import { makeConflict } from "./site.js";

const open = await startBrowser();

async function withProject(prepare = () => {}) {
  const { machine, cwd, app } = await inRepository();
  await app.call("create_project_context", { initial_summary: "The API." });
  const prepared = await prepare({ machine, cwd, app });
  const page = await open((await startServer(machine, { cwd })).link);
  await page.visit("/project?project_id=api");
  return { machine, cwd, app, page, prepared };
}

async function correct(page, text) {
  await page.getByLabel("What holds now").fill(text);
  await page.push("Replace");
}

test("a note is added, corrected, pinned, withdrawn, reopened and erased", async () => {
  const { app, page, machine } = await withProject();
  await page.unfold("Add a note");
  await page.getByLabel("Note", { exact: true }).fill("Use wombats.");
  await page.push("Save the note");
  await correct(page, "Use quokkas.\nTruly.");
  await page.push("Pin");
  expect(await app.notes()).toMatchObject([{ note: "Use quokkas.\nTruly.", pinned: true }]);
  await page.push("Withdraw");
  expect(await app.notes()).toEqual([]);
  await page.push("Reopen");
  expect(await app.notes()).toHaveLength(1);
  await page.follow("Erase");
  expect([await page.read(), (await app.notes()).length]).toEqual([expect.stringContaining("cannot be undone"), 1]);
  await page.push("Erase for good");
  expect(JSON.stringify(await machine.exported())).not.toMatch(/wombats|quokkas/);
});

test("a task is closed by the keyboard alone", async () => {
  const { app, page } = await withProject(({ app }) => app.save("task", "Reformat."));
  const button = page.getByRole("button", { name: "Close task" });
  const isFocused = () => button.evaluate((element) => element === document.activeElement);
  for (let tabs = 0; tabs < 60 && !(await isFocused()); tabs++) await page.keyboard.press("Tab");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  expect(texts(await app.notes({ status: "done" }))).toEqual(["Reformat."]);
});

test("the summary is edited, and one that changed meanwhile keeps what was typed", async () => {
  const { app, page } = await withProject();
  const save = async (text) => {
    await page.unfold("Edit the summary");
    await page.getByLabel("Where the project stands").fill(text);
    await page.push("Save the summary");
  };
  await save("Mine.");
  expect((await app.context()).currentContext).toBe("Mine.");
  expect(await page.locator("#agent").innerText()).toContain(
    `${tokens(await page.locator("#agent > pre").textContent())} tokens`,
  );
  await app.call("update_project_summary", { summary: "The agent's." });
  await save("Too late.");
  expect([await page.getByLabel("What you typed").inputValue(), (await app.context()).currentContext]).toEqual([
    "Too late.",
    "The agent's.",
  ]);
});

test.each([
  ["Close task", (page) => page.push("Close task"), ["Write it up."]],
  ["Replace", (page) => correct(page, "New."), ["New.", "Write it up."]],
])("%s leaves alone a note with the same text and another topic", async (_, act, left) => {
  const { app, page, prepared } = await withProject(async ({ app }) => {
    await app.save("task", "Write it up.", { topic: "api" });
    return app.save("task", "Write it up.", { topic: "cli" });
  });
  await page.visit(`/note?project_id=api&id=${prepared.id}`);
  await act(page);
  expect(texts(await app.notes()).sort()).toEqual(left);
});

test("a corrected record keeps its gist, and what replaces a superseded one holds", async () => {
  const record = (title, status) =>
    `# ${title}\n\n## Status\n\n${status}\n\n## Context\n\n${"Background. ".repeat(400)}\n\n## Decision\n\nWe will use ${title}.\n`;
  const { app, page } = await withProject(async ({ machine, cwd }) => {
    machine.file("api/docs/adr/0001-kafka.md", record("Kafka", "Accepted"));
    machine.file("api/docs/adr/0002-redis.md", record("Redis", "Superseded"));
    expect((await machine.run(["import", "docs/adr"], { cwd })).code).toBe(0);
  });
  await page.follow("Read all");
  await correct(page, (await page.getByLabel("What holds now").inputValue()).replace("use Kafka", "use Kafka 4"));
  expect(texts((await app.context({ max_tokens: 400 })).latestDecisions)).toEqual([
    expect.stringContaining("We will use Kafka 4."),
  ]);
  await page.visit(`/note?project_id=api&id=${(await app.notes({ status: "dropped" }))[0].id}`);
  await correct(page, "We use Valkey.");
  expect(texts(await app.notes())).toContain("We use Valkey.");
});

test("a note that is edited takes nothing from the branch that the server's folder is on", async () => {
  const { app, page, cwd } = await withProject(async ({ app, cwd }) => {
    await app.save("decision", "Use tabs.");
    git(cwd, "switch", "-c", "experiment");
    git(cwd, "commit", "--allow-empty", "-m", "Try");
  });
  await page.follow("History");
  await correct(page, "Use spaces.");
  git(cwd, "switch", "main");
  expect((await app.context()).latestDecisions).toEqual([expect.not.objectContaining({ branch: expect.anything() })]);
  expect(texts((await app.context()).latestDecisions)).toEqual(["Use spaces."]);
});

test("a hub lists all its children", async () => {
  const { page } = await withProject(async ({ app }) => {
    for (let count = 0; count < 25; count++)
      await app.call("create_project_context", { project_id: `child-${count}`, hub: "api" });
  });
  expect(await page.getByRole("navigation", { name: "Children" }).getByRole("link").count()).toBe(25);
});

test.each(["Use SQLite.", "Use PostgreSQL."])(
  "a conflict shows both versions side by side, and %s can be chosen",
  async (chosen) => {
    const versions = ["Use SQLite.", "Use PostgreSQL."];
    const { app, page } = await withProject(({ machine, app }) => makeConflict(machine, app, "api", versions));
    await page.follow("1 note needs your review");
    const [first, second] = await Promise.all(versions.map((text) => page.card(text).boundingBox()));
    expect(first.y).toBe(second.y);
    await page.push("This one holds", page.card(chosen));
    expect([await page.read(), texts(await app.notes())]).toEqual([expect.stringContaining("Nothing needs"), [chosen]]);
  },
);

test("the board shows what blocks what, and follows a change", async () => {
  const { app, page } = await withProject(async ({ app }) => {
    for (const note of ["Design it.", "Build it."]) await app.save("task", note);
  });
  await page.visit(`/note?project_id=api&id=${(await app.notes()).find(({ note }) => note === "Build it.").id}`);
  await page.getByLabel("Also wait for").selectOption({ label: "Design it." });
  await page.getByLabel("Comment").fill("After the design.");
  await page.push("Update the task");
  expect(await page.read()).toContain("After the design.");
  await page.follow("api", "Tasks");
  expect(await page.read()).toMatch(
    /Ready · 1\s+Design it.\s+Blocks Build it.*Blocked · 1\s+Build it.\s+Waits for Design it/s,
  );
  await page.push("Close task");
  expect(await page.read()).toMatch(/Ready · 1\s+Build it.*Done\s+Design it/s);
});

test("the timeline has conversations, commits and decisions, and a sentence becomes a note", async () => {
  const { app, page } = await withProject(async ({ machine, cwd, app }) => {
    git(cwd, "commit", "--allow-empty", "-m", "Add a cache");
    await app.save("decision", "Use tabs.");
    await capture(
      machine,
      claudeCodeTranscript({ home: machine.root, cwd }).prompt("Why slow?").reply("It has no limit. We will cap it."),
    );
  });
  await page.follow("Timeline");
  expect(await page.read()).toMatch(/(?=.*Add a cache)(?=.*Use tabs)(?=.*Why slow)/s);
  await page.locator("blockquote", { hasText: "Ended" }).getByRole("link").click();
  await page.follow("We will cap it.");
  await page.push("Save the note");
  expect(texts(await app.notes())).toContain("We will cap it.");
});

test("an error tells a person what is wrong, and of no tool", async () => {
  const { page } = await withProject();
  for (const path of [
    "/project?project_id=nowhere",
    "/note?project_id=api&id=zzzzzzzzzz",
    "/thread?thread_id=x",
    "/book",
    "/chapter?book=x&chapter=1",
  ]) {
    expect((await page.visit(path)).status()).toBe(404);
    expect(await page.getByRole("alert").innerText(), path).not.toMatch(/\b[a-z]+_[a-z]+|\b(?:call|pass)\b/i);
  }
});

test("one side of a conflict offers only to settle it", async () => {
  const { app, page } = await withProject(({ machine, app }) =>
    makeConflict(machine, app, "api", ["Use SQLite.", "Use PostgreSQL."]),
  );
  await page.follow("History");
  expect(await page.locator("main").getByRole("button").count()).toBe(0);
  const form = { project_id: "api", id: (await app.notes())[0].id, status: "dropped" };
  const { origin } = new URL(page.url());
  expect((await page.request.post(`${origin}/change-note`, { form, headers: { origin } })).status()).toBe(400);
  await page.follow("Settle");
  expect(await app.notes()).toHaveLength(2);
});

test.each([
  ["Replace it with mine", ["New."]],
  ["Keep both, and give mine no topic", ["New.", "Old."]],
])("a note on a topic that has one asks first: %s", async (choice, left) => {
  const { app, page } = await withProject(({ app }) => app.save("decision", "Old.", { topic: "api" }));
  await page.unfold("Add a note");
  await page.getByLabel("Note", { exact: true }).fill("New.");
  await page.getByLabel("Topic").fill("api");
  await page.push("Save the note");
  await page.push(choice);
  expect(texts(await app.notes()).sort()).toEqual(left);
});

test("a decision that only another branch has replaced can be corrected", async () => {
  const { app, page, prepared } = await withProject(async ({ app, cwd }) => {
    const { id } = await app.save("decision", "Use spaces.");
    git(cwd, "switch", "-c", "experiment");
    git(cwd, "commit", "--allow-empty", "-m", "Try");
    await app.save("decision", "Use tabs.", { replaces: id });
    git(cwd, "switch", "main");
    return id;
  });
  await page.visit(`/note?project_id=api&id=${prepared}`);
  expect(await page.read()).toContain("The branch experiment has another version");
  await correct(page, "Use two spaces.");
  expect(texts((await app.context()).latestDecisions)).toEqual(["Use two spaces."]);
});

test("a comment leaves alone a priority that an agent has changed", async () => {
  const { app, page, prepared } = await withProject(({ app }) => app.save("task", "Build it.", { priority: 1 }));
  await page.follow("Details");
  await app.call("update_task", { id: prepared.id, priority: 0 });
  await page.getByLabel("Comment").fill("Soon.");
  await page.push("Update the task");
  expect(await app.notes()).toMatchObject([{ priority: 0 }]);
});

test.each(["Pin", "Withdraw"])("%s leaves alone a branch's version that the page did not tell of", async (button) => {
  const { app, page, prepared } = await withProject(async ({ app, cwd }) => ({
    cwd,
    ...(await app.save("decision", "Use spaces.")),
  }));
  const { id, cwd } = prepared;
  await page.visit(`/note?project_id=api&id=${id}`);
  git(cwd, "switch", "-c", "experiment");
  git(cwd, "commit", "--allow-empty", "-m", "Try");
  await app.save("decision", "Use tabs.", { replaces: id });
  git(cwd, "switch", "main");
  await page.push(button);
  expect(await page.getByRole("alert").innerText()).toContain("replaced since");
  git(cwd, "switch", "experiment");
  expect(texts((await app.context()).latestDecisions)).toEqual(["Use tabs."]);
});

test("taking a topic asks again if its note has changed", async () => {
  const { app, page } = await withProject(({ app }) => app.save("decision", "Old.", { topic: "api" }));
  await page.unfold("Add a note");
  await page.getByLabel("Note", { exact: true }).fill("Mine.");
  await page.getByLabel("Topic").fill("api");
  await page.push("Save the note");
  await app.save("decision", "Newer.", { topic: "api" });
  await page.push("Replace it with mine");
  expect([await page.read(), texts(await app.notes())]).toEqual([expect.stringContaining("Newer."), ["Newer."]]);
});

test("a task keeps a blocker that its page did not show", async () => {
  const { app, page, prepared } = await withProject(async ({ app }) => {
    const blockers = [(await app.save("task", "Write it.")).id, (await app.save("task", "Audit it.")).id];
    return { blockers, ...(await app.save("task", "Ship it.", { blocked_by: blockers[0] })) };
  });
  const { id, blockers } = prepared;
  await page.visit(`/note?project_id=api&id=${id}`);
  await app.call("update_task", { id, blocked_by: blockers });
  await page.push("Stop waiting");
  expect((await app.call("update_task", { id })).blocked_by).toEqual(blockers);
});
