import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { importer } from "../../support/book.js";
import { deleted, editInWord, endBy, inserted, paragraph, retype, run, track } from "../../support/documents.js";

const ONE = `He looked at her twice before he spoke. The sea was cold that day.

The dog slept by the stove, and the kettle sang.

* * *

"It's _late_," said the keeper, and he wound the brass clock again.

Nobody answered him from the stair.
`;
const TWO = "The ferry came on Fridays with the mail.\n\nIt never stayed for more than an hour.\n";
const THREE = "A storm rose out of the west at dusk.\n\nBy morning every rope was stiff with ice.\n";
const asFile = (...texts) => texts.map((text, index) => `# Chapter ${index + 1}\n\n${text}`).join("\n");
const changes = ({ chapters }) => chapters.map(({ change }) => change);

async function sent(settings) {
  const { app, machine, run: load } = await importer();
  const book = await load("novel.md", asFile(ONE, TWO, THREE));
  const { path } = await app.call("export_manuscript", { format: "docx", ...settings });
  const update = (file, more) => app.call("import_manuscript", { path: file, book: book.book, update: true, ...more });
  const bringBack = (...edits) =>
    update(
      machine.file(
        "back.docx",
        editInWord(path, (xml) => edits.reduce((edited, edit) => edit(edited), xml)),
      ),
    );
  const printed = async () => readFileSync((await app.call("export_manuscript")).path, "utf8");
  return { ...book, app, machine, file: path, update, bringBack, printed };
}
const replaced = (old, now, author = "Ed") => track(old, deleted(old, author) + inserted(now, author));
const findParagraph = (xml, words) => xml.match(/<w:p[ >].*?<\/w:p>/gs).findLast((each) => each.includes(words));
const without = (words) => (xml) => xml.replace(findParagraph(xml, words), "");
const before = (words, added) => (xml) => xml.replace(findParagraph(xml, words), (found) => added + found);

test.each([
  [["all"], "her once before"],
  [["Ann", "Ed"], "her once before"],
  [["Ed", "Ann"], "her once before"],
  [["Ann"], "her before"],
])("one person's deletion beside another's insertion, accepted by %j", async (authors, words) => {
  const { bringBack, resolve, read } = await sent();
  await bringBack(track("twice", deleted("twice", "Ann") + inserted("once", "Ed")));
  for (const author of authors) await resolve("all", "accept", author === "all" ? {} : { author });
  expect(read(1)).toBe(ONE.replace("her twice before", words));
});

test.each([
  ["accept", "was grey cold"],
  ["reject", "was cold"],
])("after %s, a change is not offered again, though the words beside it have changed", async (action, words) => {
  const { bringBack, resolve, read } = await sent();
  const grey = track("cold", inserted("grey ", "Ed") + run("cold"));
  await bringBack(grey);
  await resolve("all", action);
  expect(await bringBack(grey, retype("that day", "that night"))).toMatchObject({ suggestions: 0, conflicts: [] });
  expect(read(1)).toBe(ONE.replace("was cold that day", `${words} that night`));
  const elsewhere = track("kettle", inserted("grey ", "Ed") + run("kettle"));
  expect((await bringBack(grey, retype("that day", "that night"), elsewhere)).suggestions).toBe(1);
});

test("two copies of one export each bring their own changes, and neither undoes the other's", async () => {
  const { bringBack, read } = await sent();
  const [cat, barge] = [retype("dog", "cat"), retype("ferry", "barge")];
  await bringBack(cat, barge);
  await bringBack(retype("Nobody", "No one"), retype("cat", "dog"));
  expect(read(1)).toBe(ONE.replace("dog", "cat").replace("Nobody", "No one"));
  expect((await bringBack(retype("dog", "lynx"), barge)).conflicts).toEqual([]);
  expect([read(1), read(2)]).toEqual([
    ONE.replace("dog", "lynx").replace("Nobody", "No one"),
    TWO.replace("ferry", "barge"),
  ]);
});

test("a copy that comes back again may take back a change of its own", async () => {
  const { bringBack, read } = await sent();
  await bringBack(retype("dog", "cat"), retype("ferry", "barge"));
  const result = await bringBack(retype("ferry", "barge"));
  expect([changes(result), read(1)]).toEqual([["updated", "unchanged", "unchanged"], ONE]);
  expect(result.note).toContain("takes back");
});

test("a file that may be another copy or may undo a change says so, and either text can be had", async () => {
  const { bringBack, read, edit } = await sent();
  await bringBack(retype("dog", "cat"));
  await edit(1, { find: "Nobody", replace: "No one" });
  const { not_undone, note } = await bringBack();
  expect([not_undone, note, read(1)]).toEqual([
    [{ chapter: 1, version: expect.any(String) }],
    expect.stringContaining("restore"),
    expect.stringContaining("The cat"),
  ]);
  await edit(1, { restore: not_undone[0].version });
  expect(read(1)).toBe(ONE.replace("Nobody", "No one"));
});

test.each([
  ["moved", ({ app }) => app.call("move_scene", { chapter: 1, scene: 2, to_chapter: 3 }), [2, 3, 3]],
  ["split off", ({ edit }) => edit(1, { split_at: "It's late" }), [2, 2, 3]],
  ["merged", ({ edit }) => edit(1, { merge_next: true }), [1, 1, 1]],
])("tracked changes follow a scene that was %s after the export", async (_, restructure, chapters) => {
  const book = await sent({ typographic_quotes: true });
  await restructure(book);
  await book.bringBack(replaced("keeper", "widow"), replaced("Nobody", "No one"), replaced("ferry", "barge"));
  expect((await book.listed()).map(({ chapter, gone }) => gone ?? chapter)).toEqual(chapters);
  expect((await book.resolve("all", "accept")).count).toBe(3);
  expect(await book.printed()).not.toMatch(/keeper|Nobody|ferry/);
});

