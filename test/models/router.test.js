import { describe, expect, test } from "vitest";
import { withoutThinking } from "../../src/models/prompt.ts";
import { allMessages, eventually, filler, gate, importTurns, withModels } from "../support/chat.js";
import { texts, tokens, world } from "../support/world.js";

describe.each(["anthropic", "gemini", "openai"])("%s", (name) => {
  test("streams a reply without its thinking, and marks one that is cut at the limit", async () => {
    const { app, chat, provider } = await withModels({
      [`${name}:m`]: [
        { thinking: "Private.", text: "Hello." },
        { text: "<think>Private.</think>\nAnd so", end: "length" },
      ],
    });
    expect(await chat("Hi")).toEqual({ thread_id: "t", model: `${name}:m`, reply: "Hello.", turn: 2, created: true });
    expect(await chat("Go on")).toMatchObject({ reply: "And so", truncated: true });
    expect(texts(await allMessages(app, "t"))).toEqual(["Hi", "Hello.", "Go on", "And so"]);
    const [, { body, url, messages }] = provider.requests;
    expect(body.stream ?? url.includes("streamGenerateContent")).toBe(true);
    expect(texts(messages)).toEqual(["Hi", "Hello.", "Go on"]);
  });

  test("every kind of failure moves on, with its reason", async () => {
    const failures = {
      overloaded: [{ status: 529, message: "Overloaded" }, /529/],
      silent: [{ end: "hang" }, /silent/],
      empty: [{ text: " " }, /empty/],
      pensive: [{ thinking: "Hm." }, /thinking/],
      cut: [{ text: "Half a", end: "cut" }, /cut short/],
      broken: [{ text: "Half a", end: "error" }, /cut short/],
      refusing: [{ end: "refusal" }, /refused/],
      retired: [{ status: 404, message: "Retired" }, /Retired/],
      broke: [{ status: 400, message: "Your credit balance is too low" }, /credit/],
      limited: [{ status: 429, message: "Slow down", headers: { "retry-after": "100" } }, /429/],
    };
    const script = Object.fromEntries(Object.entries(failures).map(([id, [reply]]) => [`${name}:${id}`, reply]));
    const { chat, provider } = await withModels(
      { ...script, good: "Whole." },
      { THROUGHLINE_MODEL_TIMEOUT_SECONDS: "2" },
    );
    const { reply, fallbacks } = await chat("Hi");
    expect(reply).toBe("Whole.");
    expect(fallbacks).toEqual(
      Object.entries(failures).map(([id, [, reason]]) => ({
        model: `${name}:${id}`,
        reason: expect.stringMatching(reason),
      })),
    );
    expect(provider.requests).toHaveLength(11);
    await chat("Again");
    expect(["overloaded", "silent", "retired", "broke", "limited"].map((id) => provider.of(id).length)).toEqual([
      1, 1, 1, 1, 1,
    ]);
  });

  test("the model keeps artifacts through its own tools", async () => {
    const { app, chat, provider } = await withModels({
      [`${name}:m`]: [
        { tool: ["save_artifact", { title: "Plan", content: "One." }] },
        { tool: ["get_artifact", { filename: "absent" }] },
        { tool: ["update_artifact", { filename: "Plan", content: "Two." }] },
        "Saved.",
      ],
    });
    expect((await chat("Keep a plan")).artifacts).toEqual(
      ["save_artifact", "update_artifact"].map((tool) => ({ tool, filename: "note_Plan.md" })),
    );
    expect(provider.requests[2].last).toContain("no artifact");
    expect(await app.call("get_artifact", { thread_id: "t", filename: "plan" })).toMatchObject({
      content: "Two.",
      versions: 2,
    });
  });
});

test("the call's model comes first, then the thread's, then the list", async () => {
  const { app, chat } = await withModels({ a: "A", "gemini:gemini-b": "B", "anthropic:claude-c": "C" });
  await app.call("set_model_preference", { thread_id: "t", model: "gemini-b" });
  expect((await chat("1", { model: "claude-c" })).model).toBe("anthropic:claude-c");
  expect(await chat("2", { model: "claude-sonnet-4-20250514" })).toMatchObject({
    reply: "B",
    fallbacks: [{ model: "anthropic:claude-sonnet-4-20250514" }],
  });
  await app.call("set_model_preference", { thread_id: "t", model: null });
  expect((await chat("3")).reply).toBe("A");
});

test("a gateway gets its Bearer token and Storywright's model", async () => {
  const settings = {
    THROUGHLINE_MODELS: "",
    ANTHROPIC_AUTH_TOKEN: "token-0123456789",
    STORYWRIGHT_ANTHROPIC_MODEL: "odd/id",
  };
  const { chat, provider } = await withModels({ "odd/id": "Yes." }, settings);
  expect((await chat("Hi")).model).toBe("anthropic:odd/id");
  expect(provider.requests[0].headers.authorization).toBe("Bearer token-0123456789");
  expect(provider.requests[0].headers).not.toHaveProperty("x-api-key");
});

