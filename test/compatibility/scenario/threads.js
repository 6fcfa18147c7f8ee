import { vi } from "vitest";
import { gate } from "../../support/chat.js";
import { serveWithModel } from "./model.js";

async function useJobs({ call, say, isHeard }) {
  const slow = gate("Plant in May.");
  say(slow.reply());
  const { job_id } = await call("chat", { thread_id: "garden", message: "Think slowly.", wait_seconds: 0 });
  await call("get_job", { job_id, wait_seconds: 0 });
  slow.open();
  await call("get_job", { job_id });

  say({ text: "Never", end: "hang" });
  const endless = await call("chat", { thread_id: "garden", message: "Think for ever.", wait_seconds: 0 });
  await vi.waitUntil(isHeard, { timeout: 60_000 });
  await call("cancel_job", { job_id: endless.job_id });
}

async function useArtifacts({ call }) {
  const thread_id = "shed";
  const { filename } = await call("save_artifact", { thread_id, title: "Tools", content: "A spade for the beans." });
  await call("update_artifact", { thread_id, filename, content: "A hoe for the beans. ".repeat(100) });
  await call("get_artifact", { thread_id, filename, max_tokens: 100 });
  await call("get_artifact", { thread_id, filename, version: 1 });
  await call("save_artifact", { thread_id, title: "Scrap", content: "Nothing." });
  await call("delete_artifact", { thread_id, filename: "Scrap" });
  await call("list_artifacts", { thread_id });
}

/** A thread that outgrows the model's prompt is summarised in the background. */
async function useSummary(machine) {
  const { call, client } = await serveWithModel(machine, { THROUGHLINE_CONTEXT_TOKENS: "2000" });
  await call("chat", { thread_id: "talk", message: "Go on." });
  await vi.waitUntil(async () => (await call("get_thread", { thread_id: "talk" })).summary, { timeout: 60_000 });
  await client.close();
}

export async function useThreads(machine) {
  const turns = Array.from({ length: 30 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    name: index % 2 ? "Guide" : "Visitor",
    content: `Remark ${index} about beans. ${"They grow. ".repeat(30)}`,
  }));
  await machine.run("import", machine.file("talk.json", JSON.stringify(turns)), "--thread", "talk");
  await useSummary(machine);

  const app = await serveWithModel(machine);
  const { call, say } = app;
  const thread_id = "garden";
  await call("create_project_context", { project_id: "allotment" });
  say({ tool: ["save_artifact", { title: "Plan", content: "Beans by the fence." }] }, "I have saved a plan.");
  await call("chat", { thread_id, message: "Where do beans go?", system_prompt: "Be brief.", project_id: "allotment" });
  say({ text: "Water them well. ".repeat(4500), end: "length" });
  await call("chat", { thread_id, message: "Tell me all." });
  await useJobs(app);
  await call("set_model_preference", { thread_id, model: "openai:working" });
  await call("set_model_preference", { thread_id: "empty", model: "foundry:absent" });
  await call("fork_thread", { thread_id, turn: 2 });
  await useArtifacts(app);

  await call("get_artifact", { thread_id, filename: "Plan" });
  await call("get_thread", { thread_id });
  await call("get_thread", { thread_id: "talk" });
  await call("get_thread", { thread_id, cursor: "4:10", max_tokens: 300 });
  await call("list_threads", { limit: 1 });
  await call("list_threads", { query: "beans" });
  await call("search_memory", { query: "beans", scope: "threads", include_history: true, limit: 50, max_tokens: 9000 });
  await call("check_environment");
  await app.client.close();
}
