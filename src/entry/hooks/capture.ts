import { isCaptureDeclined } from "../../config/capture-choice.ts";
import type { Config } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { withHookContext } from "./context.ts";

/** Keeps what is new in the conversation's transcript. It never has anything to say. */
export async function capture({ transcript, conversation }: HookCall, config: Config): Promise<undefined> {
  if (!config.settings.capture.isOn || isCaptureDeclined(config.home) || !config.toolsets.includes("projects")) return;
  const { openTranscripts } = await import("../../hosts/transcripts/index.ts");
  const { captureTurn } = await import("../../app/hooks/turn-end.ts");
  const transcripts = (transcript && (await openTranscripts(transcript, conversation))) || [];
  await withHookContext(config, { canWrite: true }, (context) => captureTurn(context, transcripts));
}
