import { createEngine } from "../../app/engine.ts";
import { appendNotices } from "../../app/operation.ts";
import { resumeAsMarkdown } from "../../app/resume.ts";
import { hasStore } from "../../app/store.ts";
import type { Config } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { localCaller } from "../../storage/log/caller.ts";

const PULL_MS = 1500;
const OPENING =
  "Throughline holds this record of the project. It is current, and get_project_context gives the same.\n\n";

/** The project's context. Undefined outside a known project. */
export async function sessionStart(_call: HookCall, config: Config): Promise<string | undefined> {
  if (!config.toolsets.includes("projects")) return undefined;
  const engine = await createEngine(config, { hasUpkeep: false });
  try {
    const context = engine.contextFor({ ...localCaller(config.userName), canWrite: false });
    // On a new machine, a remote may know this repository.
    if (!hasStore(config) && !(context.remotes && (await context.projects.inspect(undefined)).repository))
      return undefined;
    const outcome = await resumeAsMarkdown({}, context, { syncMs: PULL_MS, skipsUnsaved: true });
    return outcome.result ? OPENING + appendNotices(outcome) : undefined;
  } finally {
    await engine.close(0);
  }
}
