import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { align, applyEdits, sliceSpan } from "../../../src/features/books/chapters/alignment.ts";
import { APPROVE, meta, revise, withBook } from "../../support/book.js";

const TEXT =
  "The tide was out. Ines crossed the flats.\n\nShe counted the steps,\nand there were ninety.\n\n* * *\n\nThe lamp was cold. The tide was out.\n";
const LONG = "The keeper climbed the stair and trimmed the wick again. ".repeat(20);

async function withText(text = TEXT, options) {
  const book = await withBook({ chapters: 0, ...options });
  await book.fill(text);
  return book;
}

test("the hunks of any two texts make one of the other", () => {
  const text = fc
    .array(fc.constantFrom("a", "bb", " ", "\n", "\n\n", "“", '"', "*", "雨", "😀", "<!--x-->"))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const edits = align(before, after).map(({ from, to }) => ({ ...from, text: sliceSpan(after, to) }));
      expect(applyEdits(before, edits).text).toBe(after);
    }),
    { numRuns: 500 },
  );
});

test.each([
  [{ quote: "Ines crossed the flats." }, "Ines crossed the flats."],
  [{ quote: "counted the steps, and there" }, "counted the steps,\nand there"],
  [{ quote: "Ines crossed … were ninety." }, TEXT.slice(18, TEXT.indexOf("\n\n* * *"))],
  [{ scene: 2 }, "The lamp was cold. The tide was out."],
])("%j becomes a suggestion, which changes nothing else and keeps the approval", async (passage, before) => {
  const { app, read, byHand, resolve, listed } = await withText();
  const saved = `\ufeff${TEXT.replaceAll("\n", "\r\n")}`;
  byHand(1, saved);
  const { next_arguments, prompt } = await app.call("revise_passage", { chapter: 1, notes: "Darker.", ...passage });
  expect(prompt).toContain(`<passage>\n${before}\n</passage>`);
  const { id } = await app.call("revise_passage", {
    ...next_arguments,
    text: "Here is the revised passage:\n\nNew $& words.",
  });
  expect(await listed()).toMatchObject([
    { id, chapter: 1, before, after: "New $& words.", author: "host", comment: "Darker." },
  ]);
  expect(read(1)).toBe(saved);
  expect((await resolve(id, "accept")).chapters).toEqual([{ chapter: 1, stage: "approved" }]);
  expect(read(1)).toBe(saved.replace(before.replaceAll("\n", "\r\n"), () => "New $& words."));
  expect(readFileSync((await app.call("export_manuscript")).path, "utf8")).toContain("New $& words.");
});

test("a model is shown the passage, its surroundings and the facts that bear on it", async () => {
  const { app, fact, provider } = await withText(`${LONG.repeat(9)}\n\n${TEXT}`, { models: { m: "Ines waded." } });
  await fact(1, "Ines cannot swim.");
  await fact(1, "The mayor owns a parrot.");
  expect(await app.call("revise_passage", { chapter: 1, quote: "Ines crossed the flats." })).toMatchObject({
    after: "Ines waded.",
    author: "openai:m",
  });
  const [{ text }] = provider.requests;
  expect([/cannot swim/.test(text), /parrot/.test(text), /lamp was cold/.test(text), text.length < 4000]).toEqual([
    true,
    false,
    true,
    true,
  ]);
  expect(await app.error("revise_passage", { chapter: 1, quote: "The tide was out." })).toContain("more than once");
});

test("a suggestion follows its passage, and says when that is gone or another overlaps it", async () => {
  const { app, suggest, listed, resolve, byHand, read, edit } = await withText();
  const ids = [];
  for (const quote of ["Ines crossed", "crossed the flats", "ninety", "cold. The tide"])
    ids.push((await suggest(1, quote, "X")).id);
  byHand(1, `A new opening.\n\n${TEXT.replace("ninety", "nineteen")}`);
  await edit(1, { split_at: "The lamp" });
  expect(await listed()).toMatchObject([
    { line: 3, overlaps: [ids[1]] },
    { overlaps: [ids[0]] },
    { gone: true },
    { chapter: 2 },
  ]);
  expect(await resolve("all", "accept")).toMatchObject({
    resolved: [ids[0], ids[3]],
    skipped: [{ id: ids[1] }, { id: ids[2] }],
  });
  expect([read(1).includes("out. X the flats."), read(2)]).toEqual([true, "The lamp was X was out.\n"]);
  expect(await app.error("resolve_suggestion", { id: ids[1], action: "accept" })).toContain("gone");
});

