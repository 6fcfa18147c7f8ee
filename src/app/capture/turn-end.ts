import { indexCommits } from "../../features/projects/commits/index-commits.ts";
import type { Transcript } from "../../features/threads/capture/transcript.ts";
import { Masker } from "../../tool/masking/masker.ts";
import type { BaseContext } from "../context.ts";
import { runOperation } from "../operation.ts";
import { hasStore } from "../store.ts";
import { captureConversation } from "./conversations.ts";
import { isExcluded } from "./exclusions.ts";

/** A host waits for this. `init` takes the rest of a long history. */
const MAX_NEW_COMMITS = 300;

/** When a turn ends: keeps what is new in the conversation, and in the repository's history. */
export async function captureTurn(context: BaseContext, transcripts: Transcript[]): Promise<void> {
  const { config, projects } = context;
  const run = async (): Promise<void> => {
    const site = await projects.inspect(undefined);
    // Looking must not create the store.
    if (!hasStore(config) && (!site.repository || isExcluded(config, site))) return;
    const masker = await Masker.create(config.settings.redact);
    for (const transcript of transcripts) await captureConversation(context, transcript, masker);
    if (!isExcluded(config, site)) await indexCommits(projects, site, { masker, limit: MAX_NEW_COMMITS });
  };
  await runOperation({ effect: "write", parse: () => ({ input: {} }), run }, context);
}
