import type { BaseContext } from "../../app/context.ts";
import { createEngine } from "../../app/engine.ts";
import { ConversationState } from "../../app/recall/conversation-state.ts";
import type { Audience } from "../../app/recall/operation.ts";
import { hasStore } from "../../app/store.ts";
import type { Config } from "../../config/config.ts";
import { findWorkingTop } from "../../features/projects/identity/repository.ts";
import { SharedFolder } from "../../features/projects/sharing/folder.ts";
import { capturedThreadId } from "../../features/threads/capture/digest.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { localCaller } from "../../storage/log/caller.ts";

/** A hook is too brief for background work: it rebuilds no index, and pushes to no remote. */
export async function withHookContext<Result>(
  config: Config,
  { canWrite }: { canWrite: boolean },
  work: (context: BaseContext) => Promise<Result>,
): Promise<Result> {
  const engine = await createEngine(config, { hasUpkeep: false });
  return work(engine.contextFor({ ...localCaller(config.userName), canWrite })).finally(() => engine.close(0));
}

/** A command that names no host was written for Claude Code. */
export function identifyAudience({ host, conversation, subagent = "" }: HookCall, { home }: Config): Audience {
  return {
    host,
    conversation: conversation && capturedThreadId(host ?? "claude-code", conversation),
    state: new ConversationState(home, conversation ? [conversation, subagent] : undefined),
  };
}

/** A hook creates no store, unless the repository brings a memory of its own. */
export function hasMemory(config: Config): boolean {
  if (hasStore(config)) return true;
  const top = findWorkingTop(config.workingFolder);
  return top !== undefined && new SharedFolder(top, config.home).exists;
}