test("a deleted passage's suggestion does not land on its twin", async () => {
  const { suggest, listed, byHand } = await withText("No.\n\nShe waited a while.\n\nNo. Never.\n");
  await suggest(1, "No. Never", "Yes");
  byHand(1, "No.\n\nShe waited a while.\n");
  expect(await listed()).toMatchObject([{ gone: true }]);
});

test("what is rejected or dismissed is not raised again, and a second review clears no revise", async () => {
  const { app, write, review, resolve, row, suggest } = await withBook();
  await write(1, TEXT);
  const [{ id: finding }] = (await review(1, revise("lamp was cold"))).findings;
  expect(await review(1, APPROVE)).toMatchObject({
    stage: "needs_revision",
    warning: expect.stringContaining("stands"),
  });
  const made = await app.call("revise_passage", { finding, text: "The lamp was out." });
  expect(made).toMatchObject({ before: "The lamp was cold.", comment: "It drags." });
  await resolve(made.id, "reject");
  expect(await row(1)).toMatchObject({ stage: "ready" });
  expect((await app.call("run_editor_review", { chapter: 1 })).prompt).toMatch(
    /declined_by_author.*It drags.*lamp was out/s,
  );
  expect(await review(1, revise("The lamp was cold", "Dull."))).toMatchObject({
    findings: [],
    dismissed: 1,
    stage: "ready",
  });
  expect(await suggest(1, "The lamp was cold.", "The lamp was out.")).toMatchObject({ status: "not_taken" });
  await resolve(made.id, "reopen");
  expect((await row(1)).stage).toBe("needs_revision");
});

test("kept words are told to the writer and the reviser, and hold until they are released", async () => {
  const { app, write, prompt, read, suggest, edit } = await withBook();
  await write(1, `“It’s ninety,” she said. ${LONG}`);
  await app.call("keep_passage", { chapter: 1, quote: "“It’s ninety,” she said." });
  expect(await prompt(1)).toContain("<keep_word_for_word>\n“It’s ninety,” she said.");
  const refused = await write(1, `It is eighty. ${LONG}`);
  expect(refused).toMatchObject({ kept_beside: true, warning: expect.stringContaining(`restore=${refused.version}`) });
  expect(await suggest(1, "said. The keeper", "sang. He")).toMatchObject({ status: "not_taken" });
  await write(1, `Night fell.\n\n"It's ninety," she\nsaid. ${LONG.replaceAll("keeper", "widow")}`);
  expect(read(1)).toContain("fell.\n\n“It’s ninety,” she said. The widow");
  expect((await write(1, LONG)).kept_beside).toBe(true);
  await app.call("keep_passage", { chapter: 1, quote: "ninety", release: true });
  expect((await write(1, LONG)).kept_beside).toBeUndefined();
  await edit(1, { restore: refused.version });
  expect(read(1)).toContain("eighty");
});

test("a draft far too short is kept beside the chapter, and three of them end the loop", async () => {
  const { app, read, row, edit, write } = await withText(LONG, { models: { m: "I cannot do that." } });
  await app.call("request_revision", { chapter: 1, notes: "More." });
  for (const _ of [1, 2, 3]) expect((await app.call("run_writer_agent", { chapter: 1 })).kept_beside).toBe(true);
  expect([read(1), (await row(1)).next_tool]).toEqual([LONG, null]);
  await edit(1, { target_words: 6 });
  expect((await write(1, "Short, as it was planned.")).kept_beside).toBeUndefined();
});

test("a heading is no draft, and what a model says around the prose is left out", async () => {
  const { app, write, read, byHand } = await withBook();
  expect(await write(1, "# Chapter 1: The Tide")).toMatchObject({ kept_beside: true, stage: "started" });
  byHand(1, "Chapter One\n");
  expect(await app.error("approve_chapter", { chapter: 1, force: true })).toContain("only a heading");
  await write(1, `Sure! Here is the chapter:\n\n---\n\n${TEXT}\n---\n\nLet me know if you'd like any changes!`);
  expect(read(1)).toBe(TEXT);
  const story = 'Here is the house where I was born.\n\n"Let me know if anything else changes," he said.\n';
  await write(1, story + TEXT);
  expect(read(1)).toBe(story + TEXT);
});

