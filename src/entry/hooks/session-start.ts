import { startConversation } from "../../app/recall/at-start.ts";
import type { Config } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { hasMemory, identifyAudience, withHookContext } from "./context.ts";

/** The project's context. Undefined outside a known project. */
export async function sessionStart(call: HookCall, config: Config): Promise<string | undefined> {
  if (!config.toolsets.includes("projects")) return undefined;
  return withHookContext(config, { canWrite: false }, async (context) => {
    // On a new machine, a remote may know this repository.
    if (!hasMemory(config) && !(context.remotes && (await context.projects.inspect(undefined)).repository))
      return undefined;
    return startConversation(context, identifyAudience(call, config), call.occasion);
  });
}
