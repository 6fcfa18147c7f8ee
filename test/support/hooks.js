import { expect } from "vitest";
import { claudeCodeTranscript } from "./transcripts.js";
import { world } from "./world.js";

/** A new conversation in Claude Code, by default on a new machine, in a repository called `api`. */
export function withConversation(machine = world(), cwd = machine.repository("api")) {
  return { machine, cwd, chat: Object.assign(claudeCodeTranscript({ home: machine.root, cwd }), { cwd }) };
}

/** Runs a hook as Claude Code would in a conversation, and answers what it prints. A hook must never fail. */
export async function runHook(machine, name, chat, { env, isProcess, ...fields } = {}) {
  const cwd = chat.cwd ?? chat.records[0].cwd;
  const input = JSON.stringify({ session_id: chat.id, transcript_path: chat.file, cwd, ...fields });
  const { code, stdout, stderr } = await machine[isProcess ? "runProcess" : "run"](["hook", name], { input, env });
  expect([code, stderr]).toEqual([0, ""]);
  return stdout;
}

export const startHook = (machine, chat, fields) => runHook(machine, "session-start", chat, fields);

export async function capture(machine, chat, options) {
  expect(await runHook(machine, "capture", chat, options)).toBe("");
}
