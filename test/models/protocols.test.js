import { expect, onTestFinished, test, vi } from "vitest";
import { adjust, chooseProtocol } from "../../src/models/adjustments.ts";
import { HabitBook } from "../../src/models/habits.ts";
import { filler, importTurns, withModels } from "../support/chat.js";

const SAVE = ["save_artifact", { title: "Plan", content: "A long plan. ".repeat(150) }];
const readLimit = ({ body }) => body.max_tokens ?? body.max_completion_tokens;

test("within one reply the prompt only grows, so that signed thinking stays valid", async () => {
  const { chat, provider, machine } = await withModels(
    {
      "anthropic:m": [
        { thinking: "Hm.", tool: SAVE },
        { thinking: "So.", tool: ["get_artifact", { filename: "Plan" }] },
        "Done.",
      ],
    },
    { THROUGHLINE_CONTEXT_TOKENS: "4000" },
  );
  await importTurns(machine, "t", filler(160));
  expect(await chat("Plan it.")).toMatchObject({ reply: "Done.", artifacts: [{ tool: "save_artifact" }, {}] });
  const steps = provider.requests.filter(({ body }) => body.tools);
  expect(JSON.stringify(steps.at(-1).body).match(/"signature"/g)).toHaveLength(2);
  expect(steps.at(-1).messages.slice(0, steps[0].messages.length)).toEqual(steps[0].messages);
});

test.each([
  [undefined, "responses"],
  ["https://api.openai.com/v1", "responses"],
  ["https://eu.api.openai.com/v1", "responses"],
  ["https://api.openai.com.example.org/v1", "chat completions"],
  ["http://127.0.0.1:11434/v1", "chat completions"],
])("an openai model at %s is asked through %s", (baseUrl, protocol) => {
  expect(chooseProtocol({ provider: { name: "openai", baseUrl } }, {})).toBe(protocol);
});

test("a model that takes tools only on /responses is asked there, with nothing stored", async () => {
  const steps = [{ thinking: "Hm.", tool: SAVE }, "Saved.", "Again."];
  const message = "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses.";
  const { chat, provider } = await withModels({
    "gpt-6": ({ url }) => (url.endsWith("/responses") ? steps.shift() : { status: 400, message }),
  });
  const first = await chat("Plan it.");
  expect(first).toMatchObject({ reply: "Saved.", artifacts: [{}], adjusted: [expect.stringContaining("/responses")] });
  expect(first.tools_dropped).toBeUndefined();
  expect(await chat("More.")).toMatchObject({ reply: "Again." });
  const [, ...later] = provider.requests;
  expect(later.map(({ body }) => body.store)).toEqual([false, false, false]);
  expect(later[1].body.input).toContainEqual(
    expect.objectContaining({ type: "reasoning", encrypted_content: "sealed" }),
  );
});

test("tools that a model refuses are reported as dropped in every reply", async () => {
  const { chat, provider } = await withModels({
    m: ({ body }) => (body.tools ? { status: 400, message: "m does not support tools" } : "Fine."),
  });
  for (const message of ["One", "Two"]) expect(await chat(message)).toMatchObject({ tools_dropped: true });
  expect(provider.requests).toHaveLength(3);
});

const refuseOver = (most, status, describe) => (request) =>
  readLimit(request) > most ? { status, message: describe(readLimit(request)) } : "Fine.";

