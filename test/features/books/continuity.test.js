import { expect, test } from "vitest";
import { meta, withBook } from "../../support/book.js";

const kinds = async (app, args) =>
  (await app.call("check_continuity", args)).findings.map(({ kind, chapter }) => `${kind} ${chapter}`);

test("a chapter sees the world as it stood before it", async () => {
  const { app, fill, fact, edit } = await withBook({ chapters: 0 });
  await fill("One.", "Two.", "Three.");
  const alive = await fact(1, "The miller is alive.");
  await fact(1, "The well is poisoned.", { secret: true });
  await fact(2, "The miller is dead.", { replaces: alive });
  const seen = async (chapter) =>
    (await app.call("run_editor_review", { chapter })).prompt.match(/The miller is \w+|poisoned.*SECRET/g);
  expect([await seen(1), (await seen(2)).sort(), (await seen(3)).sort()]).toEqual([
    null,
    ["The miller is alive", "poisoned. (Chapter 1; SECRET"],
    ["The miller is dead", "poisoned. (Chapter 1; SECRET"],
  ]);
  await edit(1, { position: 3 });
  expect(await kinds(app)).toEqual(["out_of_order 3"]);
});

test("the editor's facts count once the chapter is approved, if it really says them", async () => {
  const { app, write, review, approve } = await withBook();
  await write(1, "Her eyes were grey.");
  await review(
    1,
    meta({
      verdict: "approve",
      facts: [
        { fact: "Grey eyes.", quote: "eyes were grey", about: "Ines" },
        { fact: "Tall.", quote: "very tall" },
      ],
    }),
  );
  expect((await app.call("get_bible")).facts).toEqual([]);
  await approve(1);
  expect((await app.call("get_bible")).facts).toMatchObject([{ fact: "Grey eyes.", chapter: 1, about: ["Ines"] }]);
});

test("a character who returns brings their first and last scene, by any alias", async () => {
  const { app, fill, prompt } = await withBook({
    chapters: 0,
    settings: { STORYWRIGHT_PRIOR_CHAPTERS_MAX_COUNT: "1" },
  });
  await fill(
    "Odile Marsh limped in.",
    "The ferry at Skerry was tarred black.",
    "The widow sailed north.",
    "Nothing else matters.",
    "It rained.",
  );
  await app.call("add_character", { name: "Odile Marsh", aliases: ["the widow"] });
  await app.call("add_chapter", { title: "Return", synopsis: "Odile lands at Skerry." });
  const passages = (await prompt(6)).match(/<earlier_passages>(.*)<\/earlier_passages>/s)[1];
  expect(passages.match(/\[Chapter \d\]/g).sort()).toEqual(["[Chapter 1]", "[Chapter 2]", "[Chapter 3]"]);
});

test("check_continuity is silent on a sound book, and finds each kind of fault", async () => {
  const { app, fill, fact, byHand } = await withBook({ chapters: 0 });
  await fill(
    "Rosalind had a scar. A brass sextant hung there.",
    "Many came. Mary saw the Vanes [1] [sic].",
    "Then Rosalind\ntook the brass sextant.",
  );
  for (const name of ["Rosalind Vane", "Mary"]) await app.call("add_character", { name });
  const scar = await fact(1, "She has a scar.", { quote: "had a scar", about: "Rosalind Vane" });
  await fact(1, "The inn has a brass sextant.", { quote: "A brass sextant hung" });
  expect(await kinds(app)).toEqual([]);

  byHand(1, "Then Rosalynd smiled. [check this]");
  const setUp = await fact(2, "A gun is loaded.", { status: "open" });
  expect(await kinds(app)).toEqual([
    "unsupported 1",
    "unsupported 1",
    "near_name 1",
    "unreviewed_edit 1",
    "open_setup 2",
    "marker 1",
    "ripple 3",
    "ripple 3",
  ]);
  expect((await app.call("check_continuity", { chapter: 3 })).findings[1]).toMatchObject({
    fact_id: scar,
    line: 1,
    quote: "Then Rosalind",
  });
  await fact(3, "The gun goes off.", { replaces: setUp, status: "paid off" });
  expect(await kinds(app)).not.toContain("open_setup 2");
});

test("search gives the line, and stops before a chapter", async () => {
  const { app, fill } = await withBook({ chapters: 0 });
  await fill(
    "Rain.\n\nMore rain.\n\nThe lighthouses went dark.",
    "The lighthouse keeper slept in the lighthouse.",
    "燈塔熄滅了。",
  );
  const search = async (query, more) => (await app.call("search_manuscript", { query, ...more })).hits;
  expect(await search("lighthouse keeper")).toMatchObject([{ chapter: 2 }, { chapter: 1, line: 5 }]);
  expect(await search("lighthouse", { before_chapter: 2 })).toMatchObject([{ chapter: 1 }]);
  expect(await search("燈塔")).toMatchObject([{ chapter: 3 }]);
});

test("markers are notes, not links or words", async () => {
  const { app, write } = await withBook();
  await write(1, "Todo el mundo saw [a link](x) by ATKINS.\nTK years.\n<!-- cut\nthis -->\n[name her] FIXME");
  expect((await app.call("scan_markers")).markers.map(({ line }) => line)).toEqual([2, 3, 5, 5]);
});

const ESTATE = [
  "Mr. Harcourt came from Derbyshire, and was said to have ten thousand a year.",
  "Harcourt danced badly. There were ten couples.",
  "She spoke of Harcourt. His estate is a clear ten thousand per annum.",
  "Harcourt walked out. It rained in Derbyshire.",
  "Ten thousand a year! It is as good as a lord.",
  ...Array.from({ length: 6 }, (_, day) => `Harcourt called again on day ${day + 20}.`),
];
const ripples = async (app) => (await app.call("check_continuity")).findings.filter(({ kind }) => kind === "ripple");

test.each([["Harcourt"], [undefined]])("a fact about %s ripples to what repeats its changed words", async (about) => {
  const { app, fill, fact, edit } = await withBook({ chapters: 0 });
  await fill(...ESTATE);
  await fact(1, "Harcourt has ten thousand a year.", { quote: "ten thousand a year", about });
  await edit(1, { find: "ten thousand", replace: "two thousand" });
  const found = await ripples(app);
  expect(found.map(({ chapter }) => chapter).sort()).toEqual([3, 5]);
  expect(found.map(({ quote }) => quote)).toContain("His estate is a clear ten thousand per annum.");
});

test("a changed name ripples with no fact, also once approved, until it is dismissed or its text changes", async () => {
  const { app, fill, edit, approve } = await withBook({ chapters: 0 });
  await fill(...ESTATE);
  await edit(1, { find: "Derbyshire", replace: "Cornwall" });
  await approve(1, { minor_edit: true });
  const [{ id, ...ripple }, ...others] = await ripples(app);
  expect([ripple, others]).toMatchObject([{ chapter: 4, from_chapter: 1, quote: "It rained in Derbyshire." }, []]);
  await app.call("resolve_suggestion", { id, action: "dismiss" });
  expect(await ripples(app)).toEqual([]);
  await app.call("resolve_suggestion", { id, action: "reopen" });
  expect(await ripples(app)).toMatchObject([{ id }]);
  await app.call("resolve_suggestion", { id, action: "dismiss" });
  await edit(4, { find: "walked", replace: "rode" });
  expect(await ripples(app)).toEqual([]);
  await edit(4, { find: "rained", replace: "snowed" });
  expect(await ripples(app)).toHaveLength(1);
});
