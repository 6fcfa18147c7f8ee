import { expect, test } from "vitest";
import { runHook, withConversation } from "../support/hooks.js";

test("nothing is recalled twice on a machine that has no data folder yet", async () => {
  const { machine, cwd, chat } = withConversation();
  const app = await machine.serve({ cwd });
  await app.save("risk", "Fragile.", { files: ["a.ts"] });
  const read = () => runHook(machine, "file", chat, { tool_input: { file_path: "a.ts" } });
  expect(await read()).toContain("Fragile.");
  expect(await read()).toBe("");
});
