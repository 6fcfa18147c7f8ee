import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startProvider } from "../test/support/provider.js";
import { createCorpus } from "./corpus.mjs";
import { elapsedMs, latency, withMachine } from "./harness.mjs";

export const unit = "turns";

export async function measure(size) {
  const { text, question } = createCorpus(2);
  // The summary never comes, so no chat shares its cores with a compression.
  const provider = await startProvider(
    { instant: () => text(2, 10), cheap: { end: "hang" } },
    { keepsRequests: false },
  );
  const settings = { ...provider.env, THROUGHLINE_MODELS: "openai:instant", THROUGHLINE_CHEAP_MODEL: "openai:cheap" };
  const turns = Array.from({ length: size }, (_, index) =>
    index % 2 ? { role: "assistant", content: text(2, 10) } : { role: "user", content: text(1, 2) },
  );
  const thread_id = "bench";
  return withMachine(async ({ root, run, connect, call, resident }) => {
    const file = join(root, "transcript.json");
    writeFileSync(file, JSON.stringify(turns));
    const importMs = await elapsedMs(() => run("import", file, "--thread", thread_id));
    await connect();
    return {
      Import: `${Math.round((size * 1000) / importMs)} a second`,
      Chat: await latency(() => call("chat", { thread_id, message: text(1, 2) })),
      "Read around a turn": await latency(() => call("get_thread", { thread_id, turn: size / 2 })),
      Search: await latency(() => call("search_memory", { thread_id, query: question() })),
      "Resident afterwards": resident(),
    };
  }, settings).finally(provider.close);
}
