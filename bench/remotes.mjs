import { join } from "node:path";
import { anythingLlm, foundry, gitHub } from "../test/support/services.js";
import { withMachines } from "./machine.mjs";
import { Comparison } from "./measure.mjs";
import { writeLines } from "./stores.mjs";

export const usualSizes = [1000];
const SERVICES = { AnythingLLM: anythingLlm, Foundry: foundry, GitHub: gitHub };

/** One machine pushes the notes, and an empty one restores them. */
function countRequests(build, service, notes) {
  const sync = async ({ run }) => {
    service.requests.length = 0;
    await run("sync");
    return service.requests.length;
  };
  const description = { ...build, settings: service.env };
  return withMachines([description, description], async ([first, second]) => {
    const file = writeLines(join(first.root, "notes.jsonl"), notes);
    await first.runWith({ STORY_TELLER_BACKEND: "", THREADFORGE_STORAGE_REPO: "" }, "import", file);
    return `${await sync(first)} to push, ${await sync(second)} to restore, ${await sync(second)} when idle`;
  });
}

export async function run({ sizes, builds, stores }) {
  const figures = new Comparison();
  for (const side of sizes.flatMap((size) => builds.map((build) => ({ ...build, size })))) {
    for (const [name, start] of Object.entries(SERVICES)) {
      const service = await start();
      figures.set(name, side, await countRequests(side, service, stores.drawNotes(side.size)).finally(service.close));
    }
  }
  figures.print("notes");
}
