import * as v from "valibot";
import { findMemory, listProjects, listSessions } from "./claude-code-folders.ts";
import type { TranscriptFormat } from "./format.ts";
import { Flag, lenient, listOf, listTexts, parseAs, Text, Time } from "./reading/fields.ts";
import { findLines, type LineFormat, openLines, type State } from "./reading/json-lines.ts";
import { type Call, type Result, type Stamp, type Step, toCommand, toEdit, toMessage } from "./reading/steps.ts";
import { joinTexts, readElement } from "./reading/tags.ts";

const SESSION_FILE = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/;
const INJECTED = [
  ...["system-reminder", "user-prompt-submit-hook", "session-start-hook", "teammate-message"],
  ...["ide_opened_file", "ide_selection", "ide_diagnostics", "bash-stdout", "bash-stderr", "bash-notification"],
  ...["local-command-caveat", "local-command-stdout", "local-command-stderr"],
];
const NOTICE = /^(?:\[Request interrupted by user|This session is being continued from a previous conversation)/;
const AGENT_FOOTER = /^agentId: \S+ \(/;
/** What a person types when refusing a tool call reaches the transcript only in its result. */
const REFUSAL = /^The user doesn't want to proceed with this tool use\..{0,300}? the user said:\n(.+)/s;

const Origin = lenient(v.object({ kind: v.string() }));
const Entry = v.object({
  type: v.string(),
  uuid: v.string(),
  sessionId: v.string(),
  parentUuid: Text,
  cwd: Text,
  gitBranch: Text,
  timestamp: Time,
  isSidechain: Flag,
  isMeta: Flag,
  isCompactSummary: Flag,
  isApiErrorMessage: Flag,
  origin: Origin,
  message: lenient(v.object({ model: Text, content: v.unknown() })),
  attachment: lenient(
    v.object({ type: v.literal("queued_command"), prompt: v.unknown(), isMeta: Flag, origin: Origin }),
  ),
  toolUseResult: lenient(v.object({ status: Text, interrupted: Flag })),
});
type Entry = v.InferOutput<typeof Entry>;

const Preamble = v.union([
  v.object({ type: v.literal("summary"), leafUuid: v.string() }),
  v.object({ type: v.literal("file-history-snapshot") }),
  v.object({ type: v.picklist(["queue-operation", "permission-mode", "last-prompt"]), sessionId: v.string() }),
]);
const ToolUse = v.object({
  type: v.literal("tool_use"),
  id: v.string(),
  name: v.string(),
  input: v.object({ command: Text, file_path: Text, notebook_path: Text }),
});
const ToolResult = v.object({
  type: v.literal("tool_result"),
  tool_use_id: v.string(),
  is_error: Flag,
  content: v.optional(v.unknown()),
});

function parseCall({ id, name, input }: v.InferOutput<typeof ToolUse>, record: Stamp): Call[] {
  const stamp = { ...record, id: `${record.id}:${id}` };
  const call = (settle: Call["settle"]): Call[] => [{ type: "call", call: id, settle }];
  if (/^(?:Bash|PowerShell)$/.test(name)) return call(({ failed }) => toCommand(stamp, input.command, failed));
  if (/^(?:Task|Agent)$/.test(name))
    return call(({ failed, text }) => (failed ? [] : toMessage(stamp, "report", text)));
  if (!/^(?:Write|(?:Multi|Notebook)?Edit)$/.test(name)) return [];
  return call(({ failed }) => toEdit(stamp, [input.file_path, input.notebook_path], failed));
}

function parseResults({ message, toolUseResult }: Entry): Result[] {
  // An agent that is sent to the background reports later, in a notification.
  const { status = "completed", interrupted = false } = toolUseResult ?? {};
  return listOf(ToolResult, message?.content).map(({ tool_use_id, is_error, content }) => {
    const texts = status === "completed" ? listTexts(content).filter((text) => !AGENT_FOOTER.test(text)) : [];
    const text = joinTexts(texts, [...INJECTED, "usage"]);
    return { type: "result", call: tool_use_id, failed: is_error || interrupted, text };
  });
}

/** What stands in the user's place, much of which no person wrote. */
function parseInput(content: unknown, stamp: Stamp, isPersons: boolean): Step[] {
  const text = joinTexts(
    listTexts(content).filter((block) => !NOTICE.test(block)),
    INJECTED,
  );
  if (text.startsWith("<task-notification>")) {
    const report = readElement(text, "status") === "completed" ? readElement(text, "result") : undefined;
    return toMessage(stamp, "report", report);
  }
  if (!isPersons) return [];
  // The host does not record how a command that the person ran has ended.
  if (text.startsWith("<bash-input>")) return toCommand(stamp, readElement(text, "bash-input"), false);
  if (!/^<command-(?:name|message)>/.test(text)) return toMessage(stamp, "prompt", text);
  const typed = readElement(text, "command-args");
  // A command that sets the model to work begins with its message. One for the host alone, such as /clear, does not.
  if (!typed && !text.startsWith("<command-message>")) return [];
  const name = readElement(text, "command-name")?.replace(/^\/?/, "/");
  return toMessage(stamp, "prompt", [name, typed].filter(Boolean).join(" "));
}

function parse(record: unknown, state: State): Step[] {
  const entry = parseAs(Entry, record);
  if (!entry || entry.isSidechain || entry.isCompactSummary || entry.isApiErrorMessage) return [];
  const { type, message, attachment } = entry;
  const branch = entry.gitBranch === "HEAD" ? undefined : entry.gitBranch || undefined;
  const stamp = { id: entry.uuid, at: entry.timestamp, branch, folder: entry.cwd };
  if (type === "assistant") {
    if (state.warmUp || message?.model === "<synthetic>") return [];
    return [
      ...toMessage(stamp, "reply", joinTexts(listTexts(message?.content)), message?.model),
      ...listOf(ToolUse, message?.content).flatMap((use) => parseCall(use, stamp)),
    ];
  }
  if (type !== "user" && !attachment) return [];
  const content = attachment ? attachment.prompt : message?.content;
  const results = parseResults(entry);
  if (results.length > 0) {
    const said = results.flatMap(({ failed, text = "" }) => (failed && REFUSAL.exec(text)?.[1]) || []);
    return [...results, ...toMessage(stamp, "prompt", joinTexts(said))];
  }
  state.warmUp = !entry.parentUuid && listTexts(content).join() === "Warmup" ? "yes" : undefined;
  const { isMeta, origin } = attachment ?? entry;
  const steps = parseInput(content, stamp, !state.warmUp && !isMeta && (origin?.kind ?? "human") === "human");
  return !attachment && steps[0]?.type === "prompt" ? [{ type: "turn" }, ...steps] : steps;
}

const lines: LineFormat = {
  host: "claude-code",
  paths: new RegExp(`/${SESSION_FILE.source}`),
  identify(record, file) {
    const entry = parseAs(Entry, record);
    if (!entry?.cwd) return v.is(Preamble, record) ? "preamble" : undefined;
    // Records that were copied from an earlier session may keep its id.
    const conversation = SESSION_FILE.exec(file)?.[1] ?? entry.sessionId;
    return entry.isSidechain ? "subagent" : { conversation, folder: entry.cwd };
  },
  parse,
};

export const claudeCode: TranscriptFormat = {
  open: (file) => openLines(lines, file),
  find: (folders, working) => findLines(lines, listProjects(folders, working).flatMap(listSessions), working),
  findMemory,
};