test("a transient error is retried as often as the setting says", async () => {
  const failing = { status: 500, message: "Oops" };
  const { chat, provider } = await withModels(
    { a: failing, b: [failing, "B"] },
    { STORYWRIGHT_ANTHROPIC_MAX_RETRIES: "3" },
  );
  expect((await chat("Hi")).reply).toBe("B");
  expect([provider.of("a").length, provider.of("b").length]).toEqual([4, 2]);
});

test("a prompt that is too long is packed smaller, and a model without tools still chats", async () => {
  const small = ({ text, body }) =>
    body.tools
      ? { status: 400, message: "small does not support tools" }
      : tokens(text) > 1500
        ? { status: 400, message: "maximum context length exceeded" }
        : "Fits.";
  const { machine, chat, provider } = await withModels({ small });
  await importTurns(machine, "t", filler(400));
  expect(await chat("And now?")).toEqual({
    thread_id: "t",
    model: "openai:small",
    reply: "Fits.",
    turn: 402,
    tools_dropped: true,
  });
  expect(provider.requests.findLast(({ last }) => last === "And now?").text).toContain("Remark 399");
});

test("when all fail nothing is stored, and no key shows anywhere", async () => {
  const echo = ({ headers }) => ({ status: 401, message: `Bad key ${headers.authorization}` });
  const { app, chat, machine } = await withModels({
    a: echo,
    b: [
      { tool: ["save_artifact", { title: "Lost", content: "x" }] },
      { status: 500, message: "Down" },
      ({ headers }) => `You sent ${headers.authorization}`,
    ],
  });
  const error = await app.error("chat", { message: "Hi", thread_id: "t" });
  expect(error).toMatch(/openai:a: HTTP 401: Bad key.*openai:b: HTTP 500/s);
  expect((await app.call("list_threads")).threads).toEqual([]);
  const seen = JSON.stringify([error, await chat("Hi"), await app.call("check_environment")]);
  expect(seen + machine.storedBytes()).not.toContain("key-0123456789");
  expect(await allMessages(app, "t")).toHaveLength(2);
  expect((await app.call("list_artifacts", { thread_id: "t" })).artifacts).toEqual([]);
});

test("with no model the error names the variables, and the AI SDK is never loaded", async () => {
  const machine = world();
  const app = await machine.serve();
  expect(await app.error("chat", { message: "Hi" })).toMatch(/ANTHROPIC_API_KEY.*GEMINI_API_KEY.*OPENAI_API_KEY/);
  expect((await app.client.listTools()).tools.map(({ name }) => name)).not.toContain("get_job");
  const { machine: keyed } = await withModels({ m: "Hi." });
  const loadsSdk = async (tool) =>
    (await keyed.loadedCode(["call", tool, '{"message":"Hi"}'])).includes("AI_APICallError");
  expect([await loadsSdk("list_threads"), await loadsSdk("chat")]).toEqual([false, true]);
});

test.each([
  ["<think>a</think>\nHi", "Hi"],
  ["a</think>Hi", "Hi"],
  ["Sure.\n<think>a</think>\nHi", "Sure.\nHi"],
  ["<think>never ends", ""],
  ["Use:\n```\n</think>\n```", "Use:\n```\n</think>\n```"],
  ["The <think> tag opens it.", "The <think> tag opens it."],
])("thinking is taken out of %j", (reply, kept) => expect(withoutThinking(reply)).toBe(kept));

test("what has been billed is not asked for again", async () => {
  const script = { looping: { tool: ["get_artifact", { filename: "x" }] }, pensive: { thinking: "Hm.", end: "hang" } };
  const { app, provider } = await withModels(script, { THROUGHLINE_MODEL_TIMEOUT_SECONDS: "2" });
  await app.raw("chat", { message: "Hi" });
  expect(provider.of("looping")).toHaveLength(8);
  expect(provider.of("pensive")).toHaveLength(1);
});

test("a model's artifact is kept without its key, within the budget, and beside one saved meanwhile", async () => {
  const content = `openai-key-0123456789 ${"word ".repeat(5000)}`;
  const slow = gate({ text: "" });
  const { app, chat, provider } = await withModels(
    { m: [{ tool: ["save_artifact", { title: "C#", content }] }, slow.reply] },
    { THROUGHLINE_CONTEXT_TOKENS: "4000" },
  );
  const answer = chat("Keep this");
  await eventually(() => expect(provider.requests).toHaveLength(2));
  await app.call("save_artifact", { thread_id: "t", title: "C+", content: "Mine." });
  slow.open();
  expect((await answer).artifacts).toEqual([{ tool: "save_artifact", filename: "note_C_-2.md" }]);
  expect(tokens(provider.requests[1].body)).toBeLessThan(4000);
  const read = async (filename) => (await app.call("get_artifact", { thread_id: "t", filename })).content;
  expect([await read("C+"), await read("C#")]).toEqual([
    "Mine.",
    content.replace("openai-key-0123456789", "[OPENAI_API_KEY]"),
  ]);
});
