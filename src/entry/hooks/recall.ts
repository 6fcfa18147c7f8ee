import type { BaseContext } from "../../app/context.ts";
import { recallForFiles } from "../../app/recall/for-files.ts";
import { recallForPrompt } from "../../app/recall/for-prompt.ts";
import { recallForSubagent } from "../../app/recall/for-subagent.ts";
import type { Audience } from "../../app/recall/operation.ts";
import type { Config } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { hasMemory, identifyAudience, withHookContext } from "./context.ts";

type Recall = (context: BaseContext, audience: Audience) => Promise<string>;

async function recall(call: HookCall, config: Config, work: Recall): Promise<string | undefined> {
  if (!config.toolsets.includes("projects") || !hasMemory(config)) return undefined;
  return withHookContext(config, { canWrite: false }, (context) => work(context, identifyAudience(call, config)));
}

export async function prompt(call: HookCall, config: Config): Promise<string | undefined> {
  const typed = call.prompt;
  // These would drop the text, which would then count as given.
  if (call.host === "cursor" || call.host === "vscode") return undefined;
  return (
    typed && recall(call, config, async (context, audience) => (await recallForPrompt(context, audience, typed)).text)
  );
}

export async function file(call: HookCall, config: Config): Promise<string | undefined> {
  if (call.files.length === 0) return undefined;
  return recall(call, config, (context, audience) => recallForFiles(context, audience, call.files));
}

/** A subagent with no id cannot be told from the next, so nothing is remembered of it. */
export const subagentStart = (call: HookCall, config: Config): Promise<string | undefined> =>
  recall(call.subagent ? call : { ...call, conversation: undefined }, config, (context, audience) => {
    if (call.occasion === "compaction") audience.state.record("compacted");
    return recallForSubagent(context, audience);
  });
