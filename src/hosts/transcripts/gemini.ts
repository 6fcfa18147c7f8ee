import { join } from "node:path";
import * as v from "valibot";
import { readText } from "../../lib/files.ts";
import type { TranscriptFormat } from "./format.ts";
import { findMemory, listProjects, readWorkingFolder } from "./gemini-folders.ts";
import { lenient, listOf, listTexts, parseAs, parseJson, Text, Time } from "./reading/fields.ts";
import { listFolder } from "./reading/folders.ts";
import { findLines, type LineFormat, openLines, type State } from "./reading/json-lines.ts";
import { readRange } from "./reading/lines.ts";
import { hash, openSource, type Source } from "./reading/source.ts";
import { type Call, type Stamp, type Step, toCommand, toEdit, toMessage } from "./reading/steps.ts";
import { joinTexts } from "./reading/tags.ts";

const MAX_DOCUMENT_BYTES = 256 * 1024 * 1024;
const INJECTED = ["session_context", "hook_context"];
const NOTICE =
  /^(?:System: )?Please continue\.$|^Here is (?:the user's editor context|a summary of changes in the user's)/;
const EXIT_CODE =
  /\nExit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID|<\/untrusted_context>).*)*\s*$/;
/** One that the person ran, which the host passes on with its output and without its exit code. */
const OWN_COMMAND = /^I ran the following shell command:\n```sh\n(.*?)\n```/s;
const REPORT = /^Subagent '.*?' finished\.\nTermination Reason: GOAL\nResult:\n(.+)/s;

const Header = v.object({ sessionId: v.string(), projectHash: v.string(), kind: Text });
const Messages = v.object({ messages: v.array(v.unknown()) });
const Rewrite = v.union([v.object({ $patch: v.unknown() }), v.object({ $rewindTo: v.unknown() })]);
const Message = v.object({
  id: v.string(),
  type: v.picklist(["user", "gemini"]),
  timestamp: Time,
  model: Text,
  content: v.optional(v.unknown()),
  displayContent: v.optional(v.unknown()),
  toolCalls: v.optional(v.unknown()),
});
type Message = v.InferOutput<typeof Message>;
const ToolCall = v.object({
  id: v.string(),
  name: v.string(),
  status: Text,
  args: lenient(v.object({ command: Text, file_path: Text })),
  result: v.optional(v.unknown()),
});
const Response = v.object({ functionResponse: v.object({ response: v.object({ output: v.string() }) }) });

function parseCall({ id, name, status = "", args, result }: v.InferOutput<typeof ToolCall>, stamp: Stamp): Step[] {
  const settle: Call["settle"] = ({ failed, text = "" }) => {
    if (name === "run_shell_command") return toCommand(stamp, args?.command, failed);
    if (name === "write_file" || name === "replace") return toEdit(stamp, [args?.file_path], failed);
    const report = name.endsWith("_agent") ? REPORT.exec(text)?.[1] : undefined;
    const answer = parseAs(v.object({ response: v.string() }), parseJson(report))?.response;
    return toMessage(stamp, "report", joinTexts(listTexts(answer ?? report)));
  };
  const call: Call = { type: "call", call: id, settle };
  if (!/^(?:success|error|cancelled)$/.test(status)) return [call];
  const text = listOf(Response, result)[0]?.functionResponse.response.output;
  // A command that ran is a success, whatever its exit code.
  const code = name === "run_shell_command" ? Number(EXIT_CODE.exec(text ?? "")?.[1] ?? 0) : 0;
  return [call, { type: "result", call: id, failed: status !== "success" || code !== 0, text }];
}

function parsePrompt({ content, displayContent }: Message, stamp: Stamp): Step[] {
  const whole = joinTexts(listTexts(displayContent ?? content), INJECTED);
  const [text = ""] = whole.split("\n--- Content from referenced files ---", 1);
  const command = OWN_COMMAND.exec(text)?.[1];
  if (command) return toCommand(stamp, command, false);
  return text && !NOTICE.test(text) ? [{ type: "turn" }, ...toMessage(stamp, "prompt", text.trim())] : [];
}

/** A message is written again whenever one of its calls moves on, so the state lists what it has given already. */
function parseMessage(message: Message, state: State): Step[] {
  const { id, type, content, model } = message;
  const isFirst = state.message === undefined;
  if (state.message !== id) Object.assign(state, { message: id, given: "" });
  const once = (key: string, parseSteps: (stamp: Stamp) => Step[]): Step[] => {
    const stamp = { id: hash(id, key), at: message.timestamp };
    const steps = state.given?.includes(stamp.id) ? [] : parseSteps(stamp);
    if (steps.some((step) => step.type !== "call")) state.given += ` ${stamp.id}`;
    return steps;
  };
  if (type === "user") {
    // A compaction writes the history again under new ids, from its summary or its first message on.
    const start = listTexts(content).join();
    if (/^<state_snapshot>/m.test(start) || (!isFirst && start.startsWith("<session_context>"))) state.copying = "yes";
    return state.copying ? [] : once("", (stamp) => parsePrompt(message, stamp));
  }
  // The host made it up, or copied it.
  if (Array.isArray(content) && !model) return [];
  state.copying = undefined;
  return [
    ...once("", (stamp) => toMessage(stamp, "reply", joinTexts(listTexts(content)), model)),
    ...listOf(ToolCall, message.toolCalls).flatMap((call) => once(call.id, (stamp) => parseCall(call, stamp))),
  ];
}

/** What is later rewound or patched was still said, and its edits were made, so it stays. */
function parse(record: unknown, state: State): Step[] {
  const replaced = parseAs(v.object({ $set: Messages }), record)?.$set.messages;
  const messages = listOf(Message, replaced && state.message === undefined ? replaced : [record]);
  if (replaced || v.is(Rewrite, record)) state.copying = undefined;
  return messages.flatMap((message) => parseMessage(message, state));
}

/** An older file is one JSON document, written anew for each message. Its offsets count records. */
function openDocumentOrLines(file: string): Source {
  const head = readRange(file, 0, 1024).toString().replaceAll("\0", "");
  if (!head.includes('"projectHash"') || !/^[^{]{0,8}\{[^{]*"messages"/.test(head)) return openSource(file);
  const text = readText(file, MAX_DOCUMENT_BYTES);
  const document = parseJson(text);
  const records = document ? [document, ...(parseAs(Messages, document)?.messages ?? [])] : [];
  const fingerprint = hash(text);
  return {
    isSeekable: false,
    lines: () => records.map((record, index) => ({ record, start: index, end: index + 1 })),
    fingerprint: () => fingerprint,
  };
}

const linesIn = (folder?: string): LineFormat => ({
  host: "gemini",
  paths: /\/chats\/session-[^/]*\.jsonl?$/,
  openSource: openDocumentOrLines,
  identify(record, file) {
    const header = parseAs(Header, record);
    if (header?.kind === "subagent") return "subagent";
    return header && { conversation: header.sessionId, folder: folder ?? readWorkingFolder(join(file, "..", "..")) };
  },
  parse,
});

export const gemini: TranscriptFormat = {
  open: (file) => openLines(linesIn(), file),
  async find(folders, workingFolders) {
    const found = listProjects(folders, workingFolders).map(({ project, folder }) =>
      findLines(linesIn(folder), listFolder(join(project, "chats"), /\.jsonl?$/), workingFolders),
    );
    return (await Promise.all(found)).flat();
  },
  findMemory,
};
