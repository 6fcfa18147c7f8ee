import { join } from "node:path";
import * as v from "valibot";
import type { Excerpt, Transcript, TranscriptEvent } from "../../features/threads/capture/transcript.ts";
import { readForeignDatabase } from "../../storage/db/foreign-sqlite.ts";
import type { TranscriptFormat } from "./format.ts";
import {
  hasMessage,
  listSessions,
  measureSession,
  PAGE_MESSAGES,
  readMessages,
  type Session,
  type StoredMessage,
} from "./opencode-tables.ts";
import { Flag, lenient, listOf, listTexts, parseAs, parseJson, Text, Time } from "./reading/fields.ts";
import { ignoreUnreadable, isInAny, listFolder } from "./reading/folders.ts";
import { readRange } from "./reading/lines.ts";
import { hash } from "./reading/source.ts";
import { listPatchedFiles, type Stamp, toCommand, toEdit, toMessage } from "./reading/steps.ts";
import { joinTexts, readElement } from "./reading/tags.ts";

const MAGIC = "SQLite format 3\0";
/** A last message that has been unfinished for this long belongs to a host that was stopped. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;
const WRAPPED_REPORT = /^<(task|subagent) [^>]*state="(\w+)"[^>]*>(.*)<\/\1>\s*$/s;

const Cursor = v.object({ id: v.string(), position: v.number() });
const Message = v.object({
  time: lenient(v.object({ completed: lenient(v.number()) })),
  summary: Flag,
  modelID: Text,
  model: lenient(v.object({ id: Text })),
});
const ToolState = v.object({
  status: v.string(),
  input: lenient(v.object({ command: Text, filePath: Text, path: Text, patchText: Text })),
  metadata: lenient(v.object({ exit: lenient(v.nullable(v.number())) })),
  output: Text,
  content: v.optional(v.unknown()),
});
const Part = v.object({
  type: v.picklist(["text", "tool"]),
  text: Text,
  synthetic: Flag,
  ignored: Flag,
  tool: Text,
  name: Text,
  callID: Text,
  id: Text,
  state: lenient(ToolState),
});

function parseReport(output: string): string {
  const [, , state = "completed", inner = output] = WRAPPED_REPORT.exec(output) ?? [];
  return state === "completed" ? joinTexts([readElement(inner, "task_result") ?? inner], ["task_metadata"]) : "";
}

function parseTool(name: string, state: v.InferOutput<typeof ToolState>, stamp: Stamp): TranscriptEvent[] {
  const { status, input, metadata, output, content } = state;
  // A command that was killed has null for its code.
  const failed = status !== "completed" || (metadata?.exit !== undefined && metadata.exit !== 0);
  if (/^(?:bash|shell)$/.test(name)) return toCommand(stamp, input?.command, failed);
  if (/^(?:write|edit|multiedit|patch|apply_patch)$/.test(name)) {
    return toEdit(stamp, [input?.filePath, input?.path, ...listPatchedFiles(input?.patchText)], failed);
  }
  if (failed || !/^(?:task|subagent)$/.test(name)) return [];
  return toMessage(stamp, "report", parseReport(listTexts(output ?? content).join("\n")));
}

/** A fork gives messages new ids, but keeps their times, as does an upgrade. */
function parseMessage({ type, time_created, data, parts }: StoredMessage): TranscriptEvent[] {
  const message = parseAs(Message, data);
  const stamp = (key: string | undefined): Stamp => ({ id: hash(time_created, key), at: parseAs(Time, time_created) });
  const all = listOf(Part, parts);
  if (type === "assistant") {
    if (message?.summary) return [];
    return all.flatMap(({ state, tool, name, callID, id, text = "", synthetic }) => {
      if (state) return parseTool(tool ?? name ?? "", state, stamp(callID ?? id));
      return synthetic
        ? []
        : toMessage(stamp(text), "reply", joinTexts([text]), message?.modelID ?? message?.model?.id);
    });
  }
  // A subagent in the background reports in a message that the host makes up.
  const reports = all.flatMap(({ text = "", synthetic = type === "synthetic" }) =>
    synthetic && WRAPPED_REPORT.test(text) ? toMessage(stamp(text), "report", parseReport(text)) : [],
  );
  const typed = all.flatMap(({ text, synthetic, ignored }) =>
    type !== "user" || synthetic || ignored ? [] : (text ?? []),
  );
  const prompt = joinTexts(typed, ["system-reminder"]);
  return [...reports, ...toMessage(stamp(prompt), "prompt", prompt)];
}

/** Rows change while the model works, and a prompt's row is written before its parts. */
function isUnfinished({ type, data, parts, time_updated }: StoredMessage, later: StoredMessage[]): boolean {
  if (Date.now() - time_updated > ABANDONED_MS || later.some((next) => next.type === "assistant")) return false;
  if (type === "assistant") return !parseAs(Message, data)?.time?.completed;
  return later.length === 0 && Array.isArray(parts) && parts.length === 0;
}

async function* readExcerpts(file: string, session: Session, cursor: string | undefined): AsyncGenerator<Excerpt> {
  let after = parseAs(Cursor, parseJson(cursor));
  for (;;) {
    const page = readForeignDatabase(file, (select) =>
      readMessages(select, session, after && hasMessage(select, session, after) ? after : undefined),
    );
    const waiting = page.findIndex((message, index) => isUnfinished(message, page.slice(index + 1)));
    const finished = waiting < 0 ? page : page.slice(0, waiting);
    const last = finished.at(-1);
    if (!last) return;
    after = { id: last.id, position: last.position };
    const events = finished.flatMap(parseMessage);
    yield { conversation: session.id, folder: session.directory, events, cursor: JSON.stringify(after) };
    if (page.length < PAGE_MESSAGES) return;
  }
}

const toTranscript = (file: string, session: Session): Transcript => ({
  host: "opencode",
  name: `${file}#${session.id}`,
  // Only on demand, since it takes a pass over the whole conversation.
  get bytes() {
    return readForeignDatabase(file, (select) => measureSession(select, session));
  },
  changedAt: session.time_updated,
  read: (cursor) => readExcerpts(file, session, cursor),
});

function openDatabase(file: string, conversation?: string): Session[] | undefined {
  if (readRange(file, 0, MAGIC.length).toString() !== MAGIC) return undefined;
  return readForeignDatabase(file, (select) => listSessions(select, conversation))?.filter(
    ({ parent_id }) => !parent_id,
  );
}

export const opencode: TranscriptFormat = {
  open: async (file, conversation) => openDatabase(file, conversation)?.map((session) => toTranscript(file, session)),
  find: async ({ home, data = join(home, ".local", "share") }, workingFolders) =>
    listFolder(join(data, "opencode"), /^opencode(?:-.+)?\.db$/).flatMap((file) => {
      try {
        const sessions = openDatabase(file)?.filter(({ directory }) => isInAny(workingFolders, directory));
        return sessions?.map((session) => toTranscript(file, session)) ?? [];
      } catch (error) {
        return ignoreUnreadable(error) ?? [];
      }
    }),
};
