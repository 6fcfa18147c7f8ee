import * as v from "valibot";
import type { TranscriptEvent } from "../../features/threads/capture/transcript.ts";
import { lenient, listTexts, parseAs, parseJson, Text } from "./reading/fields.ts";
import type { State } from "./reading/json-lines.ts";
import { listPatchedFiles, type Stamp, type Step, toCommand, toEdit } from "./reading/steps.ts";

const SHELL_TOOL = /^(?:exec_command|shell|shell_command|container\.exec)$/;
/** In the state: the call that started a process, by the process's id and by each call that polls it. */
const RUNNING = "running ";

export const CommandLine = lenient(v.union([v.string(), v.array(v.string())]));
const Arguments = v.object({ cmd: Text, command: CommandLine, input: Text, session_id: lenient(v.number()) });
const ToolItem = v.object({
  type: v.string(),
  call_id: v.string(),
  name: Text,
  arguments: Text,
  input: Text,
  action: lenient(Arguments),
  output: v.optional(v.unknown()),
});
const ExitCode = v.object({ metadata: v.object({ exit_code: v.number() }) });

/** Takes off the shell that the host wraps a command in. A patch may also be applied as a command. */
export function toShellEvents(stamp: Stamp, line: string | string[] | undefined, failed: boolean): TranscriptEvent[] {
  const isWrapped = Array.isArray(line) && /^(?:-l?c|-Command|\/c)$/i.test(line.at(-2) ?? "");
  const command = Array.isArray(line) ? line.slice(isWrapped ? -1 : 0).join(" ") : line;
  if (command?.startsWith("apply_patch")) return toEdit(stamp, listPatchedFiles(command.replace(" ", "\n")), failed);
  return toCommand(stamp, command, failed);
}

function parseOutput(call: string, output: string, state: State): Step[] {
  const started = state[RUNNING + call] ?? call;
  delete state[RUNNING + call];
  const [heading = ""] = output.split(/^Output:/m, 1);
  const process = /^Process running with session ID (\d+)/m.exec(heading)?.[1];
  if (process) {
    state[RUNNING + process] = started;
    return [];
  }
  const code =
    parseAs(ExitCode, parseJson(output))?.metadata.exit_code ??
    /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(heading)?.[1];
  // With no code it was refused or never started, unless all that failed was a poll.
  if (code === undefined && started !== call) return [];
  const failed = code === undefined ? !output.startsWith("Success.") : Number(code) !== 0;
  return [{ type: "result", call: started, failed }];
}

/** Before Codex recorded finished commands and edits, they are only in the model's own calls and their outputs. */
export function parseToolItem(payload: unknown, stampCall: (call: string) => Stamp, state: State): Step[] {
  const item = parseAs(ToolItem, payload);
  if (!item) return [];
  const { call_id: call, name = "" } = item;
  if (item.type.endsWith("_output")) return parseOutput(call, listTexts(item.output).join("\n"), state);
  const stamp = stampCall(call);
  const input = item.action ?? parseAs(Arguments, parseJson(item.arguments));
  if (name === "apply_patch") {
    const files = listPatchedFiles(item.input ?? input?.input);
    return [{ type: "call", call, settle: ({ failed }) => toEdit(stamp, files, failed) }];
  }
  if (SHELL_TOOL.test(name) || item.type === "local_shell_call") {
    return [{ type: "call", call, settle: ({ failed }) => toShellEvents(stamp, input?.cmd ?? input?.command, failed) }];
  }
  if (name === "write_stdin") state[RUNNING + call] = state[RUNNING + input?.session_id];
  return [];
}

/** A process that outlives its turn, such as a server, has not failed. */
export function endTurn(state: State): Step[] {
  const steps: Step[] = [];
  for (const [key, call] of Object.entries(state)) {
    if (!key.startsWith(RUNNING)) continue;
    delete state[key];
    if (call) steps.push({ type: "result", call, failed: false });
  }
  return [...steps, { type: "turn" }];
}
