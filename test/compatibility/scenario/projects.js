import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { serveWithModel } from "./model.js";

async function useRepository(machine, { call }) {
  const path = dirname(machine.file("shop/cart.js", "one"));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: path,
      stdio: "pipe",
    });
  const save = (note, more) => call("append_project_note", { path, kind: "decision", note, ...more });
  git("init", "--initial-branch=main");
  git("add", ".");
  git("commit", "-m", "Begin");
  await save("Keep the cart in a cookie.", { topic: "cart", files: ["cart.js", "absent.js"] });
  git("switch", "-c", "trial");
  machine.file("shop/cart.js", "two");
  git("commit", "-am", "Try");
  await call("get_project_context", { path });
  await call("list_project_notes", { path });
  await call("search_memory", { path, query: "cart" });
  await save("Keep the cart on the server.", { topic: "cart" });
  git("switch", "main");
  await call("get_project_context", { path });
  await call("search_memory", { path, query: "cart" });
}

async function useModel(machine, project_id) {
  const { call, say, client } = await serveWithModel(machine);
  say({ text: "The ledger is kept in PostgreSQL, because", end: "length" });
  await call("continue_project_story", { project_id, message: "Where is the ledger kept?" });
  await call("summarize_project_context", { project_id });
  say({ text: "Half a", end: "length" });
  await call("summarize_project_context", { project_id });
  await client.close();
}

export async function useProjects(machine) {
  const app = await machine.serve();
  const { call } = app;
  const project_id = "api";
  const save = (kind, note, more) => call("append_project_note", { project_id, kind, note, ...more });
  await call("create_project_context", { project_id: "platform", title: "Platform", initial_summary: "All services." });
  await call("create_project_context", { project_id, hub: "platform" });
  await save("decision", "Every service logs JSON.", { project_id: "platform", pinned: true });
  await call("update_project_summary", { project_id, summary: 'The billing API. 物語 and "quotes".' });
  await call("update_project_summary", { project_id, summary: 'The billing API. 物語 and "quotes".' });

  const first = await save("decision", "Store the billing ledger in SQLite.");
  await save("decision", "Store the billing ledger in MySQL.", { topic: "database" });
  const { id } = await save("decision", "Keep the ledger in PostgreSQL.", { topic: "database", replaces: first.id });
  await save("task", "Move the ledger.", { status: "blocked" });
  await save("task", "Move the ledger.", { status: "blocked" });
  await save("task", "Choose a host.", { status: "done" });
  await save("risk", `The token ghp_${"a1B2".repeat(9)} was in a log.`, { pinned: true });
  const files = Array.from({ length: 60 }, (_, index) => `src/ledger/part-${index}.js`);
  const long = await save("memo", "The ledger balances every night. ".repeat(300), { files });
  for (let count = 0; count < 12; count++) await save("memo", `Ledger account ${count} belongs to another team.`);
  // More than a small budget holds, however well a release packs them.
  for (let count = 0; count < 12; count++) await save("task", `Close account ${count} before the audit.`);
  await call("summarize_project_context", { project_id });
  await useModel(machine, project_id);

  for (const max_tokens of [120, 200, 2000]) {
    await call("get_project_context", { project_id, max_tokens });
    await call("get_project_context", { project_id: "platform", focus: "ledger", max_tokens });
    await call("list_project_notes", { project_id, status: "all", max_tokens });
    await call("search_memory", { project_id, query: "ledger", include_history: true, limit: 30, max_tokens });
  }
  await call("list_project_notes", { project_id, id: long.id, max_tokens: 300 });
  await call("list_project_notes", { project_id: "platform", id });
  await call("list_project_notes", { project_id, history_of: "database" });
  await call("list_project_notes", { project_id, history_of: "database", max_tokens: 80 });
  await useRepository(machine, app);
  await call("list_project_contexts");
  await call("check_environment");
  await app.client.close();
}
