import { isLine } from "../../features/projects/context/lines.ts";
import { contextMarkdown } from "../../features/projects/context/markdown.ts";
import { resume } from "../../features/projects/context/resume.ts";
import type { Reading } from "../../features/projects/projects.ts";
import type { ProjectContext } from "../../features/projects/results.ts";
import { hasUserNotes } from "../../features/projects/user.ts";
import { renderRequests } from "../../features/threads/capture/requests.ts";
import { findThread } from "../../features/threads/thread.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import { derivedId } from "../../storage/log/entry.ts";
import { CONTEXT_TOKENS } from "../../tool/limits.ts";
import type { BaseContext } from "../context.ts";
import { appendNotices, runOperation } from "../operation.ts";
import { defuseTags } from "./frame.ts";
import type { Audience } from "./operation.ts";

const PULL_MS = 1500;
const REQUEST_TOKENS = 500;
const OPENING =
  "Throughline holds this record of the project. It is current, and get_project_context gives the same.\n\n";
const NEWS_OPENING =
  "Throughline's record of the project has gained this since you last saw it. Where the two differ, this holds.\n\n";

/** After a `resumption` the conversation still holds all that it was given. After a `reload` it has only what was said. */
export type Occasion = "compaction" | "resumption" | "reload" | undefined;

/** A note of which only the first words were given can still come whole. */
const identifyItem = (item: { id: string }): string => (isLine(item) ? `${item.id} in part` : item.id);

/** A context with only the items whose ids pass a test. */
function filterContext(context: ProjectContext, passes: (id: string, given?: string) => boolean): ProjectContext {
  const filter = <Item extends { id: string }>(items: Item[]): Item[] =>
    items.filter((item) => passes(item.id, identifyItem(item)));
  const { currentContext } = context;
  return {
    ...context,
    currentContext: currentContext && passes(derivedId(currentContext)) ? currentContext : "",
    latestDecisions: filter(context.latestDecisions),
    openTasks: filter(context.openTasks),
    notes: filter(context.notes),
    inherited: filter(context.inherited),
    conflicts: filter(context.conflicts),
    recentConversation: filter(context.recentConversation),
    recentWork: context.recentWork.filter(({ thread_id, at }) => passes(derivedId(thread_id, at))),
    children: context.children.filter((child) => passes(derivedId(child))),
    branches: context.branches?.filter((branch) => passes(derivedId(branch))),
    warnings: context.warnings?.filter((warning) => passes(derivedId(warning))),
  };
}

async function renderStart(reading: Reading, { state, conversation }: Audience, occasion: Occasion): Promise<string> {
  if (occasion === "compaction" || occasion === "reload") state.record("compacted");
  if (!reading.project.namedAt && !reading.hasSharedFiles && !(await hasUserNotes(reading.reader))) return "";
  const thread = occasion === "compaction" && conversation && (await findThread(reading.reader, conversation));
  const requests = thread ? await renderRequests(thread, REQUEST_TOKENS) : "";
  const known = occasion === "resumption" ? state.given : new Set<string>();
  const ids: string[] = [];
  const whole = await resume(reading, undefined, CONTEXT_TOKENS - countTokens(requests));
  const context = filterContext(whole, (id, given = id) => !known.has(id) && !known.has(given) && ids.push(given) > 0);
  state.record("given", [...ids, ...context.children.flatMap(({ tasks }) => tasks.map(({ id }) => id))]);
  if (known.size === 0) return requests + OPENING + contextMarkdown(context);
  return ids.length > 0 ? NEWS_OPENING + contextMarkdown({ ...context, omitted: {} }) : "";
}

/** What an agent is handed when its conversation starts. Empty if nothing is saved of the repository or the user. */
export async function startConversation(context: BaseContext, audience: Audience, occasion: Occasion): Promise<string> {
  const { host, conversation } = audience;
  const run = (): Promise<string> =>
    context.projects.read({}, (reading) => renderStart({ ...reading, host, conversation }, audience, occasion));
  const outcome = await runOperation(
    { effect: "read", syncs: "project", syncMs: PULL_MS, parse: () => ({ input: {} }), run },
    context,
  );
  return outcome.result && defuseTags(appendNotices(outcome));
}
