import { join } from "node:path";
import { anythingLlm, foundry, gitHub } from "../test/support/services.js";
import { withMachine } from "./harness.mjs";
import { writeNotes } from "./projects.mjs";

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
      const file = writeNotes(join(machine.root, "notes.jsonl"), size);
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
