import { join } from "node:path";
import * as v from "valibot";
import { CommandLine, endTurn, parseToolItem, toShellEvents } from "./codex-tools.ts";
import type { TranscriptFormat } from "./format.ts";
import { lenient, listTexts, parseAs, parseJson, Text, Time } from "./reading/fields.ts";
import { listFolder } from "./reading/folders.ts";
import { findLines, type LineFormat, openLines, type State } from "./reading/json-lines.ts";
import { hash } from "./reading/source.ts";
import { type Stamp, type Step, toEdit, toMessage } from "./reading/steps.ts";
import { joinTexts, readElement } from "./reading/tags.ts";

const ROLLOUT = /rollout-[^/]*\.jsonl(?:\.zst)?$/;
const INJECTED = ["environment_context", "user_instructions", "turn_aborted", "hook_prompt", "oai-mem-citation"];
/** An editor puts its open files and its selection before what was typed. */
const EDITOR_CONTEXT = /^\s*# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:/s;
const FINAL_ANSWER = /^Message Type: FINAL_ANSWER\n.*?^Payload:\n(.+)/ms;

const Meta = v.object({
  type: v.literal("session_meta"),
  payload: v.object({
    id: v.string(),
    cwd: Text,
    history_mode: Text,
    git: lenient(v.object({ branch: Text })),
    source: lenient(v.union([v.object({ subagent: v.unknown() }), v.object({ internal: v.unknown() })])),
  }),
});
const Item = v.object({
  type: v.string(),
  id: v.string(),
  content: v.optional(v.unknown()),
  status: Text,
  command: CommandLine,
  exit_code: lenient(v.number()),
  changes: lenient(v.record(v.string(), v.object({ move_path: Text }))),
});
const Line = v.object({
  type: v.string(),
  timestamp: Time,
  payload: v.looseObject({ type: Text, turn_id: Text, model: Text, message: Text, role: Text, item: lenient(Item) }),
});
type Payload = v.InferOutput<typeof Line>["payload"];
const Notification = v.object({ agent_path: Text, agent_id: Text, status: v.object({ completed: v.string() }) });

/** Old records have no ids, and a fork gives them new times. So an id comes from the turn and what was said in it. */
function parseMessage(type: "prompt" | "reply", content: unknown, stamp: Omit<Stamp, "id">, state: State): Step[] {
  const text = joinTexts(
    listTexts(content).map((block) => block.replace(EDITOR_CONTEXT, "")),
    INJECTED,
  );
  if (!text) return [];
  state.last = hash(state.last, type, text);
  return toMessage({ ...stamp, id: state.last }, type, text, type === "reply" ? state.model : undefined);
}

function parseItem(item: v.InferOutput<typeof Item>, stamp: Stamp, state: State): Step[] {
  if (item.type === "UserMessage") return parseMessage("prompt", item.content, stamp, state);
  if (item.type === "AgentMessage") return parseMessage("reply", item.content, stamp, state);
  if (item.type !== "CommandExecution" && item.type !== "FileChange") return [];
  const failed = item.status !== "completed" || Boolean(item.exit_code);
  const files = Object.entries(item.changes ?? {}).flatMap(([path, { move_path }]) => [path, move_path]);
  const events = [...toShellEvents(stamp, item.command, failed), ...toEdit(stamp, files, failed)];
  // It takes the place of the model's own call, if that is open.
  return [
    { type: "call", call: item.id, settle: () => events },
    { type: "result", call: item.id, failed },
  ];
}

function parseReport(payload: Payload, stampKey: (key: string) => Stamp): Step[] {
  const text = listTexts(payload.content).join("\n");
  const notice = parseAs(Notification, parseJson(readElement(text, "subagent_notification")));
  const report = payload.type === "agent_message" ? FINAL_ANSWER.exec(text)?.[1] : notice?.status.completed;
  return report ? toMessage(stampKey(text), "report", joinTexts([report], INJECTED)) : [];
}

function parse(record: unknown, state: State): Step[] {
  const meta = parseAs(Meta, record)?.payload;
  if (meta) {
    // A fork's own record is followed by a copy of its source's.
    if (!state.mode) Object.assign(state, { mode: meta.history_mode ?? "legacy", branch: meta.git?.branch });
    if (meta.id !== state.session) Object.assign(state, { session: meta.id, turn: meta.id, last: meta.id });
    return [];
  }
  const line = parseAs(Line, record);
  if (!line) return [];
  const { payload } = line;
  const stamp = { at: line.timestamp, branch: state.branch };
  const stampKey = (key: string): Stamp => ({ ...stamp, id: hash(payload.turn_id ?? state.turn, key) });
  if (line.type === "turn_context" || payload.type === "task_started") {
    state.model = payload.model ?? state.model;
    if (!payload.turn_id || payload.turn_id === state.turn) return [];
    Object.assign(state, { turn: payload.turn_id, last: payload.turn_id });
    return endTurn(state);
  }
  if (line.type === "response_item") {
    if (payload.role === "user" || payload.type === "agent_message") return parseReport(payload, stampKey);
    return state.mode === "paginated" ? [] : parseToolItem(payload, stampKey, state);
  }
  switch (line.type === "event_msg" && payload.type) {
    case "user_message":
      return parseMessage("prompt", payload.message, stamp, state);
    case "agent_message":
      return parseMessage("reply", payload.message, stamp, state);
    case "item_completed":
      return payload.item ? parseItem(payload.item, stampKey(payload.item.id), state) : [];
    case "task_complete":
    case "turn_aborted":
      return endTurn(state);
    default:
      return [];
  }
}

const lines: LineFormat = {
  host: "codex",
  paths: ROLLOUT,
  identify(record) {
    const meta = parseAs(Meta, record)?.payload;
    return meta && (meta.source ? "subagent" : { conversation: meta.id, folder: meta.cwd });
  },
  parse,
};

/** Under year, month and day. */
const listRollouts = (folder: string): string[] => [
  ...listFolder(folder, ROLLOUT),
  ...listFolder(folder, /^\d+$/).flatMap(listRollouts),
];

export const codex: TranscriptFormat = {
  open: (file) => openLines(lines, file),
  find({ home, codex = join(home, ".codex") }, workingFolders) {
    const files = ["sessions", "archived_sessions"].flatMap((name) => listRollouts(join(codex, name)));
    return findLines(lines, files, workingFolders);
  },
};
