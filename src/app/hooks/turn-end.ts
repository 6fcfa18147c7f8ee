import type { Transcript } from "../../features/threads/capture/transcript.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { captureConversation } from "../capture/conversations.ts";
import { isExcluded } from "../capture/exclusions.ts";
import type { BaseContext } from "../context.ts";
import { runOperation } from "../operation.ts";
import { hasStore } from "../store.ts";

/** What a host's hook does when a turn ends. */
export async function captureTurn(context: BaseContext, transcripts: Transcript[]): Promise<void> {
  const { config, projects } = context;
  const run = async (): Promise<void> => {
    const site = await projects.inspect(undefined);
    // Looking must not create the store.
    if (!hasStore(config) && (!site.repository || isExcluded(config, site))) return;
    const masker = await Masker.create(config.settings.redact);
    for (const transcript of transcripts) await captureConversation(context, transcript, masker);
  };
  await runOperation({ effect: "write", parse: () => ({ input: {} }), run }, context);
}
