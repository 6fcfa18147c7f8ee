import { contextMarkdown } from "../../features/projects/context/markdown.ts";
import { resume } from "../../features/projects/context/resume.ts";
import type { Reading } from "../../features/projects/projects.ts";
import { renderRequests } from "../../features/threads/capture/requests.ts";
import { findThread } from "../../features/threads/thread.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import { CONTEXT_TOKENS } from "../../tool/limits.ts";
import type { BaseContext } from "../context.ts";
import { appendNotices, runOperation } from "../operation.ts";

const PULL_MS = 1500;
const REQUEST_TOKENS = 500;
const OPENING =
  "Throughline holds this record of the project. It is current, and get_project_context gives the same.\n\n";

export interface Start extends Pick<Reading, "host" | "conversation"> {
  isAfterCompaction: boolean;
}

async function renderStart(reading: Reading, { conversation, isAfterCompaction }: Start): Promise<string> {
  if (!reading.project.namedAt) return "";
  const thread = isAfterCompaction && conversation && (await findThread(reading.reader, conversation));
  const requests = thread ? await renderRequests(thread, REQUEST_TOKENS) : "";
  return requests + OPENING + contextMarkdown(await resume(reading, undefined, CONTEXT_TOKENS - countTokens(requests)));
}

/** What an agent is handed when its conversation starts. Empty for a repository of which nothing is saved. */
export async function startConversation(context: BaseContext, start: Start): Promise<string> {
  const run = (): Promise<string> =>
    context.projects.read({}, (reading) => renderStart({ ...reading, ...start }, start));
  const outcome = await runOperation(
    { effect: "read", syncs: "project", syncMs: PULL_MS, parse: () => ({ input: {} }), run },
    context,
  );
  return outcome.result && appendNotices(outcome);
}
