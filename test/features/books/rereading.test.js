import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { meta, withBook } from "../../support/book.js";

async function withTexts(...texts) {
  const book = await withBook({ chapters: 0 });
  await book.fill(...texts);
  return {
    ...book,
    bible: (args) => book.app.call("get_bible", args),
    readIn: (chapter, fields) => book.app.call("read_chapter", { chapter, text: meta({ synopsis: "So.", ...fields }) }),
    changeFile(name, from, to) {
      const path = join(book.path, "bible", name);
      writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
    },
  };
}

const KEY = ["Tobin hid the key in the well. Ines had one eye.", "Ines saw the key shine."];
const HIDDEN = { fact: "The key is in the well.", quote: "hid the key in the well", known_by: ["Tobin"] };

test.each([
  ["reworded", "Ines has one eye.", "Ines lost an eye at sea."],
  ["given a time", '"about"', '"time": "day 1", "about"'],
])("a fact that the author has %s outlasts its quotation, as unsupported", async (_, from, to) => {
  const { app, readIn, changeFile, edit, bible } = await withTexts(...KEY);
  await readIn(1, { facts: [{ fact: "Ines has one eye.", quote: "had one eye" }, HIDDEN] });
  const [{ id }] = (await bible()).facts;
  changeFile("facts.json", from, to);
  await edit(1, { find: KEY[0], replace: "Nothing happened." });
  await readIn(1);
  expect((await bible()).facts.map((fact) => [fact.id, fact.from_reading])).toEqual([[id, undefined]]);
  expect((await app.call("check_continuity")).findings[0]).toMatchObject({ kind: "unsupported", fact_id: id });
});

test("a fact that is read again from other words keeps its id, and those who learned it", async () => {
  const { app, readIn, edit, bible } = await withTexts(...KEY);
  await readIn(1, { facts: [HIDDEN] });
  const [{ id }] = (await bible()).facts;
  await app.call("record_fact", { chapter: 2, learns: id, known_by: "Ines" });
  await edit(1, { find: "hid the key in", replace: "dropped the key down" });
  expect((await app.call("read_chapter", { chapter: 1 })).prompt).toContain(`<facts_to_confirm>\n${HIDDEN.fact}`);
  const quote = "dropped the key down the well";
  expect(await readIn(1, { facts: [{ ...HIDDEN, quote }] })).toMatchObject({ facts_recorded: 0 });
  expect((await bible()).facts).toMatchObject([{ id, quote, from_reading: true, learned: [{ name: "Ines" }] }]);

  await edit(1, { find: quote, replace: "slept" });
  await readIn(1);
  expect((await app.call("check_continuity")).findings[0]).toMatchObject({ kind: "unsupported", fact_id: id });
});

test("who was read to learn a fact goes with the words, unless the author said so", async () => {
  const { app, readIn, edit, bible, fact } = await withTexts(...KEY);
  const id = await fact(1, HIDDEN.fact, { known_by: ["Tobin"] });
  const learners = async () => (await bible()).facts[0].learned.map(({ name }) => name);
  await app.call("record_fact", { chapter: 2, learns: id, known_by: "Wren" });
  const learned = [
    { id, by: ["Ines", "Wren"], quote: "saw the key shine" },
    { id, by: ["Nobody"], quote: "e" },
  ];
  await readIn(2, { learned });
  expect(await learners()).toEqual(["Wren", "Ines"]);
  await edit(2, { find: "saw the key shine", replace: "slept" });
  await readIn(2);
  expect(await learners()).toEqual(["Wren"]);
});

test("a scrap is no quotation", async () => {
  const { readIn } = await withTexts(
    "Ines rowed out to the rock with Tobin. Well... he *couldn’t* swim. 悟空拔下毫毛。",
  );
  const scraps = ["Ines ... Tobin", "e", "Tobin", "to the", "nes rowe", "Ines rowed … with Tobin", "悟空", "..."];
  const whole = ["Ines rowed", "Ines rowed out ... rock with Tobin", "Well... he couldn't swim", "拔下毫毛"];
  const facts = [...scraps, ...whole].map((quote, index) => ({ fact: `Fact ${index}.`, quote }));
  const { facts_recorded, facts_left_out } = await readIn(1, { facts });
  expect([facts_recorded, facts_left_out.map(({ quote }) => quote)]).toEqual([whole.length, scraps]);
});

const HEIR = ["Tobin Marsh cooked.", "Tobin Marsh stirred.\n\nHe was Lord Marsh, said Wren."];
const UNMASKED = {
  characters: [
    { name: "Tobin Marsh", aliases: ["Lord Marsh"], description: "The lost heir.", voice: "Regal." },
    { name: "Wren", description: "His sister." },
  ],
};
const SPOILERS = /Lord|lost heir|Regal|Wren|sister/;

test("what a later chapter says of someone is not known in an earlier one", async () => {
  const { app, readIn, bible, prompt, edit } = await withTexts(...HEIR);
  await readIn(1, { characters: ["Tobin Marsh"] });
  await readIn(2, UNMASKED);
  await edit("all", { find: "Marsh", replace: "Vane", rename: true });
  await app.call("request_revision", { chapter: 1, notes: "Again." });
  expect(await prompt(1)).not.toMatch(SPOILERS);
  expect((await app.call("run_editor_review", { chapter: 1 })).prompt).not.toMatch(SPOILERS);
  expect((await bible({ as_of: 1 })).characters).toEqual([{ name: "Tobin Vane", aliases: [] }]);
  expect((await bible({ as_of: 2 })).characters).toMatchObject([
    { aliases: ["Lord Vane"], description: "The lost heir." },
    { name: "Wren" },
  ]);

  await app.call("add_character", { name: "Tobin Vane", description: "A cook.", aliases: ["Lord Vane", "Toby"] });
  expect((await bible({ as_of: 1 })).characters).toEqual([
    { name: "Tobin Vane", aliases: ["Toby"], description: "A cook." },
  ]);
});

test.each([
  ["as it was read", "The lost heir.", "A cook."],
  ["by the author", "Mine.", "Mine."],
])("when an earlier chapter is read after a later one, a description %s becomes %j", async (_, written, expected) => {
  const { app, readIn, bible, changeFile } = await withTexts(...HEIR);
  await readIn(2, UNMASKED);
  changeFile("characters.json", '"description": "The lost heir."', `"description": "${written}"`);
  expect((await app.call("read_chapter", { chapter: 1 })).prompt).not.toMatch(SPOILERS);
  await readIn(1, { characters: [{ name: "Tobin Marsh", description: "A cook." }] });
  expect((await bible()).characters[0].description).toBe(expected);
});

test("what was read in a chapter stays as late when that is split, merged or removed", async () => {
  const { readIn, bible, edit } = await withTexts(...HEIR, "Dawn came.", "The end.");
  await readIn(2, UNMASKED);
  const known = async (as_of) => JSON.stringify((await bible({ as_of })).characters);
  await edit(2, { split_at: "He was" });
  expect(await known(2)).toBe('[{"name":"Tobin Marsh","aliases":[]}]');
  await edit(2, { merge_next: true });
  expect([await known(1), await known(2)]).toEqual(["[]", expect.stringContaining("heir")]);
  await edit(2, { remove: true });
  expect([await known(1), await known(2)]).toEqual(["[]", expect.stringContaining("heir")]);
});
