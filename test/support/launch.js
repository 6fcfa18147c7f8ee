// The two ways to start the product. Most tests run it inside their own process, which saves loading it each time.
// `TEST_REAL_PROCESSES=1 npm test` gives every run a real process, to show that the two ways agree.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { MAIN } from "../../scripts/run.mjs";
import { startInProcess } from "./in-process/start.js";

export const startProcess = (args, options) => spawn(process.execPath, [MAIN, ...args], options);

export function start(args, options) {
  // A hook ends its process by a timer, and Node reads its own options only as it starts.
  const needsProcess = args.includes("hook") || options.env.NODE_OPTIONS !== process.env.NODE_OPTIONS;
  return (needsProcess || process.env.TEST_REAL_PROCESSES ? startProcess : startInProcess)(args, options);
}

/** Gives a command its input, and waits for its end. A command that a signal ended has the signal as its code. */
export async function finish(child, input) {
  // A command need not read its input.
  child.stdin.on("error", () => {}).end(input);
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, "exit"),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { code: code ?? signal, stdout, stderr };
}

/** A client's end of a server's streams. Lines of JSON are the same in both directions. */
export class ChildTransport extends StdioServerTransport {
  #child;
  #exited;

  constructor(child) {
    super(child.stdout, child.stdin);
    this.#child = child;
    this.#exited = once(child, "exit").then(() => super.close());
    child.stderr.pipe(process.stderr, { end: false });
  }

  async close() {
    this.#child.stdin.end();
    await this.#exited;
  }
}
