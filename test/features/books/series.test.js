import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { meta, withBook } from "../../support/book.js";

const FIRST = { book: "my-novel" };
const INES = { name: "Ines Marsh", description: "A rower.", aliases: ["the widow"], secret: "She sank the ferry." };

async function withSequel() {
  const book = await withBook({ chapters: 0 });
  const { app } = book;
  await book.fill("Ines Marsh rowed.", "The widow slept.");
  await app.call("add_character", INES);
  await app.call("create_book_project", { project_name: "sequel", book_title: "Sequel", follows: "my-novel" });
  return { ...book, cast: async (args) => (await app.call("get_bible", args)).characters };
}

test("what a sequel only repeats of an entry still follows the earlier book", async () => {
  const { app, cast } = await withSequel();
  await app.call("plan_book", { phase: "characters", text: meta({ characters: [{ ...INES, voice: "Hoarse." }] }) });
  const corrected = { name: INES.name, description: "A pilot.", aliases: ["the pilot"], secret: "She lied." };
  await app.call("add_character", { ...FIRST, ...corrected });
  expect(await cast()).toEqual([{ ...corrected, voice: "Hoarse.", book: "my-novel" }]);
  await app.call("add_character", { name: INES.name, secret: "none" });
  expect([(await cast())[0].secret, (await cast(FIRST))[0].secret]).toEqual([undefined, "She lied."]);
});

test.each(["by a tool", "by hand"])(
  "one who is renamed %s in the first book is one person in the next",
  async (how) => {
    const { app, cast, edit, fact, path } = await withSequel();
    await app.call("add_character", { name: INES.name, voice: "Hoarse." });
    await app.call("add_chapter", { title: "Return" });
    const id = await fact(1, "The ferry is raised.", { known_by: ["Ines"] });
    const file = join(path, "bible", "characters.json");
    if (how === "by hand") writeFileSync(file, readFileSync(file, "utf8").replace(INES.name, "Nora Vane"));
    else await edit("all", { ...FIRST, find: INES.name, replace: "Nora Vane", rename: true });
    await app.call("add_character", { name: "Nora Vane", description: "Older." });
    expect(await cast()).toMatchObject([{ name: "Nora Vane", description: "Older.", voice: "Hoarse." }]);
    expect(await app.call("get_bible", { about: "Nora" })).toMatchObject({ knows: [{ id }], does_not_know: [] });
  },
);

test("a sequel may rename an inherited entry, or give a name that the first book dropped to someone new", async () => {
  const { app, cast, edit } = await withSequel();
  await edit("all", { ...FIRST, find: INES.name, replace: "Nora Vane", rename: true });
  expect(await app.call("add_character", { name: INES.name })).toMatchObject({ created: true });
  await app.call("add_character", { name: "Nora Vane", voice: "Hoarse." });
  await edit("all", { find: "Nora Vane", replace: "Nora Holt", rename: true });
  expect(await cast()).toMatchObject([{ name: "Nora Holt", description: "A rower." }, { name: INES.name }]);
});

test("a sequel's outline reveals a secret that the first book kept", async () => {
  const { app, cast, prompt } = await withSequel();
  const chapters = [{ title: "One" }, { title: "Two", reveals: ["Ines"] }];
  await app.call("plan_book", { phase: "outline", text: meta({ chapters }) });
  expect(await prompt(1)).not.toContain("sank");
  expect(await prompt(2)).toContain("Comes out in this chapter: She sank the ferry.");
  expect((await cast(FIRST))[0].secret_until).toBeUndefined();
});

test("mentions in a sequel say which earlier books have the name", async () => {
  const { app } = await withSequel();
  expect(await app.call("find_mentions", { name: "Ines" })).toMatchObject({
    total: 0,
    earlier_books: [{ book: "my-novel", total: 2, last: { chapter: 2, text: "The widow slept." } }],
  });
  expect(await app.call("find_mentions", { name: "Darcy" })).not.toHaveProperty("earlier_books");
});
