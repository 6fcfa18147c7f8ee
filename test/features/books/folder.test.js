import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { desk, everything, revise, withBook } from "../../support/book.js";
import { world } from "../../support/world.js";

const KILLER = new URL("../../support/kill-at-rename.mjs", import.meta.url);

test("a move that is killed at any step is whole, or not made, on the next load", async () => {
  const { app, fill, machine, path } = await withBook({ chapters: 0 });
  await fill("Aaa.", "Bbb.", "Ccc.");
  const orders = new Set();
  for (let step = 1, isDone = false; !isDone; step++) {
    const book = join(machine.root, `copy-${step}`);
    cpSync(path, book, { recursive: true });
    const env = { NODE_OPTIONS: `--import=${KILLER}`, KILL_AT_RENAME: String(step) };
    const move = JSON.stringify({ book, chapter: 3, position: 1 });
    const { code, stderr } = await machine.runProcess(["call", "edit_chapter", move], { env });
    expect([0, "SIGKILL"], stderr).toContain(code);
    isDone = code === 0;
    const { chapters } = await app.call("get_pipeline_status", { book });
    expect(chapters.map(({ stage }) => stage)).toEqual(["approved", "approved", "approved"]);
    orders.add([1, 2, 3].map(desk(app, book).read).join(""));
  }
  expect([...orders]).toEqual(["Aaa.Bbb.Ccc.", "Ccc.Aaa.Bbb."]);
});

test("an edit made between a crash and the next load is not overwritten", async () => {
  const { app, write, machine, byHand, read, path } = await withBook();
  await write(1, "First.");
  const { code } = await machine.runProcess(["call", "run_writer_agent", '{"chapter":1,"text":"Second."}'], {
    env: { NODE_OPTIONS: `--import=${KILLER}`, KILL_AT_RENAME: "3" },
  });
  expect(code).toBe("SIGKILL");
  byHand(1, "By hand.");
  await app.call("get_pipeline_status");
  expect(read(1)).toBe("By hand.");
  expect(everything(join(path, "history"))).toContain("Second.");
});

test("two processes on one book lose nothing", async () => {
  const { app, machine, status } = await withBook({ chapters: 0 });
  const apps = [app, await machine.serveProcess()];
  await Promise.all(
    Array.from({ length: 30 }, (_, index) => apps[index % 2].call("add_chapter", { title: `T${index}`, position: 1 })),
  );
  expect(new Set((await status()).map(({ title }) => title)).size).toBe(30);
});

test.each(["throughline.json", "briefs/revision_queue.json", "reports/chapter-01-editor-meta.json"])(
  "%s, broken by hand, is named with its line and left alone",
  async (file) => {
    const { app, path, write, review } = await withBook();
    await write(1, "One.");
    await review(1);
    writeFileSync(join(path, file), '{\n  "a": 1,\n  oops\n}');
    expect(await app.error("run_editor_review", { chapter: 1, text: revise("One") })).toMatch(
      new RegExp(`${file}.*line 3`),
    );
    expect(readFileSync(join(path, file), "utf8")).toContain("oops");
  },
);

test("an edited brief is used, and an edited export is kept", async () => {
  const { app, path, prompt, write, approve } = await withBook();
  writeFileSync((await app.call("start_chapter", { chapter: 1 })).path, "Let it snow.");
  await app.call("start_chapter", { chapter: 1 });
  expect(await prompt(1)).toContain("Let it snow.");
  await write(1, "One.");
  await approve(1, { force: true });
  writeFileSync((await app.call("export_manuscript")).path, "Polished here.");
  await app.call("export_manuscript");
  expect(everything(join(path, "history/set-aside"))).toBe("Polished here.");
});

test("a Storywright folder is adopted in place", async () => {
  const machine = world();
  machine.file("old/manuscript/Chapter-1-Draft.md", "# Chapter 1: Tide\r\n\r\nNew.");
  machine.file("old/manuscript/chapter-01-draft.prev.md", "Older.");
  machine.file("old/manuscript/chapter-03-draft.md", "Third.");
  machine.file("old/briefs/revision_queue.json", '{"3": ["Slower."]}');
  machine.file("old/reports/chapter-01-editor-meta.json", '{"verdict": "APPROVED, theirs"}');
  machine.file("old/project.json", "{}");
  const app = await machine.serve();
  const { path, not_understood } = await app.call("load_book_project", { path: "~/old" });
  expect(not_understood).toEqual(["project.json", "reports/chapter-01-editor-meta.json"]);
  const { status, get, review } = desk(await machine.serve(), path);
  expect(await status()).toMatchObject([
    { title: "Tide", stage: "drafted" },
    { stage: "planned" },
    { stage: "needs_revision" },
  ]);
  expect((await get(1, { version: "previous" })).text).toBe("Older.");
  await review(1);
  expect(everything(path)).toContain("APPROVED, theirs");
});

