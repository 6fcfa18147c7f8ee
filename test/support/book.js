import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withModels } from "./chat.js";
import { world } from "./world.js";

export const meta = (fields) =>
  `A report.\n\n---STORYWRIGHT_META_START---\n${JSON.stringify(fields)}\n---STORYWRIGHT_META_END---\n`;
export const APPROVE = meta({ verdict: "approve", findings: [] });
export const revise = (quote, problem = "It drags.") => meta({ verdict: "revise", findings: [{ quote, problem }] });

/** The text of every file in a folder, joined. */
export const everything = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((item) => item.isFile())
    .map((item) => readFileSync(join(item.parentPath, item.name), "utf8"))
    .join("\n");

export function desk(app, path) {
  const draftPath = (chapter) => join(path, "manuscript", `chapter-${String(chapter).padStart(2, "0")}-draft.md`);
  const on = (tool) => (chapter, more) => app.call(tool, { chapter, ...more });
  const write = (chapter, text) => app.call("run_writer_agent", { chapter, text });
  const status = async () => (await app.call("get_pipeline_status")).chapters;
  return {
    path,
    draftPath,
    write,
    status,
    read: (chapter) => readFileSync(draftPath(chapter), "utf8"),
    byHand: (chapter, text) => writeFileSync(draftPath(chapter), text),
    review: (chapter, text = APPROVE) => app.call("run_editor_review", { chapter, text }),
    approve: on("approve_chapter"),
    edit: on("edit_chapter"),
    get: on("get_chapter"),
    row: async (chapter) => (await status()).find((row) => row.chapter === chapter),
    prompt: async (chapter, more) => (await app.call("run_writer_agent", { chapter, ...more })).prompt,
    fact: async (chapter, fact, more) => (await app.call("record_fact", { chapter, fact, ...more })).id,
    suggest: (chapter, quote, text) => app.call("revise_passage", { chapter, quote, text }),
    listed: async (more) => (await app.call("list_suggestions", more)).suggestions,
    resolve: (id, action, more) => app.call("resolve_suggestion", { id, action, ...more }),
    /** Adds an approved chapter for each text. */
    async fill(...texts) {
      for (const text of texts) {
        const { chapter } = await app.call("add_chapter", { title: `Title of ${text.slice(0, 3)}` });
        await write(chapter, text);
        await app.call("approve_chapter", { chapter, force: true });
      }
    },
  };
}

/** A new book with some planned chapters, on a server with the scripted models or none. */
export async function withBook({ chapters = 1, models, settings, ...book } = {}) {
  const machine = models ? undefined : world(settings);
  const served = models ? await withModels(models, settings) : { machine, app: await machine.serve() };
  const { path } = await served.app.call("create_book_project", {
    project_name: "my-novel",
    book_title: "My Novel",
    ...book,
  });
  for (let count = 1; count <= chapters; count++)
    await served.app.call("add_chapter", { title: `Part of the way ${count}` });
  return { ...served, ...desk(served.app, path) };
}

/** `run` imports a file with that content, or else a path, and gives the result with a desk for the book. */
export async function importer(settings) {
  const machine = world(settings);
  const app = await machine.serve();
  const run = async (name, content, more) => {
    const result = await app.call("import_manuscript", { path: content ? machine.file(name, content) : name, ...more });
    return { ...desk(app, result.path), ...result };
  };
  return { machine, app, run };
}
