import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as docx from "docx";
import fc from "fast-check";
import { deflateSync, Zip } from "fflate";
import { expect, test } from "vitest";
import { readPlainText } from "../../../src/features/books/importers/formats/text.ts";
import { splitIntoChapters } from "../../../src/features/books/importers/split.ts";
import { desk, everything, importer, meta, withBook } from "../../support/book.js";

const P = "It rained all day, and nobody came to the door.";
const split = (text) => splitIntoChapters(readPlainText(text).blocks);
const outline = (...blocks) =>
  split(blocks.join("\n\n"))
    .chapters.map(({ title, numbered }) => `${numbered ? "" : "*"}${title ?? "-"}`)
    .join("|");

test.each([
  [["CHAPTER ONE", P, "chapter twenty-two: The Gate", P, "Chapter XXIII.", "THE ROAD", P], "-|The Gate|THE ROAD"],
  [
    ["Prologue", P, "Part One", "Chapter 1", P, "Part Two: Later", "Chapter 1", P, "Epilogue", P],
    "*Prologue|-|-|*Epilogue",
  ],
  [["Contents", "Chapter 1. Ebb", "Chapter 2. Flood", P, "Chapter 1. Ebb", P, "Chapter 2. Flood", P], "Ebb|Flood"],
  [["Contents", "Chapter 1", P, "Chapter 2", P, "Chapter 1", P, "Chapter 2", P], "-|-"],
  [["Chapter 1\nChapter 2\nChapter 3", "Chapter 1", P, "Chapter 2", P, "Chapter 3", P], "-|-|-"],
  [
    ["Book I", "Chapter 1", "Ebb", P, "Chapter 2", P, "Book II", "Chapter 1", "Flood", P, "Chapter 2", P],
    "Ebb|-|Flood|-",
  ],
  [
    [
      "Chapter 1",
      "Chapter 3 was the worst, she thought.",
      "1",
      P,
      "2",
      P,
      "Part one of the plan",
      "Chapter 2",
      "Chapter closed.",
      P,
    ],
    "-|-",
  ],
  [["I", P, "I went home", "II", "Home", P, "1984", "III. Away", P, "III", P], "-|-|-"],
  [["1. Ebb", P, "2. Flood", P], "Ebb|Flood"],
  [["One", P, "Two", P], "-|-"],
  [["# The Book", "by Someone", "## Ebb", P, "### Noon", P, "## Flood", P, "## Acknowledgements", P], "Ebb|Flood"],
  [["# Spring", "## Ebb", P, "## Flood", P, "# Autumn", "## Frost", P], "Ebb|Flood|Frost"],
  [["Ebb\n===", P, "Flood\n===", P], "Ebb|Flood"],
  [["楔子", "天下大亂。", "第十二回　石猴出世", "第一回合他輸了。", "第一○○回", "話說如此。"], "*楔子|石猴出世|-"],
  [["Chapitre premier", P, "Zweites Kapitel", P, "Глава 3", P], "-|-|-"],
  [[`Chapter 1\n${P}\n${P}\nChapter 2\n${P}`], "-|-"],
  [
    [
      "Chapter 1",
      P,
      "BOOK I. (_Folio_), CHAPTER I. This whale is known.",
      P,
      "Part one: get the keys.",
      P,
      "Chapter Eleven. That was what the bank called it.",
      "Chapter 2",
      P,
    ],
    "-|-",
  ],
  [["Chapter 1", "Call me by no name.", P, "Chapter 2", "Poor Tom.", P, "Chapter 3", "Dear Margaret", P], "-|-|-"],
  [["## Chapter 1", "Silence", P, "Chapter 9", "Part Two", P, "## Chapter 2", P], "-|-"],
  [
    [
      "chapter one the storm",
      P,
      "Chapter 2 In which we meet the captain.",
      P,
      "Chapter 3, The Fall",
      P,
      "Chapter 4a",
      P,
      "Volume 2, Chapter 1",
      P,
    ],
    "the storm|In which we meet the captain.|The Fall|-|-",
  ],
  [["Contents", "Chapter 1", "Chapter 2", "Chapter 3", "Chapter 1", P], "-"],
  [
    [
      "Contents",
      "Book the First",
      "Chapter I",
      "Book the Second",
      "Chapter I",
      "Book the First",
      "Chapter I",
      P,
      "Book the Second",
      "Chapter I",
      P,
    ],
    "-|-",
  ],
  [["I. A SCANDAL", "I.", P, "II.", P, "II. THE LEAGUE", P], "A SCANDAL|THE LEAGUE"],
  [[P, "Chapter 2", P], "-|-"],
  [["12", P, "13", P, "20", P, "21", P], "-|-|-|-"],
  [["THE DOOR", P.repeat(9), "THE SEARCH", P.repeat(9), "AT EASE", P.repeat(9)], "THE DOOR|THE SEARCH|AT EASE"],
  [
    ["Ch 1 - Ebb", P, "#Chapter 2", "#1 fan", P, "~~~ Chapter 3: Frost ~~~", P, "❦ Capi\u0301tulo 4 ❦", P],
    "Ebb|-|Frost|-",
  ],
  [["Who Goes There?\n===", P, "Run.\n====", `${P}\n---`, P], "Who Goes There?|Run."],
  [["Who Goes There?\n---", P, "It ends here.\n-------------", P], "Who Goes There?|It ends here."],
  [[P, "1. Buy milk\n2. Buy eggs", P], "-"],
])("headings as people write them: %j", (blocks, expected) => expect(outline(...blocks)).toBe(expected));