test("a restore returns text, order, stages, characters and facts, and can itself be undone", async () => {
  const { app, fill, fact, edit, status, read } = await withBook({ chapters: 0 });
  await fill("One fine day.", "Two of them.", "Three at last.");
  await app.call("add_chapter", { title: "Unwritten" });
  await fact(2, "There are two.");
  const look = async () => [await status(), await app.call("get_bible"), [1, 2, 3].map(read)];
  const before = await look();
  await app.call("snapshot_book", { name: "First draft" });
  expect(await app.error("snapshot_book", { name: "first  draft" })).toContain("already");

  await edit(1, { find: "fine", replace: "foul" });
  expect((await edit(2, { remove: true })).undo).toContain("restore_book");
  await edit(2, { position: 1, title: "Moved" });
  await app.call("run_writer_agent", { chapter: 3, text: "Now written." });
  await app.call("add_character", { name: "Ines" });
  await fact(1, "A new fact.");
  const after = await look();
  for (const _ of [1, 2]) {
    const { snapshot } = await app.call("restore_book", { name: "first draft" });
    expect(await look()).toEqual(before);
    await app.call("restore_book", { name: snapshot });
    expect(await look()).toEqual(after);
  }
  expect((await app.call("restore_book")).snapshots.at(-1)).toMatchObject({ name: "First draft", chapters: 4 });
});

test("a removed chapter comes back with the brief that its author last wrote", async () => {
  const { app, edit, prompt, path } = await withBook({ chapters: 2 });
  await app.call("snapshot_book", { name: "Both" });
  mkdirSync(join(path, "briefs"), { recursive: true });
  writeFileSync(join(path, "briefs", "chapter-02-brief.md"), "End on the gulls.");
  for (const brief of ["Open on the lamp.", "Open on the stair."]) {
    writeFileSync(join(path, "briefs", "chapter-01-brief.md"), brief);
    await edit(1, { remove: true });
    await app.call("restore_book", { name: "Both" });
    expect(await prompt(1)).toContain(brief);
    expect(await prompt(2)).toContain("End on the gulls.");
  }
});

test("a dry run shows each change in its sentence, and changes nothing", async () => {
  const { edit, read, app } = await withText();
  expect((await edit("all", { find: "tide", replace: "sea", dry_run: true })).changes).toEqual(
    [1, 8].map((line) => ({ chapter: 1, line, before: "The tide was out.", after: "The sea was out." })),
  );
  expect([read(1), (await app.call("restore_book")).snapshots]).toEqual([TEXT, []]);
});

test.each([
  [
    "Lucas",
    "Moore",
    "The Lucases met Lucas' dog at the Lucases' gate. LUCAS!",
    "The Moores met Moore's dog at the Moores' gate. MOORE!",
    0,
  ],
  [
    "Bennet",
    "Ross",
    "It was the Bennets, and all the Miss Bennets, at _Bennet's_.",
    "It was the Rosses, and all the Miss Rosses, at _Ross's_.",
    0,
  ],
  [
    "Darcy",
    "Eversley",
    "He is a Darcy. A DARCY, and not Darcyish.",
    "He is an Eversley. AN EVERSLEY, and not Darcyish.",
    0,
  ],
  [
    "Long",
    "Avery",
    "Long before, it was a long way to Mrs. Long. “Long live!” She met Long.",
    "Long before, it was a long way to Mrs. Avery. “Long live!” She met Avery.",
    2,
  ],
  [
    "Mrs. Long",
    "Mrs. Avery",
    "Long before Mrs Long and Mr. Long came, it was long.",
    "Long before Mrs. Avery and Mr. Long came, it was long.",
    2,
  ],
  ["William", "Owen", "It was William who saw Mr. Williams.", "It was Owen who saw Mr. Williams.", 1],
  [
    "May",
    "Nell",
    "In May, on the first of May, he met May. By May 3 he was in May's debt, as he may be.",
    "In May, on the first of May, he met Nell. By May 3 he was in Nell's debt, as he may be.",
    3,
  ],
  ["June", "Nell", "It rained from April to June, so June left.", "It rained from April to June, so Nell left.", 1],
  [
    "Rose",
    "Nell",
    "At the Rose and Crown, Rose and Tom read of the Wars of the Roses.",
    "At the Rose and Crown, Nell and Tom read of the Wars of the Roses.",
    2,
  ],
  [
    "Mark",
    "Owen",
    "Thinking of Mark, she read the Gospel of Mark in St. Mark's.",
    "Thinking of Owen, she read the Gospel of Mark in St. Mark's.",
    2,
  ],
  [
    "Mr. Darcy",
    "Mr. John Eversley",
    "It was Mr. Darcy, and Darcy bowed to Miss Darcy.",
    "It was Mr. John Eversley, and Eversley bowed to Miss Darcy.",
    1,
  ],
  ["Jane Lucas", "Nell", "It was Jane Lucas, and so Jane sat.", "It was Nell, and so Jane sat.", 1],
  ["悟空", "悟能", "孫悟空來了。", "孫悟能來了。", 0],
])("renaming %s to %s", async (find, replace, before, after, doubts) => {
  const { edit, read } = await withText(before);
  const { doubtful, chapters } = await edit("all", { find, replace, rename: true });
  expect([read(1), doubtful.length, chapters[0].stage]).toEqual([after, doubts, "approved"]);
});

