import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "./corpus.mjs";
import { elapsedMs, latency, withMachine } from "./harness.mjs";

const CHAPTERS = 100;
const FACTS = 1000;
const SAMPLES = 40;

export const unit = "words";
export const sizes = [500_000];

export const measure = (size) =>
  withMachine(async ({ root, connect, call, resident }) => {
    const { words, question } = createCorpus(3);
    const names = ["Bar", "Kol", "Mir", "Tev", "Dun", "Hes", "Pol", "Rag"].flatMap((start) =>
      ["aven", "icent", "ogast", "umbre", "ethil"].map((end) => start + end),
    );
    const nameAt = (index) => names[(index * 7) % names.length];
    const chapters = Array.from({ length: CHAPTERS }, (_, chapter) =>
      Array.from(
        { length: size / CHAPTERS / 50 },
        (_, index) => `${nameAt(chapter + (index % 4))} ${words(24, 24)}, ${words(25, 25)}.`,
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
        about: index % 40 < 20 ? nameAt(index) : undefined,
      };
      last = (await call("record_fact", { ...fact, replaces: index % 20 === 10 ? last : undefined })).id;
    }
    const { chapter } = await call("add_chapter", {
      title: "Next",
      synopsis: `${names.slice(0, 4).join(", ")} ${words(30, 30)}`,
    });
    return {
      Import: `${Math.round(importMs)} ms`,
      Status: await latency(() => call("get_pipeline_status", {}), SAMPLES),
      "The writer's prompt": await latency(() => call("run_writer_agent", { chapter, max_tokens: 20_000 }), SAMPLES),
      Search: await latency(() => call("search_manuscript", { query: question() }), SAMPLES),
      "Check continuity": await latency(() => call("check_continuity", {}), SAMPLES),
      "Resident afterwards": resident(),
    };
  });
