import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { withMachine } from "../machine.mjs";
import { printTable } from "../measure.mjs";
import { embed } from "./embeddings.mjs";
import { plainBm25, Tally } from "./inside.mjs";

const readCsv = (...path) => parse(readFileSync(join(...path)), { columns: true, bom: true });

/** FairytaleQA: all tales as one book with a chapter for each section, and as one project with a note for each. */
export async function measureTales(folder, withEmbeddings) {
  const [sections, questions] = [[], []];
  for (const file of readdirSync(join(folder, "stories")).sort()) {
    for (const { question, cor_section } of readCsv(folder, "questions", file.replace("-story", "-questions")))
      questions.push({
        query: question,
        right: cor_section.match(/\d+/g).map((number) => sections.length + Number(number)),
      });
    sections.push(...readCsv(folder, "stories", file).map(({ text }) => text));
  }
  const tally = new Tally();
  const bm25 = plainBm25(sections);
  await withMachine(async (machine) => {
    const { root, connect, call } = machine;
    const path = join(root, "tales.md");
    writeFileSync(path, sections.map((text, index) => `# Chapter ${index + 1}\n\n${text}\n\n`).join(""));
    await connect();
    await call("import_manuscript", { path });
    const ids = [];
    for (const note of sections) ids.push((await call("append_project_note", { kind: "memo", note })).id);
    const measure = async (suffix) => {
      for (const { query, right } of questions) {
        const add = (name, ranked) =>
          tally.add(
            name + suffix,
            ...[1, 5].map((top) => Number([...new Set(ranked)].slice(0, top).some((at) => right.includes(at)))),
          );
        if (!suffix) add("BM25", bm25(query));
        add(
          "`search_manuscript`",
          (await call("search_manuscript", { query })).hits.map(({ chapter }) => Number(chapter)),
        );
        add(
          "`search_memory`, as notes",
          (await call("search_memory", { query })).hits.map(({ id }) => ids.indexOf(id) + 1),
        );
      }
    };
    await measure("");
    if (!withEmbeddings) return;
    await embed(machine, questions[0].query, { limit: 100, max_tokens: 20_000 });
    await measure(", with embeddings");
  });
  printTable(["", "Questions", "First", "In the top five"], tally.rows());
}
