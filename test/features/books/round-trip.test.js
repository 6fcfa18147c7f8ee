import fc from "fast-check";
import { expect, test } from "vitest";
import { importer, withBook } from "../../support/book.js";
import {
  comment,
  commented,
  deleted,
  editInWord,
  endBy,
  heading,
  inserted,
  moved,
  paragraph,
  readPart,
  run,
  word,
} from "../../support/documents.js";

const [A, B] = ["Line editor", "Copy editor"];
const REST = [heading("Chapter 2"), paragraph("The second chapter goes on for a while, and then stops.")];
const PLAIN = word([
  heading("Chapter 1"),
  ...["The sea was very grey that day.", "Gulls rose. Nobody came.", "She left at noon."].map((text) =>
    paragraph(text),
  ),
  ...REST,
]);
const EDITED = word(
  [
    heading("Chapter 1"),
    paragraph(
      run("The sea was ") +
        deleted("very grey", A) +
        inserted("very pale", A) +
        run(" that ") +
        commented(0, run("day.")),
    ),
    paragraph(inserted("A new paragraph.", B), endBy("ins", B)),
    paragraph(moved("From", "Gulls rose. ", A) + run("Nobody came") + inserted(" at all", B, "<w:i/>") + run(".")),
    paragraph(moved("To", "Gulls rose. ", A) + run("She left at noon.")),
    ...REST,
  ],
  { comments: comment(0, B, "Which day?") },
);
const ACCEPTED =
  "The sea was very pale that day.\n\nA new paragraph.\n\nNobody came *at all*.\n\nGulls rose. She left at noon.\n";

test("an update makes suggestions of tracked changes and comments, once", async () => {
  const { run: load } = await importer();
  const { read, listed, resolve } = await load("a.docx", PLAIN);
  const before = read(1);
  expect(await load("a.docx", EDITED, { update: true })).toMatchObject({
    suggestions: 6,
    tracked: { as: "suggestions", changes: 5 },
  });
  const rows = await listed();
  expect(rows.map(({ before, after, author, comment }) => [before, after ?? comment, author])).toEqual([
    ["very grey", "very pale", A],
    ["day.", "Which day?", B],
    ["", "A new paragraph.\n\n", B],
    ["Gulls rose. ", "", A],
    [expect.any(String), expect.stringContaining("*at all*"), B],
    ["", "Gulls rose. ", A],
  ]);
  expect(read(1)).toBe(before);
  expect((await resolve(rows[3].id, "accept")).resolved).toEqual([rows[3].id, rows[5].id]);
  await resolve("all", "accept", { author: "copy editor" });
  await resolve(rows[0].id, "reject");
  expect(read(1)).toBe(ACCEPTED.replace("pale", "grey"));
  expect(await load("a.docx", EDITED, { update: true })).toMatchObject({ suggestions: 0, conflicts: [] });
  expect(read(1)).toBe(ACCEPTED.replace("pale", "grey"));
});

test("a first import reads them as accepted and says so, and tracked chooses", async () => {
  const { run: load } = await importer();
  const first = await load("a.docx", EDITED);
  expect([first.read(1), first.tracked.by]).toEqual([
    ACCEPTED,
    [
      { author: A, changes: 3 },
      { author: B, changes: 2 },
    ],
  ]);
  const held = await load("b.docx", EDITED, { tracked: "suggest" });
  expect(await held.listed()).toHaveLength(6);
  await load("c.docx", PLAIN);
  expect((await load("c.docx", EDITED, { update: true, tracked: "accept" })).read(1)).toBe(ACCEPTED);
});

