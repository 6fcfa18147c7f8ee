import { hasStore } from "../../app/store.ts";
import { isCaptureDeclined } from "../../config/capture-choice.ts";
import type { Config } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { identifyAudience, withHookContext } from "./context.ts";

/** Keeps what is new in the conversation's transcript. It never has anything to say. */
export async function capture(call: HookCall, config: Config): Promise<undefined> {
  const { transcript, conversation } = call;
  // Some hosts run no start hook afterwards.
  if (call.occasion === "compaction" && hasStore(config)) identifyAudience(call, config).state.record("compacted");
  if (!config.settings.capture.isOn || isCaptureDeclined(config.home) || !config.toolsets.includes("projects")) return;
  const { openTranscripts } = await import("../../hosts/transcripts/index.ts");
  const { captureTurn } = await import("../../app/capture/turn-end.ts");
  const transcripts = (transcript && (await openTranscripts(transcript, conversation))) || [];
  await withHookContext(config, { canWrite: true }, (context) => captureTurn(context, transcripts));
}
