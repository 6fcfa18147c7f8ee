import { pack } from "../../../context/pack.ts";
import { countJsonTokens, shorten } from "../../../lib/text/tokens.ts";
import type { Reading } from "../projects.ts";
import type { RecentWork } from "../results.ts";
import type { Gathered } from "./gather.ts";

const SHOWN_CONVERSATIONS = 4;
/** A conversation says something in fewer tokens than this, or is better left out. */
const MIN_TEXT_TOKENS = 16;

function fit(work: RecentWork, textTokens: number): RecentWork {
  const each = Math.max(MIN_TEXT_TOKENS, textTokens / 2);
  const { kept, omitted } = pack(work.files, each / 2, countJsonTokens);
  const [asked, ended] = [shorten(work.asked, each), shorten(work.ended, each)];
  return { ...work, asked, ended, files: kept, files_omitted: omitted || undefined };
}

export async function gatherRecentWork(reading: Reading): Promise<Gathered<RecentWork> & { found: RecentWork[] }> {
  const { reader, project, findTree, findWork, conversation: except } = reading;
  const findBranch = (): string | undefined => findTree?.(project)?.branch;
  const request = { project: project.streamId, limit: SHOWN_CONVERSATIONS, except, findBranch };
  const found = (await findWork?.(reader, request)) ?? [];
  return { items: found.map((work) => (textTokens) => fit(work, textTokens)), total: found.length, found };
}