test("no word is lost, wherever the headings fall", () => {
  const headings = [
    "Chapter 1",
    "Chapter 2",
    "II",
    "1",
    "Prologue",
    "Contents",
    "Part One",
    "Notes",
    "* * *",
    "# Chapter 3",
    "*** END OF THE PROJECT GUTENBERG EBOOK ***",
  ];
  const shapes = [
    (word) => `${word} went home.`,
    (word) => word,
    (word) => `## ${word}`,
    (word) => `Chapter 4: ${word}`,
    ...headings.map((heading) => () => heading),
  ];
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom(...shapes), fc.constantFrom("\n", "\n\n")), { maxLength: 25, size: "max" }),
      (lines) => {
        const text = lines.map(([shape, gap], index) => shape(`Word${index}x`) + gap).join("");
        const kept = new Set(JSON.stringify(split(text)).match(/Word\d+x/g));
        expect((text.match(/Word\d+x/g) ?? []).filter((word) => !kept.has(word))).toEqual([]);
      },
    ),
    { numRuns: 500 },
  );
});

test("a text comes in approved, unwrapped and with its italics, and never over a book", async () => {
  const { app, machine, run } = await importer();
  const wrapped =
    "The ferry left at dawn, and _nobody_ on the quay thought to ask Odile\nwhether she meant to come back, though Odile had packed for it and\ntold Odile's sister so.";
  const text = `\ufeffFor my cat\n\nChapter 1\n\n${wrapped}\n\n#\n\nLater.\n`.replaceAll("\n", "\r\n");
  const dry = await run("ferry.txt", text, { dry_run: true });
  expect([dry.chapters.length, existsSync(dry.path)]).toEqual([1, false]);
  const book = await run("ferry.txt", Buffer.from(text, "utf16le"));
  expect(book.read(1)).toBe(`${wrapped.replaceAll("\n", " ")}\n\n* * *\n\nLater.\n`);
  expect(readFileSync(join(book.path, book.skipped[0].file), "utf8")).toBe("For my cat\n");
  expect(book.suggested_characters).toEqual([{ name: "Odile", mentions: 3 }]);
  expect(
    await book.review(1, meta({ verdict: "revise", facts: [{ fact: "She left.", quote: "ferry left" }] })),
  ).toMatchObject({ stage: "approved", facts_recorded: 1 });
  expect((await app.call("plan_book", { phase: "outline" })).prompt).toContain("The ferry left");
  expect(
    (await app.call("plan_book", { phase: "outline", text: meta({ chapters: [{ title: "More" }] }) })).chapters,
  ).toBe(1);
  expect(await app.error("import_manuscript", { path: "ferry.txt" })).toContain("update=true");

  const path = machine.file("old.txt", Buffer.from("Déjà vu.", "latin1"));
  expect(await app.error("import_manuscript", { path })).toContain("encoding");
  const old = await run(path, undefined, { encoding: "latin1" });
  expect([old.read(1), old.note]).toEqual(["Déjà vu.\n", expect.stringContaining("No chapter headings")]);
});

test("a folder is read in the order of its numbers", async () => {
  const { machine, run } = await importer();
  for (const name of [
    "Chapter 10.txt",
    "Chapter 2 - Gate.md",
    "Epilogue.txt",
    "Prologue.TXT",
    "Notes.md",
    "cover.png",
    "~$lock.docx",
  ])
    machine.file(`draft/${name}`, `In ${name}.`);
  const { chapters, skipped, read } = await run("draft");
  expect(chapters.map(({ title }) => title)).toEqual(["Prologue", "Gate", "Chapter 2", "Epilogue"]);
  expect([read(2), skipped.map(({ title }) => title)]).toEqual(["In Chapter 10.txt.\n", ["Notes", "cover.png"]]);
});

