import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { world } from "./world.js";

/** A service, and as many machines on it as a test asks for. */
export async function withRemote(start, options) {
  const service = await start(options);
  onTestFinished(service.close);
  const machine = (settings) => {
    const made = world({ ...service.env, ...settings });
    return Object.assign(made, {
      sync: async () =>
        expect(await made.run(["sync"])).toMatchObject({ code: 0, stdout: expect.stringContaining(": 0 pending") }),
      /** Calls a tool with no remote set up. */
      async offline(tool, args, cwd) {
        const result = await made.run(["call", tool, "-"], {
          input: JSON.stringify(args),
          cwd,
          env: { STORY_TELLER_BACKEND: "", THREADFORGE_STORAGE_REPO: "" },
        });
        expect(result.stderr).toBe("");
        return JSON.parse(result.stdout);
      },
      async exported() {
        const folder = made.folder("export");
        await made.run(["export", folder]);
        const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
        return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
      },
    });
  };
  return { service, machine };
}
