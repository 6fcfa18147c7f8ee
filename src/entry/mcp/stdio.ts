import { Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Engine } from "../../app/engine.ts";
import { MAX_MESSAGE_BYTES } from "../../tool/limits.ts";
import { answerDirectly, type DirectAnswer } from "./calls.ts";
import { createServer } from "./server.ts";

/** How long requests that were sent before the input ended may take to be answered. */
const GRACE_MS = 1000;

/** The SDK copies its whole buffer for every chunk, so a huge message would take seconds to refuse. */
function wholeLines(): Transform {
  let held: Buffer[] = [];
  let heldBytes = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      held.push(chunk);
      heldBytes += chunk.length;
      if (chunk.includes("\n") || heldBytes > MAX_MESSAGE_BYTES) {
        this.push(Buffer.concat(held));
        [held, heldBytes] = [[], 0];
      }
      done();
    },
  });
}

class WatchedTransport extends StdioServerTransport {
  readonly unanswered = new Set<unknown>();
  onClosed = (): void => {};
  answerDirectly = (_message: JSONRPCMessage): Promise<DirectAnswer> | undefined => undefined;
  /** The handshake of the older era has been answered. */
  #isInitialised = false;

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ("method" in message && "id" in message) this.unanswered.add(message.id);
      if ("method" in message && message.method === "notifications/cancelled")
        this.unanswered.delete(message.params?.requestId);
      const direct = this.#isInitialised && this.answerDirectly(message);
      if (direct) direct.then((answer) => this.#sendUnlessCancelled(answer)).catch((error) => this.onerror?.(error));
      else deliver?.(message);
    };
    return super.start();
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if ("result" in message && "protocolVersion" in message.result) this.#isInitialised = true;
    await super.send(message);
    if (!("method" in message)) this.unanswered.delete(message.id);
  }

  override async close(): Promise<void> {
    await super.close();
    this.onClosed();
  }

  /** A client takes an answer to a request that it has cancelled for an error. */
  async #sendUnlessCancelled(answer: DirectAnswer): Promise<void> {
    if (this.unanswered.has(answer.id)) await this.send(answer);
  }
}

/** Serves one client, and resolves when it has gone. */
export async function serveOverStdio(engine: Engine): Promise<void> {
  const context = engine.contextFor();
  const { stdin, stdout, stderr } = process;
  engine.startBackgroundWork();
  if (stdin.isTTY) stderr.write("Waiting for an MCP client on standard input. For commands, run throughline --help.\n");
  // Each answer that waits for a slow reader holds a listener.
  stdout.setMaxListeners(0);
  const input = stdin.pipe(wholeLines(), { end: false });
  const transport = new WatchedTransport(input, stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  transport.answerDirectly = (message) => answerDirectly(message, context);
  const onerror = (error: Error): void => void stderr.write(`${error.message}\n`);
  const server = serveStdio(() => createServer(context), { transport, onerror });
  await new Promise<void>((resolve) => {
    transport.onClosed = resolve;
    stdin.once("end", resolve).once("error", resolve);
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
  for (const end = Date.now() + GRACE_MS; transport.unanswered.size > 0 && Date.now() < end; ) await sleep(5);
  await server.close();
  stdin.destroy();
}
