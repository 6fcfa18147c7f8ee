import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { withMachine } from "../machine.mjs";
import { printTable } from "../measure.mjs";
import { readPrompts, readRows } from "./commits.mjs";

async function countWhere(items, holds) {
  let count = 0;
  for (const item of items) count += Number(await holds(item));
  return `${count} of ${items.length}`;
}

/** Lines of `{ note, keywords, question, reversal, reversal_keywords }`, saved and sought as an agent would. */
export async function measureKeywords(file) {
  const cases = readRows(file);
  const transcripts = join(dirname(file), "..", "transcripts");
  const prompts = existsSync(transcripts) ? readPrompts(transcripts) : [];
  await withMachine(async ({ connect, call, run }) => {
    await connect();
    const save = (note, keywords, more) => call("append_project_note", { kind: "decision", note, keywords, ...more });
    const isFound = async (query, id) =>
      (await call("search_memory", { query, limit: 3 })).hits.some((hit) => hit.id === id);
    const recall = async (prompt) =>
      (await run("why", "--", prompt)).match(/<throughline-recall>.*<\/throughline-recall>/s)?.[0] ?? "";
    /** The reversal is withdrawn at once, so that each meets the same decisions. */
    const isRaised = async ({ id, reversal, reversal_keywords }, more) => {
      const { similar = [] } = await save(reversal, reversal_keywords, more);
      await save(reversal, undefined, { ...more, status: "dropped" });
      return similar.some((note) => note.id === id);
    };
    const measures = {
      "False alarms while the decisions are saved": [
        cases,
        async (item) => Object.assign(item, await save(item.note, item.keywords)).similar !== undefined,
      ],
      "The question finds the note among three": [cases, ({ question, id }) => isFound(question, id)],
      "The reversal and its keywords do": [
        cases,
        (item) => isFound([item.reversal, ...item.reversal_keywords].join(" "), item.id),
      ],
      "`hook prompt` gives the note for the question": [
        cases,
        async ({ question, id }) => (await recall(question)).includes(id),
      ],
      "`hook prompt` gives nothing for other projects' prompts": [
        prompts,
        async (prompt) => (await recall(prompt)) === "",
      ],
      "`similar` names the note when it is reversed": [cases, isRaised],
      "The same, where it is the project's only decision": [
        cases,
        async (item) => {
          const { project_id } = await call("create_project_context", { project_id: `only ${item.id}` });
          return isRaised({ ...item, ...(await save(item.note, item.keywords, { project_id })) }, { project_id });
        },
      ],
    };
    const rows = [];
    for (const [name, [items, holds]] of Object.entries(measures)) rows.push([name, await countWhere(items, holds)]);
    printTable(["With keywords", ""], rows);
  });
}