test.each([
  [
    "thinking fills the limit",
    (request) => (readLimit(request) > 20_000 ? "Fine." : { thinking: "Hm.", end: "length" }),
    /raised/,
  ],
  [
    "Groq's minute is too small",
    refuseOver(
      5000,
      413,
      (limit) => `Request too large for model on tokens per minute (TPM): Limit 6000, Requested ${limit + 1000}`,
    ),
    /lowered/,
  ],
  [
    "OpenRouter's balance is too small",
    refuseOver(
      3000,
      402,
      (limit) =>
        `This request requires more credits, or fewer max_tokens. You requested up to ${limit} tokens, but can only afford 3000.`,
    ),
    /balance/,
  ],
  [
    "the model's own limit is lower",
    refuseOver(2048, 400, (limit) => `max_tokens: ${limit} > 2048, which is the maximum`),
    /2048/,
  ],
  [
    "its window is small",
    refuseOver(
      4000,
      400,
      (limit) =>
        `This model's maximum context length is 4096 tokens. However, you requested ${limit + 96} tokens (96 in the messages, ${limit} in the completion).`,
    ),
    /4096/,
  ],
  [
    "the refusal also speaks of the window",
    refuseOver(
      4096,
      400,
      () => "`max_tokens` must be less than or equal to `4096`, which is less than the `context_window`",
    ),
    /4096/,
  ],
  [
    "the limit has another name",
    ({ body }) =>
      body.max_completion_tokens
        ? "Fine."
        : { status: 400, message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." },
    /max_completion_tokens/,
  ],
])("where %s, the call adjusts, says so, and another process knows it", async (_, reply, note) => {
  const { chat, provider, machine } = await withModels({ m: reply });
  expect(await chat("Hi")).toMatchObject({ reply: "Fine.", adjusted: [expect.stringMatching(note)] });
  expect((await (await machine.serve()).call("chat", { message: "Hi" })).reply).toBe("Fine.");
  expect(provider.requests).toHaveLength(3);
});

test("a total that one long prompt nearly filled leaves a short one its room", async () => {
  const count = (request) => readLimit(request) + Math.ceil(JSON.stringify(request.body).length / 4);
  const { app, provider } = await withModels({
    m: (request) =>
      count(request) > 7000
        ? { status: 413, message: `Request too large: Limit 7000, Requested ${count(request)}` }
        : "Fine.",
  });
  for (const message of ["word ".repeat(4400), "Hi"]) await app.call("chat", { message });
  expect([provider.requests.length, readLimit(provider.requests[2]) > 4000]).toEqual([3, true]);
});

test("a limit is adjusted once in a call, and one that did not help is not remembered", async () => {
  const { chat, provider } = await withModels({ m: { thinking: "Hm.", end: "length" }, other: "Fine." });
  for (const message of ["One", "Two"]) expect((await chat(message)).model).toBe("openai:other");
  expect(provider.of("m").map(readLimit)).toEqual([8192, 32_768, 8192, 32_768]);
});

test("what a balance allows is kept for an hour, and a model's own limit for longer", async () => {
  const kept = new Map();
  const cursors = { find: async (name) => kept.get(name), save: (name, value) => kept.set(name, value) };
  const journal = { read: (work) => work({ cursors }), bookkeep: (work) => work({ cursors }) };
  const model = { name: "openai:m", id: "m", provider: { name: "openai", baseUrl: "http://127.0.0.1/v1" } };
  const readAfter = async (minutes, reason) => {
    const { habits, lastsMs } = adjust(model, {}, { kind: "output_too_long", reason }, 8192);
    await new HabitBook().learn(journal, model, habits, lastsMs);
    vi.setSystemTime(Date.now() + minutes * 60_000);
    return (await new HabitBook().read(journal, model)).mostOutput;
  };
  onTestFinished(() => vi.useRealTimers());
  const balance = "HTTP 402: You can only afford 3000.";
  expect([await readAfter(59, balance), await readAfter(61, balance)]).toEqual([2700, undefined]);
  expect(await readAfter(61, "HTTP 400: max_tokens is at most 2048")).toBe(2048);
});

test("a 429 for a spending cap is not tried again", async () => {
  const message = "You have reached your specified API usage limits for this month.";
  const { app, provider } = await withModels({ "anthropic:m": { status: 429, message } });
  expect(await app.error("chat", { message: "Hi" })).toContain("usage limits");
  expect(provider.requests).toHaveLength(1);
});

test("keep-alives hold a queued request open, but not for good", async () => {
  const { chat } = await withModels(
    { stuck: { queuedMs: 600_000 }, queued: { queuedMs: 2000, text: "At last." } },
    { THROUGHLINE_MODEL_TIMEOUT_SECONDS: "1" },
  );
  expect(await chat("Hi")).toMatchObject({
    reply: "At last.",
    fallbacks: [{ reason: expect.stringContaining("keep-alives") }],
  });
});
