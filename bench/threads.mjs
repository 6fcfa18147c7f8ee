import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startProvider } from "../test/support/provider.js";
import { createCorpus } from "./corpus.mjs";
import { withMachines } from "./machine.mjs";
import { Comparison, elapsedMs, formatCount } from "./measure.mjs";

export const usualSizes = [10_000, 100_000];
const CALLS = { rounds: 12, callsPerTurn: 8 };
const thread_id = "bench";

/** A request of a full prompt's size, with nothing of ours in between. */
async function askStandIn(url, content) {
  const messages = [
    { role: "system", content: "" },
    { role: "user", content },
  ];
  const body = JSON.stringify({ model: "instant", messages });
  await (await fetch(`${url}/v1/chat/completions`, { method: "POST", body })).text();
}

async function compare(sides, providerUrl) {
  const figures = new Comparison();
  for (const side of sides) {
    const { text } = side.corpus;
    const turns = Array.from({ length: side.size }, (_, index) =>
      index % 2 ? { role: "assistant", content: text(2, 10) } : { role: "user", content: text(1, 2) },
    );
    const file = join(side.root, "transcript.json");
    writeFileSync(file, JSON.stringify(turns));
    const importMs = await elapsedMs(() => side.run("import", file, "--thread", thread_id));
    figures.set("Import", side, `${formatCount((side.size * 1000) / importMs)} a second`);
    await side.connect();
  }
  const time = (row, work) => figures.time(row, sides, CALLS, work);
  await time("Chat", ({ call, corpus }) => call("chat", { thread_id, message: corpus.text(1, 2) }));
  const prompt = "word ".repeat(12_000);
  await time("The stand-in alone", () => askStandIn(providerUrl, prompt));
  await time("Read around a turn", ({ call, size }) => call("get_thread", { thread_id, turn: Math.ceil(size / 2) }));
  await time("Search", ({ call, corpus }) => call("search_memory", { thread_id, query: corpus.question() }));
  for (const side of sides) figures.set("Resident afterwards", side, side.resident());
  figures.print("turns");
}

export async function run({ sizes, builds }) {
  const { text } = createCorpus(4);
  // The summary never comes, so no chat shares its cores with a compression.
  const provider = await startProvider(
    { instant: () => text(2, 10), cheap: { end: "hang" } },
    { keepsRequests: false },
  );
  const settings = { ...provider.env, THROUGHLINE_MODELS: "openai:instant", THROUGHLINE_CHEAP_MODEL: "openai:cheap" };
  const sides = sizes.flatMap((size) => builds.map((build) => ({ ...build, size, settings, corpus: createCorpus(2) })));
  await withMachines(sides, (started) => compare(started, provider.url)).finally(provider.close);
}
