import { readFileSync } from "node:fs";
import { withMachine } from "../machine.mjs";
import { printTable } from "../measure.mjs";
import { embed } from "./embeddings.mjs";
import { Tally } from "./inside.mjs";

/** Lines of `{ note, question, reversal }`. Each note is saved as it is, and sought by the other two. */
export async function measureRewordings(file, withEmbeddings) {
  const cases = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const tally = new Tally();
  await withMachine(async (machine) => {
    const { connect, call } = machine;
    await connect();
    for (const item of cases) item.id = (await call("append_project_note", { kind: "decision", note: item.note })).id;
    const measure = async (name) => {
      for (const { id, question, reversal } of cases) {
        const isFound = async (query) =>
          Number((await call("search_memory", { query, limit: 3 })).hits.some((hit) => hit.id === id));
        tally.add(name, await isFound(question), await isFound(reversal));
      }
    };
    await measure("Words");
    if (!withEmbeddings) return;
    await embed(machine, cases[0].question);
    await measure("With embeddings");
  });
  printTable(["The right note among three", "Notes", "For the question", "For the reversal"], tally.rows());
}
