import { text as readAll } from "node:stream/consumers";
import { type Config, type Flags, loadConfig } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";
import { recordRun } from "../../hosts/hooks/last-run.ts";
import { formatAnswer, type HookInput, type HookName, isBorrowed, toHookCall } from "../../hosts/hooks/protocol.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { parseObject } from "../../lib/importing.ts";
import { capture } from "./capture.ts";
import { file, prompt, subagentStart } from "./recall.ts";
import { sessionStart } from "./session-start.ts";

interface Hook {
  /** Answers with the text for the host's model, if there is any. */
  handle(call: HookCall, config: Config): Promise<string | undefined>;
  /** The process ends then, whatever it is waiting for. */
  deadlineMs: number;
}

export interface HookFlags extends Flags {
  /** The host in whose settings the command stands. */
  agent?: string | undefined;
}

const HOOKS: Record<HookName, Hook> = {
  "session-start": { handle: sessionStart, deadlineMs: 5000 },
  capture: { handle: capture, deadlineMs: 8000 },
  prompt: { handle: prompt, deadlineMs: 3000 },
  file: { handle: file, deadlineMs: 3000 },
  "subagent-start": { handle: subagentStart, deadlineMs: 3000 },
};

/** Run by hand, there is no input to wait for. A host is sure to send some. */
const INPUT_MS = { byHand: 300, byHost: 2000 };

export const isHookName = (name: string): name is HookName => Object.hasOwn(HOOKS, name);

async function readInput(waitMs: number): Promise<HookInput> {
  const timer = setTimeout(() => process.stdin.destroy(), waitMs);
  const input = parseObject(await readAll(process.stdin).catch(() => ""));
  clearTimeout(timer);
  return input ?? {};
}

async function answerHost(name: HookName, flags: HookFlags): Promise<void> {
  const loaded = loadConfig(flags);
  const input = await readInput(flags.agent ? INPUT_MS.byHost : INPUT_MS.byHand);
  const call = toHookCall(input, flags.agent, loaded.workingFolder);
  const config = { ...loaded, workingFolder: call.folder ?? loaded.workingFolder };
  if (isBorrowed(call, flags.agent) && (await import("../../hosts/hooks/own-hook.ts")).hasOwnHook(call, name, config))
    return;
  if (call.host) recordRun(config.home, call.host, name);
  const text = await HOOKS[name].handle(call, config);
  if (text) process.stdout.write(formatAnswer(text, name, call, input));
}

/** Whatever goes wrong, the host goes on. */
export async function runHook(name: HookName, flags: HookFlags): Promise<void> {
  setTimeout(() => process.exit(0), HOOKS[name].deadlineMs).unref();
  await answerHost(name, flags).catch((error: unknown) => {
    if (!(error instanceof InputError)) process.stderr.write(`${explain(error, { isLocal: true })}\n`);
  });
}
