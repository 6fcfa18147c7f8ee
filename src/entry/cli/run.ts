import { parseArgs } from "node:util";
import { explain } from "../../lib/errors.ts";
import { type HookFlags, isHookName, runHook } from "../hooks/run-hook.ts";

const OPTIONS = {
  home: { type: "string" },
  dotenv: { type: "string" },
  toolsets: { type: "string" },
  agent: { type: "string" },
} as const;

/** Reads a command line that has only the global options, as hosts write it. Undefined for any other. */
function readPlainStart(args: string[]): { command: string; flags: HookFlags } | undefined {
  try {
    const { positionals, values } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    return { command: positionals.join(" "), flags: values };
  } catch {
    return undefined;
  }
}

/** A host waits for a hook, and for the server over stdio, so these two start without the command-line parser. */
export async function run(): Promise<unknown> {
  const plain = readPlainStart(process.argv.slice(2));
  const hook = plain?.command.match(/^hook (.+)/)?.[1];
  if (plain && hook && isHookName(hook)) return runHook(hook, plain.flags);
  if (plain?.command === "") return (await import("./serve.ts")).serveAsConfigured(plain.flags);
  return (await import("./program.ts")).createProgram().parseAsync();
}

export async function fail(error: unknown): Promise<void> {
  process.exitCode = 1;
  const text = explain(error, { isLocal: true });
  (await import("./terminal.ts")).warn(text);
}