test("no name leaves the books' folder, and a newer format is refused", async () => {
  const { app, machine, path } = await withBook();
  const create = async (project_name) =>
    (await app.call("create_book_project", { project_name, book_title: "T" })).path;
  expect([await create("../../x"), await create("西遊記")]).toEqual(
    ["x", "西遊記"].map((name) => join(machine.root, "Documents/Throughline/book_projects", name)),
  );
  await app.call("add_chapter", { title: "../序", numbered: false });
  expect((await app.call("run_writer_agent", { chapter: "../序", text: "詩曰" })).path).toMatch(
    /西遊記\/manuscript\/section-序-draft.md$/,
  );
  writeFileSync(join(path, "throughline.json"), '{"format": 2}');
  expect(await app.error("load_book_project", { path })).toContain("newer release");
  expect((await app.call("list_books")).books).toMatchObject([
    { error: expect.any(String) },
    { book: "x" },
    { book: "西遊記", words: 2 },
  ]);
});

test("reviews, versions, facts and notes follow their chapter through every change of shape", async () => {
  const { app, fill, edit, fact, review, status, read, get, path, prompt } = await withBook({ chapters: 0 });
  await fill("Aaa.", "Bbb first.\n\n“Then the bell rang.”", "Ccc.");
  await review(2, revise("Bbb"));
  await fact(2, "There is a bell.", { quote: "the bell rang" });
  await app.call("request_revision", { chapter: 3, notes: "Louder." });
  await edit(2, { position: 1 });
  expect(readFileSync(join(path, "reports/chapter-01-editor-meta.json"), "utf8")).toContain("Bbb");
  await edit(1, { split_at: "Then the bell", title: "Bell" });
  expect([1, 2, 3, 4].map((chapter) => read(chapter).trim())).toEqual([
    "Bbb first.",
    "“Then the bell rang.”",
    "Aaa.",
    "Ccc.",
  ]);
  expect((await app.call("get_bible")).facts).toMatchObject([{ chapter: 2 }]);
  expect(await prompt(4)).toContain("Louder.");
  await edit(1, { merge_next: true });
  expect((await get(1)).reviews).toHaveLength(1);
  await edit(2, { remove: true });
  expect(await status()).toMatchObject([{ stage: "approved", words: 6 }, { stage: "needs_revision" }]);
  expect(everything(join(path, "removed"))).toContain("Aaa.");
  await edit(2, { locked: true });
  expect(await app.error("run_writer_agent", { chapter: 2 })).toContain("locked");
});

test("a chapter list that is reordered by hand takes its prose along, and a stray draft is named", async () => {
  const { app, fill, path, status, read, byHand, get } = await withBook({ chapters: 0 });
  await fill("Aaa.", "Bbb bbb.");
  const manifest = JSON.parse(readFileSync(join(path, "throughline.json"), "utf8"));
  writeFileSync(join(path, "throughline.json"), JSON.stringify({ ...manifest, chapters: manifest.chapters.reverse() }));
  expect(await status()).toMatchObject([
    { stage: "approved", words: 2 },
    { stage: "approved", words: 1 },
  ]);
  await get(1);
  expect(read(1)).toBe("Bbb bbb.");
  byHand(3, "Stray.");
  expect((await app.call("export_manuscript")).stray_files).toEqual(["chapter-03-draft.md"]);
});

test("a bad note voids no other, and one unreadable draft holds up no other", async () => {
  const { app, path, byHand, status } = await withBook({ chapters: 2 });
  byHand(2, Buffer.from("Déjà", "latin1"));
  expect(await status()).toMatchObject([{ stage: "planned" }, { note: expect.stringContaining("UTF-8") }]);
  await app.call("request_revision", { chapter: 1, notes: "Slower." });
  const queue = join(path, "briefs/revision_queue.json");
  writeFileSync(queue, JSON.stringify([...JSON.parse(readFileSync(queue, "utf8")), { chapter: 2 }]));
  expect(await app.error("run_writer_agent", { chapter: 1 })).toMatch(/revision_queue.json.*1.notes/);
});

test("an answer to an outdated prompt lands nowhere, and is kept", async () => {
  const { app, path } = await withBook();
  const { next_arguments } = await app.call("run_writer_agent", { chapter: 1 });
  await app.call("add_chapter", { title: "Before", position: 1 });
  expect(await app.error("run_writer_agent", { ...next_arguments, text: "Misplaced." })).toContain("has changed");
  expect(everything(join(path, "history/set-aside"))).toBe("Misplaced.");
});
