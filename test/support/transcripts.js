import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

// Each builder writes where its host would under `home`, appends at once, and returns itself:
//   claudeCodeTranscript({ home, cwd }).prompt("Fix it").command("npm test", { failed: true }).edit(path).reply("Done")
// All have `file`, `id`, `prompt`, `reply`, `command`, `edit` and `append`. Each record is a second after the last.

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
