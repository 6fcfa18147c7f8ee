import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { anythingLlm, foundry, gitHub } from "../test/support/services.js";
import { createCorpus } from "./corpus.mjs";
import { withMachine } from "./harness.mjs";

export const unit = "notes";
export const sizes = [1000];

export async function measure(size) {
  const results = {};
  for (const [name, start] of Object.entries({ AnythingLLM: anythingLlm, Foundry: foundry, GitHub: gitHub })) {
    const service = await start();
    const requestsOfSync = async ({ run }) => {
      service.requests.length = 0;
      await run("sync");
      return service.requests.length;
    };
    const pushed = await withMachine(async (machine) => {
      const { note } = createCorpus(1);
      const file = join(machine.root, "notes.jsonl");
      writeFileSync(file, Array.from({ length: size }, () => JSON.stringify(note())).join("\n"));
      await machine.runWith({ STORY_TELLER_BACKEND: "", THREADFORGE_STORAGE_REPO: "" }, "import", file);
      return requestsOfSync(machine);
    }, service.env);
    const [pulled, idle] = await withMachine(
      async (machine) => [await requestsOfSync(machine), await requestsOfSync(machine)],
      service.env,
    );
    results[name] = `${pushed} to push, ${pulled} to restore, ${idle} when idle`;
    await service.close();
  }
  return results;
}