test("Word's page breaks, tracked changes, footnotes and comments are understood", async () => {
  const {
    Paragraph,
    TextRun,
    InsertedTextRun,
    DeletedTextRun,
    FootnoteReferenceRun,
    CommentRangeStart,
    CommentRangeEnd,
    PageBreak,
  } = docx;
  const change = { id: 1, author: "Editor", date: "2026-01-01T00:00:00Z" };
  const children = [
    new Paragraph({ text: "The Book", alignment: "center" }),
    new Paragraph({ text: "Ebb", alignment: "center", pageBreakBefore: true }),
    new Paragraph({
      children: [
        new CommentRangeStart(0),
        new TextRun("She "),
        new CommentRangeEnd(0),
        new DeletedTextRun({ text: "ran", ...change }),
        new InsertedTextRun({ text: "walked", ...change }),
        new TextRun({ text: " far", italics: true }),
        new FootnoteReferenceRun(1),
        new TextRun(", 2*3 miles."),
        new PageBreak(),
      ],
    }),
    new Paragraph({ children: [new TextRun({ text: "Flood", bold: true })] }),
    new Paragraph(P),
  ];
  const comments = { children: [{ ...change, id: 0, date: new Date(0), children: [new Paragraph("Who?")] }] };
  const document = new docx.Document({
    sections: [{ children }],
    comments,
    footnotes: { 1: { children: [new Paragraph("To the pier.")] } },
  });
  const { chapters, read, path, title } = await (await importer()).run("a.docx", await docx.Packer.toBuffer(document));
  expect([title, ...chapters.map((chapter) => chapter.title), read(1)]).toEqual([
    "The Book",
    "Ebb",
    "Flood",
    "She walked *far*, 2\\*3 miles.\n",
  ]);
  expect(everything(join(path, "imported"))).toMatch(/Editor, on "She ": Who\?.*\[1\] +To the pier/s);
});

test("an archive that would unpack past the limit is refused", async () => {
  const { app, machine } = await importer();
  // One megabyte, packed once and added 201 times.
  const megabyte = new Uint8Array(2 ** 20);
  const [packed, crc] = [deflateSync(megabyte), crc32(megabyte)];
  const chunks = [];
  const zip = new Zip((_error, chunk) => chunks.push(chunk));
  for (let part = 0; part < 201; part++) {
    const file = { filename: `word/part${part}.xml`, size: megabyte.length, crc, compression: 8 };
    zip.add(file);
    file.ondata(null, packed, true);
  }
  zip.end();
  const bytes = Buffer.concat(chunks);
  expect(await app.error("import_manuscript", { path: machine.file("big.docx", bytes) })).toContain("200 MB");
});

test("a later file updates chapters by their text, and keeps both sides of a conflict", async () => {
  const { app, run } = await importer();
  const [ebb, flood, frost] = [
    "The tide went out and left the boats lying on the mud.",
    "The water came back over the road before dark.",
    "By morning every rope was stiff with ice.",
  ];
  const file = (...texts) => texts.map((text, index) => `Chapter ${index + 1}\n\n${text}`).join("\n\n");
  const book = await run("a.txt", file(ebb, flood, frost));
  await book.fact(2, "The road floods.");
  book.byHand(3, `${frost} Mine.`);
  const { chapters, conflicts } = await run(
    "a.txt",
    file("A new opening.", ebb, `${flood} Again.`, `${frost} Theirs.`),
    { update: true },
  );
  expect(chapters.map(({ change }) => change)).toEqual(["added", "unchanged", "updated", "conflict"]);
  expect([book.read(4), (await book.get(4, conflicts[0].version && { version: conflicts[0].version })).text]).toEqual([
    `${frost} Mine.`,
    `${frost} Theirs.\n`,
  ]);
  expect((await app.call("get_bible")).facts).toMatchObject([{ chapter: 3 }]);
  expect((await book.get(3)).versions).toHaveLength(2);
});

test.each(["md", "epub", "docx"])("our own %s export comes back with the same chapters and words", async (format) => {
  const { app, fill, write, approve, status } = await withBook({
    chapters: 0,
    book_title: "Salt & <Iron>",
    author: "A. Writer",
    language: "English",
  });
  const prose = "She typed <b>a & b</b> &amp; *meant* it.\n\n* * *\n\nThe end of it.\n";
  await app.call("add_chapter", { title: "Before the Storm", numbered: false });
  await write("before the storm", "Calm.");
  await approve("Before the Storm", { force: true });
  await fill(prose, "Two.");
  const before = (await status()).map(({ chapter, title, words }) => ({ chapter, title, words }));
  const again = await app.call("import_manuscript", { path: (await app.call("export_manuscript", { format })).path });
  expect([again.title, again.chapters, desk(app, again.path).read(1)]).toEqual(["Salt & <Iron>", before, prose]);
});

test("an update leaves what was retitled, moved and removed here, and refuses another book", async () => {
  const { app, machine, run } = await importer();
  const file = ["Ebb\n\nThe tide went out.", "Flood\n\nThe water came back.", "Frost\n\nEvery rope was stiff."]
    .map((text) => `# ${text}`)
    .join("\n\n");
  const book = await run("a.md", file);
  await book.edit(1, { remove: true });
  await book.edit(2, { position: 1, title: "Ice" });
  await run("a.md", file, { update: true });
  expect((await book.status()).map(({ title }) => title)).toEqual(["Ice", "Flood"]);
  expect(
    await app.error("import_manuscript", { path: machine.file("b.txt", `Chapter 4\n\n${P}`), update: true }),
  ).toContain("No chapter of that file");
});
