import { isAbsolute, relative } from "node:path";
import { isInside } from "../../../lib/paths.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { type Draft, derivedId } from "../../../storage/log/entry.ts";
import { MAX_TEXT_BYTES } from "../../../tool/limits.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { MESSAGE, type MessageBody } from "../entries.ts";
import type { TranscriptEvent } from "./transcript.ts";

/** So many tokens always fit the limit on a message's bytes. */
const MAX_TEXT_TOKENS = MAX_TEXT_BYTES / 16;
const MAX_COMMAND_TOKENS = 50;
export const MAX_ACTIONS_IN_TURN = 40;
const ROLES = { prompt: "user", reply: "assistant", report: "assistant" };

type Action = Extract<TranscriptEvent, { type: "edit" | "command" }>;

export interface Stretch {
  events: TranscriptEvent[];
  /** The actions that directly follow, as far as one turn could reach. */
  ahead: TranscriptEvent[];
}

export const isAction = (event: TranscriptEvent): event is Action => event.type === "edit" || event.type === "command";

/** A turn takes the id of its last event. An id outlasts erasure, so no reading of any transcript repeats the turn. */
export const toEntryId = (host: string, { id }: TranscriptEvent): string => derivedId("captured", host, id);

/** The event as it may be stored. A command is masked before it is cut, since half a credential is not recognised. */
export async function cleanEvent(
  event: TranscriptEvent,
  masker: Masker,
  top: string | undefined,
): Promise<TranscriptEvent> {
  const mask = (text: string): Promise<string> => masker.text(text.slice(0, MAX_TEXT_BYTES));
  if (event.type === "edit") {
    const toCitation = (file: string): string =>
      top && isAbsolute(file) && isInside(top, file) ? relative(top, file) : file;
    return {
      ...event,
      files: await Promise.all(event.files.map((file) => mask(toCitation(file).replaceAll("\\", "/")))),
    };
  }
  if (event.type === "command")
    return { ...event, command: shorten((await mask(event.command)).trim().replace(/\s+/g, " "), MAX_COMMAND_TOKENS) };
  return { ...event, text: shorten(await mask(event.text), MAX_TEXT_TOKENS) };
}

function describeActions(actions: Action[]): MessageBody {
  const lines = actions.map((action) =>
    action.type === "edit"
      ? `Edited ${action.files.join(", ")}`
      : `$ ${action.command}${action.failed ? " (failed)" : ""}`,
  );
  const files = [...new Set(actions.flatMap((action) => (action.type === "edit" ? action.files : [])))];
  const content = lines.filter((line, index) => line.startsWith("$") || line !== lines[index - 1]).join("\n");
  return { role: "activity", content, files: files.length > 0 ? files : undefined };
}

/** A turn for each text and for each run of actions, less those that are `known`. The last run goes on in `ahead`. */
export function draftTurns(host: string, { events, ahead }: Stretch, known: (entryId: string) => boolean): Draft[] {
  const drafts: Draft[] = [];
  const add = (last: TranscriptEvent, body: MessageBody): void =>
    void drafts.push({ id: toEntryId(host, last), kind: MESSAGE, at: last.at, body: { ...body, branch: last.branch } });
  let actions: Action[] = [];
  const addActions = (): void => {
    for (let start = 0; start < actions.length; start += MAX_ACTIONS_IN_TURN) {
      const some = actions.slice(start, start + MAX_ACTIONS_IN_TURN);
      for (const last of some.slice(-1)) add(last, describeActions(some));
    }
    actions = [];
  };
  const seen = new Set<string>();
  for (const event of events) {
    if (seen.has(event.id)) continue;
    seen.add(event.id);
    const isKnown = known(toEntryId(host, event));
    // The actions before a known one are in its turn.
    if (isAction(event) && isKnown) actions = [];
    else if (isAction(event)) actions.push(event);
    else {
      addActions();
      if (isKnown) continue;
      const { type, text, model } = event;
      add(event, { role: ROLES[type], content: text, model, name: type === "report" ? "subagent" : undefined });
    }
  }
  if (!ahead.some((action) => known(toEntryId(host, action)))) addActions();
  return drafts;
}
