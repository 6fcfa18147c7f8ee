import { bestPassage } from "../../context/passage.ts";
import { normaliseCitation } from "../../features/projects/code/cited-files.ts";
import { parseCommit } from "../../features/projects/commits/entries.ts";
import { describeProjectHits } from "../../features/projects/notes/searchable.ts";
import { truncatableNote } from "../../features/projects/notes/show.ts";
import { findSimilarDecisions } from "../../features/projects/notes/similar.ts";
import type { Reading } from "../../features/projects/projects.ts";
import { describeThreadHits } from "../../features/threads/searchable.ts";
import { isInside } from "../../lib/paths.ts";
import { foldName } from "../../lib/text/fold.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import type { Hit } from "../../search/search.ts";
import { derivedId, shortId } from "../../storage/log/entry.ts";
import type { BaseContext } from "../context.ts";
import type { ConversationState } from "./conversation-state.ts";
import { frame, type Recalled, recallNote } from "./frame.ts";
import { type Audience, claimRecalled, readForRecall } from "./operation.ts";
import { findRuling } from "./rulings.ts";
import { type Selection, selectForPrompt } from "./select.ts";

const PROMPT_TOKENS = 300;
const MAX_RECORDS = 3;
/** A reminder is fresh in the agent's mind for this many prompts. */
const QUIET_PROMPTS = 3;

export interface PromptRecall {
  /** What the agent is handed. It may be empty. */
  text: string;
  selection: Selection;
  /** One for each of the selection's candidates. */
  candidates: Recalled[];
}

const identifyHit = ({ entry }: Hit): string => parseCommit(entry)?.short ?? shortId(entry.id);

async function recallHit(
  { directory, project, findTree }: Reading,
  hit: Hit,
  { weights }: Selection,
): Promise<Recalled> {
  const { stream, entry } = hit;
  const record = (text: string) => ({
    at: entry.at,
    text: (maxTokens: number) => bestPassage(text, weights, maxTokens),
  });
  if (stream.type === "thread") {
    const { text = "", thread_id, turn, role } = (await describeThreadHits(stream, [hit])).get(hit) ?? {};
    return {
      ...record(text),
      id: identifyHit(hit),
      kind: "conversation",
      details: [role, `turn ${turn} of ${thread_id}`],
    };
  }
  const match = (await describeProjectHits(directory, stream, [hit], findTree)).get(hit);
  const details = [
    match?.status !== "open" && match?.status,
    match?.project_id !== project.id && match?.project_id && `from ${match.project_id}`,
    match?.shared && "shared",
    match?.branch && `on branch ${match.branch}`,
    match?.stale && "its files have changed since",
    match?.reverted && "reverted",
  ];
  return { ...record(match?.text ?? ""), id: identifyHit(hit), kind: entry.kind, details };
}

/** The ruling in a prompt, unless a reminder would be nagging. */
function findNewRuling(prompt: string, state: ConversationState): string | undefined {
  const ruling = findRuling(prompt);
  const digest = derivedId(foldName(ruling ?? ""));
  if (!ruling || state.promptsSinceReminder <= QUIET_PROMPTS || state.reminders.includes(digest)) return undefined;
  state.record("reminded", [digest]);
  return ruling;
}

async function findRivals({ reader, project, findTree }: Reading, ruling: string): Promise<Recalled[]> {
  const stream = await reader.open(project.streamId);
  const rivals = stream ? await findSimilarDecisions(reader, [stream], { note: ruling }) : [];
  return rivals
    .filter(({ note }) => !findTree?.(project)?.isVoid(note))
    .slice(0, MAX_RECORDS)
    .map(({ note }) => recallNote(truncatableNote(note, findTree?.(project)?.checkNote(note))));
}

function remind(rivals: Recalled[]): string {
  const replacing =
    rivals.length > 0 ? ` It may replace ${rivals.map(({ id }) => id).join(" or ")}: if so, pass replaces.` : "";
  return `If the user has just made a lasting decision, save it with append_project_note, with keywords.${replacing}\n`;
}

async function recall(
  context: BaseContext,
  audience: Audience,
  reading: Reading,
  prompt: string,
): Promise<PromptRecall> {
  const { state } = audience;
  const { given } = state;
  const tree = reading.findTree?.(reading.project);
  const files = state.files
    .toReversed()
    .flatMap((file) => (tree && isInside(tree.top, file) ? normaliseCitation(file, tree.top) : []));
  const isExcluded = (hit: Hit): boolean => given.has(identifyHit(hit));
  const selection = await selectForPrompt(reading, prompt, { files, isExcluded });
  const candidates = await Promise.all(selection.candidates.map(({ hit }) => recallHit(reading, hit, selection)));

  state.record("prompted");
  const ruling = findNewRuling(prompt, state);
  const rivals = ruling ? await findRivals(reading, ruling) : [];
  const reminder = ruling ? remind(rivals) : "";
  const offered = new Map([...rivals, ...(selection.isGiven ? candidates : [])].map((record) => [record.id, record]));
  const records = [...offered.values()].filter(({ id }) => !given.has(id)).slice(0, MAX_RECORDS);
  const framed = frame(records, {
    maxTokens: PROMPT_TOKENS - countTokens(reminder),
    claim: (ids) => claimRecalled(context, audience, records, ids),
  });
  return { text: framed + reminder, selection, candidates };
}

/** The few notes, turns or commits that bear on a prompt, and a reminder if it sounds like a ruling. */
export function recallForPrompt(context: BaseContext, audience: Audience, prompt: string): Promise<PromptRecall> {
  return readForRecall(context, audience, (reading) => recall(context, audience, reading, prompt));
}
