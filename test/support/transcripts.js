import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

// Each builder writes where its host would under `home`, appends at once, and returns itself:
//   claudeCodeTranscript({ home, cwd }).prompt("Fix it").command("npm test", { failed: true }).edit(path).reply("Done")
// All have `file`, `id`, `prompt`, `reply`, `command`, `edit` and `report`, but Cursor records no reports.
// Each record is a second after the last.

function clock(start = "2026-03-02T09:00:00.000Z") {
  let time = new Date(start).getTime() - 1000;
  return () => {
    time += 1000;
    return new Date(time).toISOString();
  };
}

/** Gives the methods `append`, and makes each return the builder unless it returns something itself. */
function builder(file, id, methods) {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, "");
  const records = [];
  const append = (...added) => {
    records.push(...added);
    appendFileSync(file, added.map((record) => `${JSON.stringify(record)}\n`).join(""));
  };
  const self = { file, id, records };
  for (const [name, method] of Object.entries({ append, ...methods(append, self) })) {
    self[name] = (...args) => method(...args) ?? self;
  }
  return self;
}

export function claudeCodeTranscript({ home, cwd, id = randomUUID(), branch = "main", start }) {
  const now = clock(start);
  const file = join(home, ".claude", "projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
  return builder(file, id, (append, self) => {
    const entry = (type, fields) =>
      append({
        parentUuid: self.records.at(-1)?.uuid ?? null,
        isSidechain: false,
        type,
        uuid: randomUUID(),
        timestamp: now(),
        cwd,
        sessionId: id,
        gitBranch: branch,
        ...fields,
      });
    const user = (content, more) => entry("user", { message: { role: "user", content }, ...more });
    const assistant = (block, more) =>
      entry("assistant", { message: { role: "assistant", model: "claude-test", content: [block] }, ...more });
    const call = (name, input, callId = `toolu_${randomUUID()}`) => {
      assistant({ type: "tool_use", id: callId, name, input });
      return callId;
    };
    const result = (callId, { failed = false, output = "tool output", ...more } = {}) =>
      user([{ type: "tool_result", tool_use_id: callId, content: output, is_error: failed }], more);
    return {
      entry,
      /** Returns the id that `result` takes. */
      call,
      result,
      prompt: user,
      reply: (text, more) => assistant({ type: "text", text }, more),
      thinking: (thinking) => assistant({ type: "thinking", thinking }),
      command: (command, outcome) => result(call("Bash", { command }), outcome),
      edit: (path, outcome) => result(call("Edit", { file_path: path, old_string: "a", new_string: "b" }), outcome),
      report: (text) => result(call("Agent", { prompt: "Look into it." }), { output: [{ type: "text", text }] }),
      hookContext: (text) => entry("attachment", { attachment: { type: "hook_additional_context", content: [text] } }),
      checkout(name) {
        branch = name;
      },
      compact(summary = "What was said so far.") {
        entry("system", { subtype: "compact_boundary", parentUuid: null });
        user(`This session is being continued from a previous conversation. ${summary}`, { isCompactSummary: true });
      },
      /** Returns a new conversation that begins with a copy of this one. */
      fork(forkId = randomUUID()) {
        const copy = claudeCodeTranscript({ home, cwd, id: forkId, branch, start: now() });
        return copy.append(...self.records.map((record) => ({ ...record, sessionId: forkId })));
      },
    };
  });
}

/** With `legacy`, in the form of Codex 0.146 and earlier. */
export function codexTranscript({ home, cwd, id = randomUUID(), branch = "main", start, legacy = false, meta }) {
  const now = clock(start);
  const file = join(home, ".codex", "sessions", "2026", "03", "02", `rollout-2026-03-02T09-00-00-${id}.jsonl`);
  return builder(file, id, (append, self) => {
    let turn;
    const line = (type, payload) => append({ timestamp: now(), type, payload });
    const item = (type, fields) =>
      line("event_msg", { type: "item_completed", turn_id: turn, item: { type, id: randomUUID(), ...fields } });
    const inject = (text, role = "user") =>
      line("response_item", { type: "message", role, content: [{ type: "input_text", text }] });
    const call = (name, input, callId = `call_${randomUUID()}`) => {
      line("response_item", { type: "function_call", name, arguments: JSON.stringify(input), call_id: callId });
      return callId;
    };
    const result = (callId, { failed = false, output = `Exit code: ${Number(failed)}\nOutput:\ntool output` } = {}) =>
      line("response_item", { type: "function_call_output", call_id: callId, output });
    const status = (failed) => (failed ? "failed" : "completed");
    const mode = legacy ? {} : { history_mode: "paginated" };
    line("session_meta", { id, cwd, source: "cli", git: { branch }, ...mode, ...meta });
    inject(`<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`);
    return {
      line,
      call,
      result,
      hookContext: (text) => inject(text, "developer"),
      prompt(text) {
        turn = randomUUID();
        line("event_msg", { type: "task_started", turn_id: turn });
        line("turn_context", { turn_id: turn, cwd, model: "gpt-test" });
        inject(text);
        if (legacy) line("event_msg", { type: "user_message", message: text });
        else item("UserMessage", { content: [{ type: "text", text }] });
      },
      reply(text) {
        if (legacy) line("event_msg", { type: "agent_message", message: text });
        else item("AgentMessage", { content: [{ type: "Text", text }] });
        line("response_item", { type: "message", role: "assistant", content: [{ type: "output_text", text }] });
      },
      command(command, { failed = false } = {}) {
        if (legacy) return result(call("shell_command", { command }), { failed });
        item("CommandExecution", {
          command: ["/bin/bash", "-lc", command],
          status: status(failed),
          exit_code: Number(failed),
        });
      },
      edit(path, { failed = false } = {}) {
        if (!legacy) return item("FileChange", { changes: { [path]: { type: "update" } }, status: status(failed) });
        result(call("apply_patch", { input: `*** Begin Patch\n*** Update File: ${path}\n*** End Patch` }), { failed });
      },
      report(completed) {
        const notice = JSON.stringify({ agent_path: randomUUID(), status: { completed } });
        inject(`<subagent_notification>\n${notice}\n</subagent_notification>`);
      },
      /** Returns a new conversation. A legacy one begins with a copy of this one, under new times. */
      fork(forkId = randomUUID()) {
        const copy = codexTranscript({
          home,
          cwd,
          id: forkId,
          branch,
          start: now(),
          legacy,
          meta: { forked_from_id: id },
        });
        return legacy ? copy.append(...self.records.map((record) => ({ ...record, timestamp: now() }))) : copy;
      },
    };
  });
}

export function geminiTranscript({ home, cwd, id = randomUUID(), start }) {
  const now = clock(start);
  const projectHash = createHash("sha256").update(cwd).digest("hex");
  const project = join(home, ".gemini", "tmp", `${basename(cwd)}-${projectHash.slice(0, 4)}`);
  return builder(join(project, "chats", `session-2026-03-02T09-00-${id.slice(0, 8)}.jsonl`), id, (append) => {
    const message = (type, content, more) => {
      const record = { id: randomUUID(), timestamp: now(), type, content, ...more };
      append(record, { $set: { lastUpdated: record.timestamp } });
      return record;
    };
    const say = (text) => message("gemini", text, { model: "gemini-test" });
    const call = (name, args) => {
      const record = { ...say(""), toolCalls: [{ id: randomUUID(), name, args, status: "scheduled" }] };
      append(record);
      return record;
    };
    const result = (
      record,
      { failed = false, status = "success", output = `Output: tool output${failed ? "\nExit Code: 1" : ""}` } = {},
    ) =>
      append({
        ...record,
        toolCalls: [{ ...record.toolCalls[0], status, result: [{ functionResponse: { response: { output } } }] }],
      });
    writeFileSync(join(project, ".project_root"), cwd);
    append({ sessionId: id, projectHash, startTime: now(), kind: "main" });
    message("user", [{ text: "<session_context>\nThis is the Gemini CLI.\n</session_context>" }]);
    return {
      call,
      result,
      prompt: (text) => void message("user", [{ text }]),
      reply: (text) => void say(text),
      command: (command, outcome) => result(call("run_shell_command", { command }), outcome),
      edit: (path, { failed } = {}) =>
        result(call("replace", { file_path: path }), { status: failed ? "error" : "success" }),
      report: (text) =>
        result(call("invoke_agent", {}), {
          output: `Subagent 'generalist' finished.\nTermination Reason: GOAL\nResult:\n${text}`,
        }),
    };
  });
}

/** Cursor records no results, and a time only if `prompt` is given one as Cursor writes it. */
export function cursorTranscript({ home, cwd, id = randomUUID(), trusted = true }) {
  const project = join(home, ".cursor", "projects", cwd.replace(/[^a-zA-Z0-9]+/g, "-").replace(/^-/, ""));
  return builder(join(project, "agent-transcripts", id, `${id}.jsonl`), id, (append) => {
    const line = (role, block) => append({ role, message: { content: [block] } });
    const call = (name, input) => line("assistant", { type: "tool_use", name, input });
    if (trusted) writeFileSync(join(project, ".workspace-trusted"), JSON.stringify({ workspacePath: cwd }));
    return {
      call,
      prompt: (text, time) =>
        line("user", {
          type: "text",
          text: `${time ? `<timestamp>${time}</timestamp>\n` : ""}<user_query>\n${text}\n</user_query>`,
        }),
      reply: (text) => line("assistant", { type: "text", text }),
      command: (command) => call("Shell", { command }),
      edit: (path) => call("StrReplace", { path, old_string: "a", new_string: "b" }),
    };
  });
}

const SESSION = "id text primary key, parent_id text, directory text, time_updated integer";
const MESSAGE = "id text primary key, session_id text, time_created integer, time_updated integer, data text";
const OPENCODE_TABLES = {
  1: `create table if not exists session (${SESSION});
      create table if not exists message (${MESSAGE});
      create table if not exists part (id text primary key, message_id text, session_id text, data text);`,
  2: `create table if not exists session_v2 (${SESSION});
      create table if not exists session_message (${MESSAGE}, type text, seq integer);`,
};

/** Adds rows, given by table, to OpenCode's database. A row replaces the one with its id. */
export function writeOpencodeRows(file, version, tables) {
  mkdirSync(dirname(file), { recursive: true });
  const database = new DatabaseSync(file);
  database.exec(`pragma synchronous = off; create table if not exists project (id text); ${OPENCODE_TABLES[version]}`);
  for (const [table, rows] of Object.entries(tables)) {
    for (const row of rows) {
      const values = Object.values(row).map((value) =>
        value && typeof value === "object" ? JSON.stringify(value) : value,
      );
      database.prepare(`replace into ${table} (${Object.keys(row)}) values (${values.map(() => "?")})`).run(...values);
    }
  }
  database.close();
}

/** `file` is the database, which all of a home's conversations share. */
export function opencodeTranscript({ home, cwd, id = `ses_${randomUUID()}`, start, version = 2, parent = null }) {
  const now = clock(start);
  const file = join(home, ".local", "share", "opencode", "opencode.db");
  let count = 0;
  const write = (tables, time) => {
    const session = { id, parent_id: parent, directory: cwd, time_updated: time };
    writeOpencodeRows(file, version, { [version === 1 ? "session" : "session_v2"]: [session], ...tables });
  };
  const save = ({ seq, time, role }, part, isFinished = true) => {
    const row = { id: `msg_${id}_${seq}`, session_id: id, time_created: time, time_updated: Date.now() };
    const times = { created: time, completed: isFinished ? time : undefined };
    if (version === 1) {
      const parts = [{ id: `prt_${row.id}`, message_id: row.id, session_id: id, data: part }];
      return write({ message: [{ ...row, data: { role, time: times } }], part: parts }, time);
    }
    const data = role === "user" ? { time: times, text: part.text } : { time: times, content: [part] };
    write({ session_message: [{ ...row, type: role, seq, data }] }, time);
  };
  const next = (role) => ({ seq: ++count, time: Date.parse(now()), role });
  const toPart = ({ seq, name, input }, state) => ({
    type: "tool",
    ...(version === 1 ? { tool: name, callID: `call_${seq}` } : { name, id: `call_${seq}` }),
    state: { input, ...state },
  });
  const call = (name, input) => {
    const message = { ...next("assistant"), name, input };
    save(message, toPart(message, { status: "running" }), false);
    return message;
  };
  const result = (message, { failed = false, status = "completed", output = "tool output" } = {}) => {
    const text = version === 1 ? { output } : { content: [{ type: "text", text: output }] };
    save(message, toPart(message, { status, metadata: { exit: Number(failed) }, ...text }));
  };
  write({}, Date.parse(now()));
  return builder(file, id, () => ({
    call,
    result,
    prompt: (text) => save(next("user"), { type: "text", text }),
    reply: (text) => save(next("assistant"), { type: "text", text }),
    command: (command, outcome) => result(call("bash", { command }), outcome),
    edit: (filePath, { failed } = {}) => result(call("edit", { filePath }), { status: failed ? "error" : "completed" }),
    report: (text) =>
      result(call("task", {}), {
        output: `<task id="ses_1" state="completed">\n<task_result>\n${text}\n</task_result>\n</task>`,
      }),
  }));
}