test("a rename keeps every stage, and reaches the plan, facts, kept passages and suggestions", async () => {
  const { app, fill, write, review, byHand, edit, status, fact, suggest, resolve, read, get } = await withBook({
    chapters: 0,
  });
  await fill("It was Ines who rowed. Ines sang to the gulls.", "Then Ines slept.");
  byHand(2, "Then Ines woke.");
  for (const [chapter, report] of [
    [3, meta({ verdict: "approve" })],
    [4, revise("Ines ran")],
  ]) {
    await app.call("add_chapter", { title: "Ines again", synopsis: "Ines runs." });
    await write(chapter, "And so Ines ran.");
    await review(chapter, report);
  }
  await app.call("plan_book", { phase: "premise", text: "Ines keeps a light." });
  await app.call("add_character", { name: "Ines Marsh" });
  await fact(1, "Ines rows.", { quote: "Ines who rowed", about: "Ines Marsh" });
  await app.call("keep_passage", { chapter: 1, quote: "It was Ines who rowed." });
  const { id } = await suggest(1, "Ines sang", "Ines wept");
  const stages = (await status()).map(({ stage }) => stage);

  await edit("all", { find: "Ines", replace: "Odile", rename: true });
  expect((await status()).map(({ stage }) => stage)).toEqual(stages);
  await resolve(id, "accept");
  expect(read(1)).toBe("It was Odile who rowed. Odile wept to the gulls.");
  expect((await get(1)).kept).toEqual([{ line: 1, text: "It was Odile who rowed." }]);
  const exported = readFileSync((await app.call("export_manuscript")).path, "utf8");
  expect(JSON.stringify([exported, await app.call("get_bible"), (await get(4)).reviews])).not.toContain("Ines");
  expect((await app.call("check_continuity")).counts).toEqual({ unreviewed_edit: 1 });
});

test("a scene moves with its facts and marks, and what now comes too early is named", async () => {
  const { app, fill, fact, read, suggest, listed } = await withBook({ chapters: 0 });
  await fill(
    "Dawn came.\n\n* * *\n\nTobin lost the brass sextant.\n",
    "Without the brass sextant, Tobin guessed.\n",
    "Dusk fell.\n",
  );
  await app.call("add_character", { name: "Tobin" });
  const id = await fact(1, "The sextant is lost.", { quote: "lost the brass sextant" });
  await suggest(1, "lost", "dropped");
  const moved = await app.call("move_scene", { chapter: 1, scene: 2, to_chapter: 3, position: 1 });
  expect([read(1), read(3)]).toEqual(["Dawn came.\n", "Tobin lost the brass sextant.\n\n* * *\n\nDusk fell.\n"]);
  expect(moved).toMatchObject({
    facts_moved: [id],
    mentioned_early: [
      { chapter: 2, fact_id: id },
      { chapter: 2, message: expect.stringContaining("Tobin") },
    ],
    chapters: [{ stage: "approved" }, { stage: "approved" }],
    undo: expect.any(String),
  });
  expect(await listed()).toMatchObject([{ chapter: 3, before: "lost" }]);
  expect(
    (await app.call("move_scene", { chapter: 3, scene: 1, to_chapter: 1 })).mentioned_early.filter(
      ({ fact_id }) => fact_id,
    ),
  ).toEqual([]);
});
