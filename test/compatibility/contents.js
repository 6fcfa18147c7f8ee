// Reads back all that a machine holds, in a form that two builds can be compared by.
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";

const WHOLE = { max_tokens: 20_000 };

async function readPages({ call }, tool, input) {
  const pages = [await call(tool, input)];
  while (pages.at(-1).next_cursor) pages.push(await call(tool, { ...input, cursor: pages.at(-1).next_cursor }));
  return pages;
}

const sortBy = (field, items) => items.toSorted((a, b) => a[field].localeCompare(b[field]));

/** A better ranking may order the hits otherwise, so only which entries are found is compared. */
async function search({ call }, query) {
  const find = () => call("search_memory", { query, scope: "all", include_history: true, limit: 100, ...WHOLE });
  await vi.waitUntil(async () => !(await find()).indexing, { timeout: 60_000 });
  return sortBy("id", (await find()).hits).map(({ id, replaced }) => ({ id, replaced }));
}

export async function readStore(machine) {
  const app = await machine.serve();
  const { call } = app;
  const found = { ledger: await search(app, "ledger"), beans: await search(app, "beans") };
  const projects = sortBy("project_id", (await call("list_project_contexts")).projects);
  for (const project of projects) {
    const { project_id } = project;
    project.notes = await readPages(app, "list_project_notes", { project_id, status: "all", ...WHOLE });
    // The release's lists wrongly left out a note that is replaced only on another branch. Its context has it.
    for (const page of project.notes) page.notes = page.notes.filter(({ replaced_on }) => !replaced_on);
    project.context = await call("get_project_context", { project_id, ...WHOLE });
  }
  const threads = sortBy("thread_id", (await call("list_threads")).threads);
  for (const thread of threads) {
    const { thread_id } = thread;
    thread.pages = await readPages(app, "get_thread", { thread_id, full: true, ...WHOLE });
    thread.artifacts = [];
    for (const { filename } of (await call("list_artifacts", { thread_id })).artifacts)
      thread.artifacts.push(await call("get_artifact", { thread_id, filename }));
  }
  await app.client.close();
  return { found, projects, threads };
}

export async function readBooks(machine) {
  const { call, client } = await machine.serve();
  const { books } = await call("list_books");
  for (const listed of books) {
    const { book } = listed;
    listed.status = await call("get_pipeline_status", { book });
    listed.bible = await call("get_bible", { book });
    listed.continuity = await call("check_continuity", { book });
    listed.texts = [];
    for (const { chapter } of listed.status.chapters) listed.texts.push(await call("get_chapter", { book, chapter }));
    listed.exported = readFileSync((await call("export_manuscript", { book })).path, "utf8");
  }
  await client.close();
  return books;
}

/** A new export's folder, and the text of each stream in it by file name. */
export async function exportStore(machine) {
  const folder = mkdtempSync(join(machine.root, "export-"));
  await machine.run("export", folder);
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  return { folder, streams: Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")])) };
}
