// Against a real OpenAI-compatible server: llama-server from llama.cpp, which must be on the PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { eventually, filler, importTurns } from "../support/chat.js";
import { freePort } from "../support/ports.js";
import { world } from "../support/world.js";
import { generateModel } from "./model.js";

const KEY = "llama-key-0123456789";

async function withLlama(settings) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const machine = world({
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: KEY,
    THROUGHLINE_MODELS: "openai:tiny",
    ...settings,
  });
  const options = {
    model: machine.file("tiny.gguf", generateModel()),
    port,
    "ctx-size": 8192,
    parallel: 1,
    threads: 1,
    "api-key": KEY,
    "chat-template": "chatml",
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = spawn("llama-server", [...args, "--host", "127.0.0.1", "--offline"], { stdio: "ignore" });
  await once(server, "spawn");
  onTestFinished(() => server.kill("SIGKILL"));
  await eventually(async () => expect((await fetch(`${url}/health`)).status).toBe(200));
  const cwd = machine.repository("api");
  return { machine, app: await machine.serve({ cwd }) };
}

test("a reply is streamed to its end, with tools offered and the server's own count of tokens", async () => {
  const { app, machine } = await withLlama();
  expect(await app.call("chat", { message: "Hi", thread_id: "t" })).toEqual({
    thread_id: "t",
    model: "openai:tiny",
    reply: expect.any(String),
    turn: 2,
    created: true,
  });
  // This model takes a token for each byte, which no estimate of ours would.
  await app.call("chat", { message: "x".repeat(5000) });
  const { stdout } = await machine.run(["usage", "--json"]);
  expect(Number(stdout.match(/"input_tokens": ?(\d+)/)[1])).toBeGreaterThan(5000);
});

test("a prompt that is too long for the server is packed again until it fits", async () => {
  const { app, machine } = await withLlama();
  await importTurns(machine, "t", filler(300));
  expect(await app.call("chat", { message: "Hi", thread_id: "t" })).toMatchObject({ turn: 302 });
});

test("an image that the model cannot see is named, and the files still go", async () => {
  const { app, machine } = await withLlama();
  machine.file("api/a.ts", "one\n");
  machine.file("api/shot.png", Buffer.from("89504e470d0a1a0a", "hex"));
  expect(await app.call("chat", { message: "Look.", files: ["."] })).toMatchObject({
    sent: ["a.ts"],
    omitted: [{ name: "shot.png" }],
  });
});

test("several seats queue for one slot, and are all answered", async () => {
  const { app } = await withLlama();
  const { answers, synthesis } = await app.call("ask_models", {
    message: "Hi",
    stances: ["for", "against"],
    synthesize: true,
  });
  expect([...answers, synthesis].map(({ turn }) => turn)).toEqual([2, 3, 4]);
});

test("a wrong key is reported in the server's words, without the key", async () => {
  const { app } = await withLlama({ OPENAI_API_KEY: "wrong-key-0123456789" });
  const error = await app.error("chat", { message: "Hi" });
  expect([/HTTP 401.*API Key/i.test(error), error.includes("wrong-key")]).toEqual([true, false]);
});
