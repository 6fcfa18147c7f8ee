import { randomUUID } from "node:crypto";
import { expect, onTestFinished, vi } from "vitest";
import { startProvider } from "./provider.js";
import { world } from "./world.js";

/** A server whose models are the script's, in its order. A name is `provider:id`, or an id for `openai`. */
export async function withModels(script, settings) {
  const names = Object.keys(script).map((name) => (name.includes(":") ? name : `openai:${name}`));
  const provider = await startProvider(
    Object.fromEntries(Object.entries(script).map(([name, reply]) => [name.split(":").at(-1), reply])),
  );
  onTestFinished(provider.close);
  const machine = world({ ...provider.env, THROUGHLINE_MODELS: names.join(), ...settings });
  const app = await machine.serve();
  return { provider, machine, app, chat: (message, more) => app.call("chat", { message, thread_id: "t", ...more }) };
}

/** A reply that waits until it is let through. */
export function gate(reply) {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, reply: (request) => opened.then(() => (typeof reply === "function" ? reply(request) : reply)) };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

export const filler = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `Remark ${from + index} on the weather, the garden and other everyday matters of no great weight.`,
  }));

export async function importTurns(machine, thread, turns) {
  const result = await machine.run([
    "import",
    machine.file(`${randomUUID()}.json`, JSON.stringify(turns)),
    "--thread",
    thread,
  ]);
  expect(result).toMatchObject({ code: 0, stderr: "" });
}

/** Every message of a thread, joined from its pages. */
export async function allMessages(app, thread_id, more) {
  const messages = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await app.call("get_thread", { thread_id, full: true, cursor, ...more });
    for (const message of page.messages) {
      if (message.offset) messages.at(-1).content += message.content;
      else messages.push(message);
    }
    cursor = page.next_cursor;
  }
  return messages;
}
