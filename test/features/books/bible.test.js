import { readFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { parseStoryTime } from "../../../src/features/books/bible/story-time.ts";
import { typesetQuotes } from "../../../src/features/books/export/typography.ts";
import { meta, withBook } from "../../support/book.js";
import { readPart } from "../../support/documents.js";
import { tokens } from "../../support/world.js";

const TEXTS = [
  "Ines Marsh rowed to Skerry. The widow had one eye.",
  "Tobin hid the key. Ines slept.",
  "Ines found the key.",
];
const READING = meta({
  synopsis: "Ines rows.",
  pov: "Ines",
  characters: [
    { name: "Ines Marsh", aliases: ["the widow", "she", "Nessie"], description: "A rower." },
    { name: "Nobody Here" },
  ],
  places: ["Skerry"],
  facts: [
    { fact: "Ines has one eye.", quote: "had one eye", about: ["Ines"] },
    { fact: "Ines is tall.", quote: "very tall" },
  ],
});

async function withTexts(texts = TEXTS, options) {
  const book = await withBook({ chapters: 0, ...options });
  await book.fill(...texts);
  return { ...book, bible: (args) => book.app.call("get_bible", args) };
}

test("the host is led through the book, and only what is in the text is recorded", async () => {
  const { app, bible, edit } = await withTexts();
  await edit(2, { synopsis: "The author's own." });
  let next = await app.call("read_chapter", { chapter: "all" });
  expect(next).toMatchObject({ status: "estimate", chapters: 3 });
  const results = [];
  while (next.next_tool) {
    const { next_arguments } = await app.call(next.next_tool, next.next_arguments);
    next = await app.call("read_chapter", { ...next_arguments, text: READING });
    results.push(next);
  }
  expect(results).toMatchObject([
    {
      added: ["Ines Marsh", "Skerry"],
      names_left_out: ["Nobody Here"],
      facts_recorded: 1,
      facts_left_out: [{ fact: "Ines is tall." }],
    },
    { synopsis: "The author's own.", facts_recorded: 0 },
    { chapter: 3 },
  ]);
  expect(await bible()).toMatchObject({
    characters: [{ name: "Ines Marsh", aliases: ["the widow"] }],
    places: [{ name: "Skerry" }],
    facts: [{ fact: "Ines has one eye.", chapter: 1 }],
  });
  expect((await app.call("read_chapter", { chapter: 1 })).status).toBe("unchanged");
});

test("a model reads the book as a job that goes on where it stopped, and leaves the author's entries alone", async () => {
  const long = `${TEXTS[0]} ${"The tide came in and went out again. ".repeat(400)}`;
  const { app, provider, bible, edit, fact } = await withTexts([long, ...TEXTS.slice(1)], {
    models: { m: [READING, { status: 400, message: "No." }, READING] },
  });
  await app.call("add_character", { name: "Ines Marsh", description: "Mine." });
  for (let count = 0; count < 10; count++) await fact(1, `Ines ${count} ${"and the tide ".repeat(400)}`);
  await app.call("read_chapter", { chapter: "all" });
  expect(provider.requests).toEqual([]);
  const readAll = () => app.call("read_chapter", { chapter: "all", confirm: true });
  expect(await readAll()).toMatchObject({ status: "partial", read: 1, remaining: 2 });
  expect(tokens(provider.requests[0].text)).toBeLessThanOrEqual(tokens(long) + 6000);
  expect(await readAll()).toMatchObject({ status: "done", read: 2 });
  await edit(1, { find: "one eye", replace: "two eyes" });
  expect(await readAll()).toMatchObject({ read: 1 });
  const { characters, facts } = await bible({ about: "Ines", section: "characters" });
  expect([characters, facts]).toEqual([[{ name: "Ines Marsh", aliases: [], description: "Mine." }], []]);
  expect((await bible({ section: "facts" })).facts.filter(({ from_reading }) => from_reading)).toEqual([]);
});

test("mentions are found through aliases, and a family's surname is not one person's", async () => {
  const { app } = await withTexts([
    "Nobody came.",
    "Then Charlotte\nLucas came with Lady Lucas and Maria Lucas.",
    "The curate's wife left. “CHARLOTTE!”",
    "Lady Lucas, and Charlottenburg.",
  ]);
  await app.call("add_character", { name: "Charlotte Lucas", aliases: ["the curate's wife"] });
  expect(await app.call("find_mentions", { name: "charlotte" })).toMatchObject({
    total: 3,
    first: { chapter: 2, line: 1 },
    last: { chapter: 3, text: "“CHARLOTTE!”" },
    chapters: [
      { chapter: 2, count: 1 },
      { chapter: 3, count: 2 },
    ],
    not_counted: ["Lady Lucas", "Maria Lucas"],
  });
  expect(await app.call("find_mentions", { name: "Darcy" })).toMatchObject({ total: 0, last: null });
});

test("an exact search pages through every occurrence, in order", async () => {
  const { app } = await withTexts(["It’s *the* end.\nIt's the\nend.", "It's the ending. IT'S THE END (a+b)"]);
  const search = (more) => app.call("search_manuscript", { query: "it's the end", exact: true, ...more });
  const first = await search({ limit: 2 });
  expect(first).toMatchObject({
    total: 3,
    omitted: 1,
    hits: [
      { chapter: 1, line: 1 },
      { chapter: 1, line: 2 },
    ],
  });
  expect((await search({ cursor: first.next_cursor })).hits).toMatchObject([{ chapter: 2 }]);
  expect((await search({ query: "(a+b)" })).total).toBe(1);
});

test("who knows what is followed chapter by chapter, and told to the writer", async () => {
  const { app, fact, bible, edit, prompt } = await withTexts([...TEXTS, "Night."]);
  await app.call("add_character", { name: "Ines Marsh" });
  await fact(1, "Skerry is an island.");
  const id = await fact(2, "The key is in the well.", { known_by: ["Tobin"], about: ["the key"] });
  await app.call("record_fact", { chapter: 4, learns: id, known_by: "Ines Marsh" });
  const ask = async (as_of) => {
    const { knows, does_not_know } = await bible({ about: "Ines", as_of });
    return [knows.length, does_not_know.length];
  };
  expect([await ask(1), await ask(3), await ask(4)]).toEqual([
    [0, 0],
    [0, 1],
    [1, 0],
  ]);
  await edit(3, { pov: "Ines" });
  await app.call("request_revision", { chapter: 3, notes: "Again." });
  expect((await prompt(3)).match(/<unknown_to_point_of_view>\n(.*)\n</s)[1]).toMatch(
    /^Ines does not know yet: The key is in the well\.\n</,
  );
  expect(await app.error("record_fact", { chapter: 1, learns: id, known_by: "Ines" })).toContain("established later");
});

test.each([
  ["day 12, the ball", "day", 12, "the ball"],
  ["-3", "day", -3, undefined],
  ["Day 2 18:00", "day", 2.75, undefined],
  ["1970-01-03 (Skerry)", "date", 2, "Skerry"],
  ["3 January 1970: dusk", "date", 2, "dusk"],
  ["1969-12-31", "date", -1, undefined],
  ["day 3, 9pm", "day", 3.875, undefined],
  ["day 3 at 6:00 P.M., the ball", "day", 3.75, "the ball"],
  ["day 3, 12am", "day", 3, undefined],
  ["day 3, noon", "day", 3.5, undefined],
  ["day 3, 9 amber beads", "day", 3, "9 amber beads"],
  ["day 1,000", "day", 1000, undefined],
  ["1970-01-03T06:00:00Z", "date", 2.25, undefined],
  ["1970-01-03, 9 pm", "date", 2.875, undefined],
  ["3 January 1970, 18:00 (Skerry)", "date", 2.75, "Skerry"],
  ["1971, spring", "date", 365, "spring"],
])("the story time %j is read", (typed, scale, value, label) => {
  expect(parseStoryTime(typed)).toEqual({ scale, value, label });
});

test("the timeline is in the story's order, with its flashbacks", async () => {
  const { app, edit, fact, bible } = await withTexts();
  for (const [chapter, time] of [
    [1, "1811-10-15"],
    [2, "1799-05-01, long before"],
    [3, "2 March 1812"],
  ])
    await edit(chapter, { time });
  await fact(3, "The key was forged.", { time: "1650-01-01" });
  expect(
    (await bible({ section: "timeline" })).timeline.map(({ chapter, flashback, label }) => [chapter, flashback, label]),
  ).toEqual([
    [3, true, undefined],
    [2, true, "long before"],
    [1, undefined, undefined],
    [3, undefined, undefined],
  ]);
  for (const time of ["spring", "1811-02-30", "15 October", "3 weeks later", "9 pm", "9:30", "day 3, 25:00", "0 BC"])
    expect(await app.error("edit_chapter", { chapter: 1, time })).toContain("neither");
});

test("the timeline orders hours within a day, and years before and after Christ", async () => {
  const { fact, bible } = await withTexts();
  const days = ["day 3, 10am", "day 3, 14:00", "day 3, 9pm", "day 3, midnight", "day 50"];
  const times = [
    ...days,
    "1200 BCE",
    "44 BC",
    "15 March 44 BC",
    "April 44 B.C., after",
    "43 BC",
    "AD 79",
    "80 CE",
    "1811",
  ];
  for (const time of times.toReversed()) await fact(1, `At ${time}.`, { time });
  expect((await bible({ section: "timeline" })).timeline.map(({ time }) => time)).toEqual(times);
});

test("a sequel has the earlier book's world, sees its corrections, and changes nothing in it", async () => {
  const { app, fact, bible, prompt } = await withTexts();
  const first = { book: "my-novel" };
  await app.call("plan_book", { phase: "world", text: "The sea is rising." });
  await app.call("add_character", { name: "Ines Marsh", description: "A rower." });
  const hidden = await fact(2, "The key is hidden.");
  const found = await fact(3, "The key is found.", { replaces: hidden, known_by: ["Ines"] });
  const before = await bible(first);
  await app.call("create_book_project", { project_name: "sequel", book_title: "Sequel", follows: "My Novel" });
  await app.call("add_chapter", { title: "Return", synopsis: "Ines goes back to Skerry." });
  const told = await prompt(1);
  for (const part of ["sea is rising", "A rower.", "The key is found. (My Novel, Chapter 3)", "My Novel, Chapter 1"])
    expect(told).toContain(part);
  expect(told).not.toContain("key is hidden");
  expect((await app.call("search_manuscript", { query: "Skerry" })).hits).toMatchObject([
    { book: "my-novel", chapter: 1 },
  ]);

  await app.call("add_character", { name: "Ines Marsh", voice: "Hoarse." });
  await app.call("record_fact", { chapter: 1, learns: found, known_by: ["Tobin"] });
  await fact(1, "The key is lost again.", { replaces: found });
  expect(await bible(first)).toEqual(before);
  await app.call("add_character", { ...first, name: "Ines Marsh", description: "A pilot." });
  expect(await bible()).toMatchObject({
    characters: [{ description: "A pilot.", voice: "Hoarse.", book: "my-novel" }],
    facts: [{ fact: "The key is lost again." }],
  });
  expect(
    await app.error("create_book_project", { project_name: "my-novel", book_title: "My Novel", follows: "sequel" }),
  ).toContain("follow itself");
});

test("the pitch lasts, and the writer is told set-ups but no secret before its chapter", async () => {
  const { app, prompt } = await withBook({ chapters: 0 });
  const { next_arguments } = await app.call("plan_book", { notes: "A lighthouse that walks." });
  await app.call("plan_book", { ...next_arguments, text: "A premise." });
  await app.call("plan_book", {
    text: meta({ characters: [{ name: "Tobin", description: "A cook.", secret: "He is the heir." }] }),
  });
  expect((await app.call("plan_book", { phase: "outline" })).prompt).toMatch(
    /He is the heir.*A lighthouse that walks/s,
  );
  await app.call("plan_book", {
    phase: "outline",
    text: meta({
      chapters: [
        { title: "One", plant: ["A ring, too fine for a cook"] },
        { title: "Two", reveals: ["Tobin"] },
      ],
    }),
  });
  expect(await prompt(1)).toContain("- A ring, too fine for a cook");
  expect(await prompt(1)).not.toMatch(/the heir|lighthouse that/);
  await app.call("edit_chapter", { chapter: 2, plant: "A key, bent\nA dog" });
  expect(await prompt(2)).toMatch(/Comes out in this chapter: He is the heir.*- A key, bent\n- A dog/s);
});

test("the editor's facts may be secret, open or replace another, and the reviser hears what was liked", async () => {
  const { app, fact, write, review, approve, bible, prompt } = await withTexts(TEXTS.slice(0, 1));
  const id = await fact(1, "Ines is at Skerry.");
  await app.call("add_chapter", { title: "Next" });
  await write(2, "Ines left Skerry. She loaded a gun.");
  expect((await app.call("run_editor_review", { chapter: 2 })).prompt).toContain(`id ${id}`);
  const facts = [
    { fact: "Ines has left.", quote: "left Skerry", replaces: id },
    { fact: "A gun is loaded.", quote: "loaded a gun", status: "open", secret: true },
    { fact: "Invented.", quote: "" },
  ];
  await review(2, meta({ verdict: "approve", liked: ["The bare ending"], facts }));
  expect(await prompt(2)).toContain("<editor_liked>\n- The bare ending");
  expect(await approve(2)).toMatchObject({ facts_recorded: 2, facts_left_out: [{ fact: "Invented." }] });
  expect((await bible()).facts).toMatchObject([{ replaces: id }, { status: "open", secret: true }]);
});

const LONG = "Le phare était froid, et la mer montait encore sous la pluie.\n\n".repeat(900);

test.each([
  ["gemini-cli-mcp-client", {}],
  ["codex-mcp-client", {}],
  ["another", { parts: true }],
])("%s gets a long prompt in parts that join to the whole", async (name, more) => {
  const { app, machine } = await withTexts([LONG]);
  const whole = await app.call("run_editor_review", { chapter: 1 });
  const host = await machine.serve({ name });
  const parts = [await host.call("run_editor_review", { chapter: 1, ...more })];
  while (parts.at(-1).next_arguments.part)
    parts.push(await host.call("run_editor_review", parts.at(-1).next_arguments));
  expect([whole.part, parts.length > 1, parts.map(({ prompt }) => prompt).join("")]).toEqual([
    undefined,
    true,
    whole.prompt,
  ]);
  expect(Math.max(...parts.map((part) => Buffer.byteLength(JSON.stringify(part))))).toBeLessThan(40_000);
  expect(parts.at(-1).next_arguments).toEqual(whole.next_arguments);
});

test("with THROUGHLINE_CONTEXT_TOKENS, a prompt keeps within it and a chapter that cannot is refused", async () => {
  const { app, provider } = await withTexts([LONG, "Short."], {
    models: { m: "A report." },
    settings: { THROUGHLINE_CONTEXT_TOKENS: "3000" },
  });
  expect(await app.error("run_editor_review", { chapter: 1 })).toContain("THROUGHLINE_CONTEXT_TOKENS is 3000");
  await app.call("run_editor_review", { chapter: 2 });
  expect(provider.requests.map(({ text }) => tokens(text) > 2000 && tokens(text) <= 3000)).toEqual([true]);
});

test.each([
  [
    "en",
    `"It's 'odd'," he said—"*very*—" 'Tis the dogs' '90s.`,
    "“It’s ‘odd’,” he said—“*very*—” ’Tis the dogs’ ’90s.",
  ],
  ["en", `'Round the back,' he said. '10 minutes,' I said.`, "‘Round the back,’ he said. ‘10 minutes,’ I said."],
  ["en", `Come 'round in '45. 'Get 'em,' I said.`, "Come ’round in ’45. ‘Get ’em,’ I said."],
  ["en", `'Twas nothin', just rock 'n' roll.`, "’Twas nothin’, just rock ’n’ roll."],
  [
    "en",
    `He said:"Go." I said...'go'. She said,"No,"and left.`,
    "He said:“Go.” I said...‘go’. She said,“No,”and left.",
  ],
  ["en", `"'Go'", said Jr.'s son. "Wait..." "...no."`, "“‘Go’”, said Jr.’s son. “Wait...” “...no.”"],
  [
    "fr",
    `" Bonjour ! " Il dit : " oui ", et "non ".`,
    "«\u00a0Bonjour !\u00a0» Il dit : «\u00a0oui\u00a0», et «\u00a0non\u00a0».",
  ],
  ["fr", `" Un.\n\nDeux. " Il sort.`, "«\u00a0Un.\n\nDeux.\u00a0» Il sort."],
  ["de", `"Geht's 'gut'?"`, "„Geht’s ‚gut‘?“"],
  ["fr", `Il dit "l'eau".`, "Il dit «\u00a0l’eau\u00a0»."],
  ["ja", `彼は"雨だ"と言った。`, "彼は「雨だ」と言った。"],
])("quotation marks are set for %s", (language, text, expected) => {
  expect(typesetQuotes(text, language)).toBe(expected);
});

test.each(["docx", "epub", "md"])(
  "a part of the book goes out as %s with its remembered matter, and comes back as no change",
  async (format) => {
    const texts = [
      "The first is about the stair.",
      `"It's cold," said the keeper of the lamp.`,
      `The third is about the " storm ", he said:"Go."`,
      "The last.",
    ];
    const { app, machine, read, status } = await withTexts(texts, { author: "A. Writer", language: "fr" });
    const cover = machine.file("cover.png", Buffer.from("89504e470d0a1a0a", "hex"));
    const settings = {
      paper: "a4",
      contact: "A. Writer\n12 High St.",
      typographic_quotes: true,
      cover,
      front_matter: "# Preface\n\nI wrote this at sea, over many winters.",
      back_matter: "With thanks to the crew of the ferry.",
    };
    await app.call("export_manuscript", settings);
    const { path, chapters, left_out } = await app.call("export_manuscript", { format, chapters: "2-3" });
    const files = format === "md" ? {} : unzipSync(readFileSync(path));
    const content =
      format === "md"
        ? readFileSync(path, "utf8")
        : Object.values(files)
            .map((bytes) => strFromU8(bytes))
            .join("");
    expect([chapters, left_out, content.includes("stair")]).toEqual([2, [], false]);
    expect(content).toMatch(/over many winters.*«\u00a0It’s cold.*thanks to the crew/s);
    if (format === "docx") expect(readPart(path)).toMatch(/12 High St\..*About 25 words.*w:w="11906"/s);
    if (format === "epub") expect(files).toHaveProperty(["book/cover.png"]);

    const back = await app.call("import_manuscript", { path, update: true });
    expect(back.chapters.map(({ chapter, change }) => [chapter, change])).toEqual([
      [2, "unchanged"],
      [3, "unchanged"],
    ]);
    expect([(await status()).length, [1, 2, 3, 4].map(read)]).toEqual([4, texts]);
  },
);
