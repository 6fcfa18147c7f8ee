import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "./corpus.mjs";
import { withMachines } from "./machine.mjs";
import { Comparison, elapsedMs, formatCount } from "./measure.mjs";

export const usualSizes = [500_000];
const CHAPTERS = 100;
const FACTS = 1000;
const CALLS = { rounds: 10, callsPerTurn: 4 };

/** Imports a book of `size` words, and gives it characters, facts and a chapter that is still to be written. */
async function createBook({ root, size, corpus, connect, call }) {
  const { words } = corpus;
  const names = ["Bar", "Kol", "Mir", "Tev", "Dun", "Hes", "Pol", "Rag"].flatMap((start) =>
    ["aven", "icent", "ogast", "umbre", "ethil"].map((end) => start + end),
  );
  const pickName = (index) => names[(index * 7) % names.length];
  const chapters = Array.from({ length: CHAPTERS }, (_, chapter) =>
    Array.from(
      { length: size / CHAPTERS / 50 },
      (_, index) => `${pickName(chapter + (index % 4))} ${words(24, 24)}, ${words(25, 25)}.`,
    ),
  );
  const path = join(root, "novel.md");
  writeFileSync(
    path,
    chapters.map((paragraphs, index) => `# Chapter ${index + 1}\n\n${paragraphs.join("\n\n")}`).join("\n\n"),
  );
  await connect();
  const importMs = await elapsedMs(() => call("import_manuscript", { path }));
  for (const name of names) await call("add_character", { name, description: words(20, 40) });
  let last;
  for (let index = 0; index < FACTS; index++) {
    const chapter = Math.floor((index * CHAPTERS) / FACTS);
    // One in twenty has lost its quotation, one in twenty is replaced, and half name no subject.
    const quote = index % 20 === 0 ? words(8, 8) : chapters[chapter][index % 10].slice(20, 80);
    const fact = {
      chapter: chapter + 1,
      fact: words(6, 12),
      quote,
      about: index % 40 < 20 ? pickName(index) : undefined,
    };
    last = (await call("record_fact", { ...fact, replaces: index % 20 === 10 ? last : undefined })).id;
  }
  const { chapter } = await call("add_chapter", {
    title: "Next",
    synopsis: `${names.slice(0, 4).join(", ")} ${words(30, 30)}`,
  });
  return { importMs, chapter };
}

async function compare(sides) {
  const figures = new Comparison();
  for (const side of sides) {
    side.book = await createBook(side);
    figures.set("Import", side, `${formatCount(side.book.importMs)} ms`);
  }
  const time = (row, work) => figures.time(row, sides, CALLS, work);
  await time("Status", ({ call }) => call("get_pipeline_status", {}));
  await time("The writer's prompt", ({ call, book }) =>
    call("run_writer_agent", { chapter: book.chapter, max_tokens: 20_000 }),
  );
  await time("Search", ({ call, corpus }) => call("search_manuscript", { query: corpus.question() }));
  await time("Check continuity", ({ call }) => call("check_continuity", {}));
  for (const side of sides) figures.set("Resident afterwards", side, side.resident());
  figures.print("words");
}

export const run = ({ sizes, builds }) =>
  withMachines(
    sizes.flatMap((size) => builds.map((build) => ({ ...build, size, corpus: createCorpus(3) }))),
    compare,
  );
