import { expect, onTestFinished } from "vitest";
import { worldInMemory } from "./memory.js";

/** A service, and as many machines on it as a test asks for. */
export async function withRemote(start, options) {
  const service = await start(options);
  onTestFinished(service.close);
  const machine = (settings) => {
    const made = worldInMemory({ ...service.env, ...settings });
    return Object.assign(made, {
      async sync() {
        const { code, stdout, stderr } = await made.run(["sync"]);
        expect([code, stdout], stderr).toEqual([0, expect.stringContaining(": 0 pending")]);
      },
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
    });
  };
  return { service, machine };
}
