import { expect, test } from "vitest";
import { withBook } from "../../support/book.js";

const TEXTS = [
  "It was William Collins. Then Sir William came with William Goulding, and Sir William Lucas bowed.",
  "She met Colonel Fitzwilliam. Fitzwilliam smiled, but Darcy did not. Mr. Darcy left with Miss Darcy.",
  "At Rosings Charlotte saw Lady Catherine de Bourgh, and Miss de Bourgh. Lady Catherine spoke of Rosings.",
  "They dined at Lucas Lodge with Maria Lucas. That was the end. The Dr Jones of old had gone.",
];

async function withCast(...names) {
  const { app, fill } = await withBook({ chapters: 0 });
  await fill(...TEXTS);
  for (const name of names) await app.call("add_character", { name });
  return { app, find: (name) => app.call("find_mentions", { name }) };
}

test.each([
  ["William Collins", 1, ["Sir William", "William Goulding", "Sir William Lucas"]],
  ["William Lucas", 2, ["William Collins", "William Goulding", "Lucas Lodge", "Maria Lucas"]],
  ["Fitzwilliam Darcy", 1, ["Colonel Fitzwilliam", "Fitzwilliam", "Mr. Darcy", "Miss Darcy"]],
  ["Mr. Darcy", 2, ["Miss Darcy"]],
  ["Charlotte Lucas", 1, ["William Lucas", "Lucas Lodge", "Maria Lucas"]],
  ["Lady Catherine de Bourgh", 2, ["Miss de Bourgh"]],
])("a part of the name %s counts only where it is no one else's", async (name, total, not_counted) => {
  const { find } = await withCast(name);
  expect(await find(name)).toMatchObject({ total, not_counted });
});

test("a part that two entries share counts for neither, and is listed", async () => {
  const { find } = await withCast("Mr. Darcy", "Miss Darcy");
  expect(await find("Mr. Darcy")).toMatchObject({ total: 1, not_counted: ["Darcy"] });
});

test("the full stop of an abbreviation does not count, and that of a sentence does", async () => {
  const { app, find } = await withCast();
  const count = async (query) => (await app.call("search_manuscript", { query, exact: true })).total;
  expect([await count("mr darcy"), await count("Dr. Jones"), await count("met. Colonel")]).toEqual([1, 1, 0]);
  expect((await find("Mr Darcy")).total).toBe(1);
  await app.call("add_character", { name: "Mr. Darcy" });
  expect(await find("Mr Darcy")).toMatchObject({ name: "Mr. Darcy", total: 2 });
  expect(await app.call("add_character", { name: "Mr Darcy", voice: "Cold." })).toMatchObject({ created: false });
});