test("accepting every suggestion gives what Word's Accept All does", async () => {
  const { run: load } = await importer();
  const tracking = fc.constantFrom(undefined, undefined, "ins", "del");
  const part = fc.tuple(fc.constantFrom("the ", "the sea ", "rose, ", "Gulls "), tracking, fc.constantFrom(A, B));
  let count = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.array(part, { maxLength: 4 }), tracking), { maxLength: 5 }),
      async (paragraphs) => {
        const write = ([text, tag, author]) => ({ ins: inserted, del: deleted })[tag]?.(text, author) ?? run(text);
        const body = paragraphs.map(([parts, end]) =>
          paragraph(`${run("So ")}${parts.map(write).join("")}${run("it went.")}`, end && endBy(end, A)),
        );
        const file = word([heading("Chapter 1"), ...body, paragraph("It ends here."), ...REST]);
        const expected = (await load(`a${++count}.docx`, file)).read(1);
        const held = await load(`b${count}.docx`, file, { tracked: "suggest" });
        expect((await held.resolve("all", "accept")).skipped).toBeUndefined();
        expect(held.read(1)).toBe(expected);
      },
    ),
    { numRuns: 40 },
  );
});

const FIRST =
  "# Chapter 1\n\nShe _knew_ the **old *grey* stair**,\nand climbed it. <!-- check -->\n\n<!-- cut this? -->\n\n#\n\n> Dear sir,\n\nThe lamp was cold.\n\nShe lit it.\n";

async function exported() {
  const book = await withBook({ chapters: 0 });
  await book.fill(FIRST, "The second chapter is about the ferry.\n", "The third is about the storm.\n");
  const { path, export_id } = await book.app.call("export_manuscript", { format: "docx" });
  const bringBack = async (change, from = path) =>
    book.app.call("import_manuscript", {
      path: book.machine.file("back.docx", editInWord(from, change)),
      update: true,
    });
  return { ...book, export_id, bringBack };
}
const changes = ({ chapters }) => chapters.map(({ change }) => change);

test("an export that comes back changes only what was changed in it, and merges by paragraph", async () => {
  const { bringBack, read, edit, status } = await exported();
  await edit(2, { find: "ferry", replace: "barge", title: "Retitled" });
  expect(changes(await bringBack((xml) => xml))).toEqual(["unchanged", "unchanged", "unchanged"]);
  await edit(1, { find: "cold", replace: "warm" });
  const result = await bringBack((xml) =>
    xml.replace("climbed", "swept").replace("She lit it.", "He lit it.").replace("storm", "gale"),
  );
  expect([changes(result), result.conflicts, result.undo]).toEqual([
    ["updated", "unchanged", "updated"],
    [],
    expect.any(String),
  ]);
  expect(read(1).replace(/\*\*old.*stair\*\*/, "")).toBe(
    FIRST.replace("climbed", "swept")
      .replace("cold", "warm")
      .replace("She lit", "He lit")
      .replace(/\*\*old.*stair\*\*/, ""),
  );
  expect(await status()).toMatchObject([{ stage: "edited" }, { title: "Retitled" }, { stage: "approved" }]);
  expect(changes(await bringBack((xml) => xml.replace("ferry", "raft")))[1]).toBe("conflict");
  expect(read(2)).toContain("barge");
});

test("an export tracks the changes since another, with open comments, and they come back as no change", async () => {
  const { app, bringBack, edit, export_id, read, listed, machine } = await exported();
  const file = word(
    [
      heading("Chapter 2"),
      paragraph(`${run("The second chapter is about ")}${commented(0, run("the ferry"))}${run(".")}`),
    ],
    { comments: comment(0, B, "Whose?") },
  );
  await app.call("import_manuscript", { path: machine.file("note.docx", file), update: true });
  await edit(2, { find: "second", replace: "next" });
  await edit(1, { find: "She lit it.", replace: "" });
  const sent = await app.call("export_manuscript", { format: "docx", include_drafts: true, changes_since: export_id });
  expect(sent).toMatchObject({ changed_chapters: 2, comments: 1 });
  expect(readPart(sent.path)).toMatch(
    /<w:del .*>second<.*<w:ins .*>next<.*commentRangeStart.*>the ferry<.*commentRangeEnd/,
  );
  expect(readPart(sent.path, "comments")).toContain("Whose?");
  const texts = [1, 2, 3].map(read);
  expect(await bringBack((xml) => xml, sent.path)).toMatchObject({ suggestions: 0 });
  expect([[1, 2, 3].map(read), (await listed()).length]).toEqual([texts, 1]);
  expect(await app.error("export_manuscript", { format: "docx", changes_since: "never" })).toContain(export_id);
});
