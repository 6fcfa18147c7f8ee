import { vi } from "vitest";
import { APPROVE, meta, revise } from "../../support/book.js";
import { gate } from "../../support/chat.js";
import { serveWithModel } from "./model.js";

const OPENING = "The keeper Marguerite counted ninety-one steps.\n\nThe lamp was lit. [check the oil]\n";
const FACTS = [{ fact: "The tower has 91 steps.", quote: "ninety-one steps", about: ["Marguerite"] }];
const outline = (...titles) =>
  meta({ chapters: titles.map((title) => ({ title, synopsis: "It rises.", pov: "Marguerite", target_words: 500 })) });

async function plan({ call }) {
  await call("create_book_project", {
    project_name: "tide",
    book_title: "The Tide Table",
    author: "Anonymous",
    language: "en",
    third_agents: ["line"],
  });
  await call("get_pipeline_status");
  await call("plan_book");
  await call("plan_book", { text: "A tower grows." });
  await call("plan_book", { text: "Nobody at all." });
  await call("plan_book", { phase: "characters", text: meta({ characters: [{ name: "Marguerite" }] }) });
  await call("plan_book", { skip: true });
  await call("add_chapter", { title: "Undertow" });
  await call("plan_book", { text: outline("Low Water", "Slack Water", "The Flood") });
  await call("plan_book", { phase: "outline", text: outline("Low Water", "The Flood") });
  await call("plan_book", { phase: "world", text: "An island." });
  await call("plan_book", { phase: "style", text: "Plain." });
  await call("add_character", { name: "Osric", description: "A ferryman.", aliases: ["the ferryman"], voice: "Slow." });
  await call("add_chapter", { title: "Epilogue", numbered: false, target_words: 100 });
}

async function writeAsHost({ call }) {
  const chapter = 1;
  await call("start_chapter", { chapter });
  await call("run_writer_agent", { chapter });
  await call("run_writer_agent", { chapter, text: "A first try." });
  await call("diff_chapter", { chapter });
  await call("run_editor_review", { chapter });
  await call("run_editor_review", { chapter, text: "No verdict." });
  await call("run_editor_review", { chapter, text: revise("words that are not there") });
  await call("get_pipeline_status");
  await call("run_writer_agent", { chapter, text: OPENING });
  const findings = [{ quote: "The lamp was lit", problem: "It is passive.", fix: "Say who lit it." }];
  await call("run_editor_review", { chapter, text: meta({ verdict: "approve", findings, facts: FACTS }) });
  await call("run_third_agent", { chapter, agent: "line" });
  await call("run_third_agent", { chapter, agent: "line", text: APPROVE });
  await call("approve_chapter", { chapter });
  await call("approve_chapter", { chapter });
}

async function writeWithModel(machine) {
  const { call, say, isHeard, client } = await serveWithModel(machine);
  const chapter = 2;
  say("Spare, with short sentences.");
  await call("plan_book", { phase: "style" });
  say("Margeurite climbed. Marguerite found one more step.\n\nOsric brought oil.\n\nThe water rose.\n");
  await call("run_writer_agent", { chapter });
  say(revise("The water rose"), APPROVE);
  await call("run_editor_review", { chapter });
  await call("run_third_agent", { chapter, agent: "line" });
  await call("request_revision", { chapter, notes: "Slow it down." });

  const slow = gate("A text that comes too late.");
  say(slow.reply());
  const overtaken = call("run_writer_agent", { chapter });
  await vi.waitUntil(isHeard, { timeout: 60_000 });
  await call("edit_chapter", { chapter, find: "one more", replace: "another" });
  slow.open();
  await overtaken;

  say(...Array.from({ length: 4 }, (_, part) => ({ text: `Part ${part} of the end, and`, end: "length" })));
  await call("run_writer_agent", { chapter: "Epilogue" });
  await call("get_chapter", { chapter: "Epilogue" });
  await client.close();
}

async function edit({ call }) {
  const { id } = await call("record_fact", { chapter: 1, fact: "A key is lost.", quote: "a key", status: "open" });
  await call("record_fact", { chapter: 1, fact: "The oil is low.", secret: true, status: "open" });
  await call("record_fact", { chapter: 2, fact: "The key is found.", replaces: id, status: "paid" });
  await call("edit_chapter", { chapter: 1, find: "ninety-one", replace: "ninety" });
  await call("check_continuity");
  await call("approve_chapter", { chapter: "all", minor_edit: true });
  await call("approve_chapter", { chapter: 2, force: true });
  await call("edit_chapter", { chapter: 2, split_at: "Osric brought", title: "Oil", locked: true });
  await call("edit_chapter", { chapter: "all", find: "water", replace: "sea" });
  await call("add_chapter", { title: "A Mistake", position: 4 });
  await call("edit_chapter", { chapter: 4, remove: true });
}

async function importAndAdopt(machine, { call }) {
  const manuscript = (second) =>
    `A preface.\n\n# Chapter 1: Out\n\n${"They rowed to Ushant all day. ".repeat(20)}\n\n# Chapter 2: Back\n\n${second}\n`;
  const path = machine.file("voyage.md", manuscript("They came home at dusk with empty nets."));
  await call("import_manuscript", { path });
  await call("import_manuscript", { path, dry_run: true });
  await call("edit_chapter", { chapter: 2, find: "dusk", replace: "noon" });
  await call("add_chapter", { title: "Again" });
  machine.file("voyage.md", manuscript("They came home at dawn with empty nets."));
  await call("import_manuscript", { path, update: true });
  await call("get_chapter", { chapter: 2 });

  machine.file("older/manuscript/chapter-01-draft.md", "It began in a drawer.\n");
  machine.file("older/ideas.txt", "More drawers.\n");
  await call("load_book_project", { path: `${machine.root}/older` });
}

export async function useBooks(machine) {
  const app = await machine.serve();
  const { call } = app;
  await importAndAdopt(machine, app);
  await plan(app);
  await writeAsHost(app);
  await writeWithModel(machine);
  await edit(app);

  const { path } = await call("load_last_book_project");
  machine.file(`${path.slice(machine.root.length)}/manuscript/chapter-09-draft.md`, "A stray page.\n");
  await call("list_books");
  await call("get_pipeline_status");
  await call("get_bible");
  await call("get_chapter", { chapter: 1 });
  await call("get_chapter", { chapter: 2 });
  await call("diff_chapter", { chapter: 1 });
  await call("search_manuscript", { query: "keeper" });
  await call("scan_markers");
  await call("export_manuscript");
  await app.client.close();
}