test("an untracked change follows a chapter that was merged after the export", async () => {
  const { edit, bringBack, read } = await sent();
  await edit(2, { merge_next: true });
  expect(changes(await bringBack(retype("storm", "gale")))).toEqual(["unchanged", "updated"]);
  expect(read(2)).toBe(`${TWO}\n${THREE.replace("storm", "gale")}`);
});

test("an untracked change to a kept passage waits as a suggestion, and the others are taken", async () => {
  const { app, bringBack, read, listed, resolve } = await sent();
  const quote = "The dog slept by the stove";
  await app.call("keep_passage", { chapter: 1, quote });
  const result = await bringBack(retype("dog", "cat"), retype("kettle", "pot"));
  expect(result).toMatchObject({ conflicts: [], suggestions: 1, note: expect.stringContaining("kept passage") });
  expect(read(1)).toBe(ONE.replace("kettle", "pot"));
  expect(await listed()).toMatchObject([{ before: quote, after: "The cat slept by the stove" }]);
  await app.call("keep_passage", { chapter: 1, quote, release: true });
  await resolve("all", "accept");
  expect(read(1)).toBe(ONE.replace("kettle", "pot").replace("dog", "cat"));
});

test("a heading deleted without tracking joins its chapter to the one before", async () => {
  const { bringBack, read, status, fact, app } = await sent();
  await fact(3, "It freezes.");
  const result = await bringBack(without("Chapter 3"), retype("storm", "gale"));
  expect(result).toMatchObject({ not_in_file: [], note: expect.stringContaining("joined") });
  expect(read(2)).toBe(`${TWO}\n${THREE.replace("storm", "gale")}`);
  expect([(await status()).length, (await app.call("get_bible")).facts[0].chapter]).toEqual([2, 2]);
  await bringBack(without("Chapter 3"), retype("storm", "gale"), retype("rope", "sail"));
  expect(read(2)).toBe(`${TWO}\n${THREE.replace("storm", "gale").replace("rope", "sail")}`);
});

test("chapters that the file joins stay apart while one has text that is not approved", async () => {
  const { bringBack, read, edit } = await sent();
  await edit(3, { find: "rope", replace: "sail" });
  expect((await bringBack(without("Chapter 3"))).note).toContain("merge_next");
  expect([read(2), read(3)]).toEqual([TWO, THREE.replace("rope", "sail")]);
});

test("chapters joined in the author's own file are one from then on", async () => {
  const { machine, update, read } = await sent();
  for (const between of ["", "A new bridge.\n\n"]) {
    const joined = `${TWO}\n${between}${THREE}`;
    const result = await update(machine.file("novel.md", asFile(ONE, joined)));
    expect([changes(result), read(2)]).toEqual([["unchanged", "updated"], joined]);
  }
});

test("a tracked chapter heading becomes a comment that says how to split there", async () => {
  const { bringBack, listed, resolve, read, edit } = await sent();
  const title = paragraph(inserted("Chapter 4", "Ed"), `<w:pStyle w:val="Heading1"/>${endBy("ins", "Ed")}`);
  const opening = paragraph(inserted("The frost came next.", "Ed"), endBy("ins", "Ed"));
  expect((await bringBack(before("By morning", title + opening))).note).toContain("new chapter");
  const [, quote] = (await listed()).find(({ comment }) => comment).comment.match(/"Chapter 4".*split_at="(.*)"/);
  await resolve("all", "accept");
  await edit(3, { split_at: quote });
  expect([read(3), read(4)]).toEqual([
    "A storm rose out of the west at dusk.\n",
    "The frost came next.\n\nBy morning every rope was stiff with ice.\n",
  ]);
});

test.each(["md", "epub"])("the quotation marks of a typeset %s export are no change", async (format) => {
  const { update, file, read } = await sent({ format, typographic_quotes: true });
  expect([changes(await update(file)), read(1)]).toEqual([["unchanged", "unchanged", "unchanged"], ONE]);
});

test("an edited Markdown export changes only its words, and the author's own file is still known", async () => {
  const { update, file, read, machine } = await sent({ format: "md", typographic_quotes: true });
  await update(machine.file("copy.md", readFileSync(file, "utf8").replace("keeper", "widow")));
  expect(read(1)).toBe(ONE.replace("keeper", "widow"));
  await update(machine.file("novel.md", asFile(ONE.replace("dog", "cat"), TWO, THREE)));
  expect(read(1)).toBe(ONE.replace("keeper", "widow").replace("dog", "cat"));
});

test("a scene moved into an edited chapter is in the export, once", async () => {
  const { app, edit, printed, approve, status } = await sent();
  await edit(3, { find: "storm", replace: "gale" });
  await app.call("move_scene", { chapter: 1, scene: 2, to_chapter: 3 });
  await approve(1, { force: true });
  expect((await printed()).match(/storm|gale|brass clock/g)).toEqual(["storm", "brass clock"]);
  expect((await status()).map(({ stage }) => stage)).toEqual(["approved", "approved", "edited"]);
});

test.each([
  [1, "is not in this export"],
  [4, "twice"],
])("with a scene moved into a draft and only chapter %i approved, the export says so", async (chapter, words) => {
  const { app, write, approve } = await sent();
  await app.call("add_chapter", { title: "Thaw" });
  await write(4, "The ice went out in March.");
  expect((await app.call("move_scene", { chapter: 1, scene: 2, to_chapter: 4 })).warning).toContain("Approve both");
  await approve(chapter, { force: true });
  expect((await app.call("export_manuscript")).left_out).toMatchObject([{ reason: expect.stringContaining(words) }]);
});
