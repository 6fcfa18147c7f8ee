import { meta, withBook } from "../support/book.js";
import { capture } from "../support/hooks.js";
import { startServer } from "../support/server.js";
import { claudeCodeTranscript } from "../support/transcripts.js";
import { carry, git, world } from "../support/world.js";

const CHAPTERS = [
  `The tide came in before Ines had finished counting the oil, and by the time she looked up the causeway was gone.

She waited and *waited* by the wall. Tobin had said noon, and Tobin was never late unless he meant something by it.

"You'll catch your death," the keeper called from the stair. She did not turn round.

* * *

The ferry brought oil and flour on Fridays. It brought nobody, and it took nobody away.`,
  "Tobin came at dusk with the boat half full of water. Ines took the rope from him.\n\nThey did not speak of Fridays, or of the oil and flour.",
];

/** Two machines change one decision while they are apart. */
export async function makeConflict(machine, app, project_id, [here, there]) {
  const address = { project_id, topic: "database" };
  await app.save("decision", "Use a flat file.", address);
  const other = world();
  await carry(machine, other);
  await (await other.serve()).save("decision", there, address);
  await app.save("decision", here, address);
  await carry(other, machine);
}

async function fillProject(machine, app, extra) {
  const path = machine.repository("api");
  await app.call("create_project_context", { project_id: "hub", title: `Platform ${extra}` });
  await app.call("create_project_context", {
    path,
    hub: "hub",
    initial_summary: `The **public API** for tide tables. ${extra}`,
  });
  await app.save("decision", "Use tabs.", { path, topic: `indent ${extra}` });
  machine.file("api/style.md", "one");
  await app.save("decision", `Use spaces, as \`biome\` does. ${extra}`, {
    path,
    topic: `indent ${extra}`,
    files: ["style.md"],
  });
  machine.file("api/style.md", "two");
  git(path, "add", ".");
  git(path, "commit", "-m", `Write the style down ${extra}`);
  const { id } = await app.save("task", `Reformat the tide code. ${extra}`, { path, priority: 1 });
  await app.save("task", "Publish the client.", { path, blocked_by: id });
  await app.save("task", "Choose a licence.", { path, status: "done" });
  await app.save("memo", `Prefers short answers. ${extra}`, { everywhere: true });
  await makeConflict(machine, app, "api", [`Use SQLite. ${extra}`, "Use PostgreSQL."]);
  const conversation = claudeCodeTranscript({ home: machine.root, cwd: path });
  await capture(
    machine,
    conversation
      .prompt(`Why is the cache slow? ${extra}`)
      .reply("It has no limit. We will cap it at a thousand tides."),
  );
}

async function fillBook({ app, fill, fact, edit, suggest }, extra) {
  await fill(`${CHAPTERS[0]} ${extra}`, CHAPTERS[1]);
  await edit(1, { title: `The Causeway ${extra}`, time: "day 1", target_words: 100 });
  await edit(2, { title: "Dusk", time: "day 2" });
  await app.call("add_chapter", { title: "Flood", target_words: 40 });
  await app.call("add_character", {
    name: "Ines",
    description: `Keeps the *oil*. ${extra}`,
    aliases: [`the widow ${extra}`],
  });
  await app.call("add_character", { name: "Tobin", secret: `He is the heir. ${extra}`, secret_until: 3 });
  await fact(1, `The ferry comes on Fridays. ${extra}`.trim(), {
    quote: "oil and flour on Fridays",
    known_by: ["Ines"],
  });
  await app.call("snapshot_book", { name: `first ${extra}` });
  await app.call("export_manuscript", { format: "docx" });
  await edit(1, { find: "on Fridays", replace: "once a month" });
  await app.call("run_editor_review", { chapter: 1 });
  await suggest(1, "She did not turn round.", `She kept her *back* to him. ${extra}`);
}

/** Something on every page, with `extra` in each text that a user chooses. A stand-in model replies and reviews. */
export async function createSite(extra = "") {
  const report = meta({
    verdict: "revise",
    findings: [{ quote: "by the wall", problem: `Which wall? ${extra}`, fix: "Name it." }],
  });
  const reply = `High water is at **noon**. ${extra}\n\n| Day | Height |\n|--:|---|\n| Mon | 4 m |\n\n\`\`\`sh\ntide --now\n\`\`\``;
  const book = await withBook({
    chapters: 0,
    models: { m: ({ text }) => (text.includes("by the wall") ? report : reply), n: "An hour later, I think." },
    book_title: `The Tide ${extra}`,
  });
  const { app, machine } = book;
  await fillProject(machine, app, extra);
  const thread_id = `../talk ${extra}`;
  await app.call("ask_models", { thread_id, message: `When is the tide? ${extra}`, models: ["m", "n"] });
  for (const content of ["Sail at noon.", `Sail at dawn. ${extra}`])
    await app.call("save_artifact", { thread_id, title: `Plan ${extra}`, content });
  await fillBook(book, extra);
  return { ...book, server: await startServer(machine) };
}
