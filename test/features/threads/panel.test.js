import { expect, test } from "vitest";
import { allMessages, eventually, gate, withModels } from "../../support/chat.js";

const ask = (app, args) => app.call("ask_models", { message: "Tabs or spaces?", thread_id: "t", ...args });
const summarise = ({ answers }) => answers.map(({ model, reply, error }) => [model, reply ?? error]);

test("one model of each provider is asked, at once and apart, and the thread keeps their answers", async () => {
  const held = gate("Tabs.");
  const { app, provider } = await withModels({
    "anthropic:a": held.reply,
    "anthropic:spare": "No.",
    "gemini:g": "Spaces.",
    o: "Both.",
  });
  const asking = ask(app);
  await eventually(() => expect(provider.requests).toHaveLength(3));
  held.open();
  expect(summarise(await asking)).toEqual([
    ["anthropic:a", "Tabs."],
    ["gemini:g", "Spaces."],
    ["openai:o", "Both."],
  ]);
  expect(provider.requests.map(({ messages }) => messages.length)).toEqual([1, 1, 1]);
  expect((await allMessages(app, "t")).map(({ model }) => model)).toEqual([
    undefined,
    "anthropic:a",
    "gemini:g",
    "openai:o",
  ]);
});

test("a named model that fails says why, and no other takes its place", async () => {
  const { app, provider } = await withModels({ a: { status: 404, message: "Retired" }, b: "Spaces.", spare: "No." });
  expect(summarise(await ask(app, { models: ["a", "b"] }))).toEqual([
    ["openai:a", expect.stringContaining("Retired")],
    ["openai:b", "Spaces."],
  ]);
  expect(provider.requests).toHaveLength(2);
  expect(await app.error("ask_models", { message: "Hi", models: ["a"], thread_id: "u" })).toContain(
    "nothing was saved",
  );
  expect(await app.error("ask_models", { message: "Hi", models: [..."abcdef"].map((id) => `openai:${id}`) })).toContain(
    "limit is 5",
  );
});

test("a model that was not named gives way only to one that is not answering", async () => {
  const { app } = await withModels({
    "anthropic:a": { status: 404, message: "Retired" },
    o: "Both.",
    "anthropic:spare": "Tabs.",
  });
  expect(summarise(await ask(app))).toEqual([
    ["anthropic:spare", "Tabs."],
    ["openai:o", "Both."],
  ]);
});

test("each argues its own side, and the synthesis is shown them all", async () => {
  const { app, provider } = await withModels({ a: ["Tabs!", "They differ."], b: "Spaces!" });
  const { answers, synthesis } = await ask(app, {
    models: ["a", "b"],
    stances: ["for tabs", "for spaces"],
    synthesize: true,
  });
  expect([answers.map(({ stance }) => stance), synthesis.reply]).toEqual([["for tabs", "for spaces"], "They differ."]);
  expect(provider.of("b")[0].text.match(/for \w+s\b/g)).toEqual(["for spaces"]);
  expect(provider.of("a")[1].last).toMatch(/openai:a.*for tabs.*Tabs!.*openai:b.*for spaces.*Spaces!/s);
  expect(await app.error("ask_models", { message: "Hi", models: ["a", "b"], stances: ["one"] })).toContain(
    "one for each",
  );
});

test("the daily limit holds over all of them together", async () => {
  const limit = 6000;
  const { app, provider } = await withModels(
    { a: "A.", b: "B.", c: "C." },
    { THROUGHLINE_DAILY_TOKEN_LIMIT: String(limit) },
  );
  expect((await ask(app, { models: ["a", "b", "c"] })).answers.map(({ reply }) => reply)).toEqual(["A.", "B.", "C."]);
  expect(provider.requests.reduce((sum, { body }) => sum + body.max_tokens, 0)).toBeLessThan(limit);
});

test("a model sees its own replies as its own, and another's by name", async () => {
  const { app, chat, provider } = await withModels({ a: "Tabs.", b: "Spaces." });
  await ask(app, { models: ["a", "b"] });
  await chat("Well?", { model: "b" });
  const { messages } = provider.requests.at(-1);
  expect(messages.filter(({ role }) => role === "assistant").map(({ content }) => content)).toEqual(["Spaces."]);
  expect(messages[0].content).toMatch(/another model, openai:a\]\nTabs\./);
});

test("a model that has needed room to think takes no more than its share of the limit", async () => {
  const thinker = ({ body }) => (body.max_tokens > 9000 ? "A." : { thinking: "Hm.", end: "length" });
  const { app, chat } = await withModels({ a: thinker, b: "B.", c: "C." }, { THROUGHLINE_DAILY_TOKEN_LIMIT: "34000" });
  expect((await chat("Hi")).adjusted).toHaveLength(1);
  expect((await ask(app, { models: ["a", "b", "c"] })).answers.map(({ reply }) => reply)).toEqual(["A.", "B.", "C."]);
});

test("a model is later told which of its replies argued a side, and which compared them", async () => {
  const { app, chat, provider } = await withModels({ a: "So." });
  await ask(app, { stances: ["for", "against"], synthesize: true });
  await chat("Well?");
  expect(provider.requests.at(-1).text).toMatch(/arguing: for.*arguing: against.*comparing the answers/s);
});
