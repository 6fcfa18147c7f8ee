import { onTestFinished } from "vitest";
import { startProvider } from "../../support/provider.js";

/** A server whose first model always fails, and whose second gives the replies that `say` has queued. */
export async function serveWithModel(machine, settings) {
  const queue = [];
  const provider = await startProvider({
    broken: { status: 404, message: "There is no such model." },
    working: () => queue.shift() ?? "A reply.",
  });
  onTestFinished(provider.close);
  const app = await machine.serve({
    ...provider.env,
    THROUGHLINE_MODELS: "openai:broken,openai:working,foundry:absent",
    THROUGHLINE_DAILY_TOKEN_LIMIT: "100000000",
    ...settings,
  });
  return { ...app, say: (...replies) => queue.push(...replies), isHeard: () => queue.length === 0 };
}
