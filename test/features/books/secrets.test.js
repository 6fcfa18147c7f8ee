import { expect, test } from "vitest";
import { meta, withBook } from "../../support/book.js";

async function withSecret(secret_until, ...texts) {
  const book = await withBook({ chapters: 0 });
  const { app } = book;
  await book.fill(...texts);
  await app.call("add_character", { name: "Tobin", secret: "He is the heir.", secret_until });
  return {
    ...book,
    bible: (args) => app.call("get_bible", args),
    reveal: async () => (await app.call("get_bible")).characters[0].secret_until,
    outline: (...titles) =>
      app.call("plan_book", { phase: "outline", text: meta({ chapters: titles.map((title) => ({ title })) }) }),
  };
}

test("a reveal that is set before the outline moves with the chapter that gets its number", async () => {
  const { app, outline, reveal, prompt } = await withSecret(3);
  await outline("A", "B", "C");
  await outline("A", "B", "D");
  expect(await reveal()).toBe(3);
  await app.call("add_chapter", { title: "Before", position: 1 });
  expect(await reveal()).toBe(4);
  expect(await prompt(3)).not.toContain("the heir");
  expect(await prompt(4)).toContain("Comes out in this chapter: He is the heir.");
});

test("a reveal in a chapter that is yet to come never falls to one that is there", async () => {
  const { app, edit, reveal } = await withSecret(2, "Morning came.\n\nNight fell.");
  await edit(1, { split_at: "Night" });
  await app.call("add_chapter", { title: "Before", position: 1 });
  expect(await reveal()).toBe(4);
  await app.call("add_chapter", { title: "Unmasked" });
  await edit(4, { position: 2 });
  expect(await reveal()).toBe(2);
});

test("a split puts the reveal and unquoted learning in the second half, which has the same time", async () => {
  const { app, edit, reveal, bible, fact } = await withSecret(2, "It began.", "Tobin cooked.\n\nHe showed the ring.");
  const id = await fact(1, "The ring is real.", { known_by: ["Tobin"] });
  await app.call("record_fact", { chapter: 2, learns: id, known_by: "Ines" });
  await edit(2, { time: "day 4" });
  await edit(2, { split_at: "He showed" });
  expect(await reveal()).toBe(3);
  expect(await bible()).toMatchObject({
    chapters: [{}, { time: "day 4" }, { time: "day 4" }],
    facts: [{ learned: [{ chapter: 3 }] }],
  });
});

test("a merge keeps the second chapter's reveal, time and set-ups", async () => {
  const { edit, reveal, bible } = await withSecret(2, "It began.", "Tobin cooked.");
  await edit(1, { plant: "A dog" });
  await edit(2, { time: "day 4", plant: "A ring" });
  await edit(1, { merge_next: true });
  expect([await reveal(), (await bible()).chapters]).toMatchObject([
    1,
    [{ time: "day 4", plant: ["A dog", "A ring"] }],
  ]);
});

test("with no known_by, nobody is said to be ignorant of a fact, not even one who learns it later", async () => {
  const { app, fact, bible, edit, prompt } = await withSecret(undefined, "It began.");
  for (const title of ["Two", "Three"]) await app.call("add_chapter", { title });
  const id = await fact(1, "The well is dry.");
  expect((await app.call("record_fact", { chapter: 3, learns: id, known_by: "Ines" })).warning).toContain("known_by");
  expect(await bible({ about: "Ines", as_of: 2 })).toMatchObject({ knows: [], does_not_know: [] });
  expect(await bible({ about: "Ines", as_of: 3 })).toMatchObject({ knows: [{ id }] });
  await edit(2, { pov: "Ines" });
  expect(await prompt(2)).not.toContain("does not know");
  await app.call("create_book_project", { project_name: "sequel", book_title: "Sequel", follows: "my-novel" });
  expect(await bible({ about: "Ines" })).toMatchObject({ knows: [{ id }] });
});
