import fc from "fast-check";
import { expect, test } from "vitest";
import { chatPrompt, leastTokens } from "../../../src/features/threads/chat/prompt.ts";
import { promptTokens } from "../../../src/models/prompt.ts";
import { allMessages, eventually, filler, gate, importTurns, withModels } from "../../support/chat.js";
import { carry, texts, tokens, world } from "../../support/world.js";

const SMALL = { THROUGHLINE_CONTEXT_TOKENS: "4000", THROUGHLINE_CHEAP_MODEL: "openai:cheap" };
const echo = ({ last }) => `Re: ${last}`;

test("a detail from the first of 3,000 turns reaches the model, dated and with its neighbour", async () => {
  const { machine, chat, provider } = await withModels({ m: "Yes.", cheap: { end: "hang" } }, SMALL);
  await importTurns(machine, "t", [
    { role: "user", content: "What shall we call the lighthouse cat?", ts: "2024-03-05T10:00:00Z" },
    { role: "assistant", content: "Barnacle." },
    ...filler(2998),
  ]);
  expect(provider.requests).toEqual([]);
  await chat("What was the lighthouse cat's name?");
  const [{ text, body }] = provider.of("m");
  expect(text).toMatch(/Turn 1, 2024-03-05.*lighthouse cat.*Barnacle.*Remark 2997/s);
  expect(tokens(text) + tokens(body.tools)).toBeLessThanOrEqual(4000);
});

test("a prompt opens with the same stable parts, call after call", async () => {
  const { app, machine, chat, provider } = await withModels({ "anthropic:m": "Yes.", cheap: { end: "hang" } }, SMALL);
  await app.call("create_project_context", { project_id: "api" });
  await app.save("decision", "Use tabs.", { project_id: "api" });
  await importTurns(machine, "t", filler(500));
  await app.call("save_artifact", { thread_id: "t", title: "Plan", content: "Dig first." });
  await chat("Remark 7?", { system_prompt: "Be brief.", project_id: "api" });
  await chat("And remark 90?");
  const [first, second] = provider.of("m").map(({ body }) => body.system);
  expect(first[0]).toMatchObject({ text: expect.stringMatching(/^Be brief.*Use tabs.*Dig first/s), cache_control: {} });
  expect(second[0]).toEqual(first[0]);
  expect(second[1].text).toContain("Remark 90 ");
});

test("no prompt passes its budget, and each ends with the message", () => {
  const text = fc
    .tuple(fc.constantFrom("word ", "字", '"\n'), fc.nat(3000))
    .map(([unit, count]) => `a ${unit.repeat(count)}`);
  fc.assert(
    fc.property(
      fc.array(text, { maxLength: 40, size: "max" }),
      fc.array(text),
      text,
      fc.integer({ min: 100, max: 9000 }),
      (contents, others, message, maxTokens) => {
        const turns = contents.map((content, index) => ({ role: "user", content, turn: index + 1, at: "2026-01-01" }));
        const memory = {
          turns: turns.length,
          recaps: others.slice(0, 2).map((text, to) => ({ text, to })),
          latest: turns.toReversed(),
          hits: turns.map(({ turn }) => turn),
          older: new Map(turns.map((turn) => [turn.turn, turn])),
          weights: new Map([["word", 1]]),
        };
        const artifacts = others.map((content, index) => ({ filename: `${index}.md`, title: "T", content }));
        const prompt = chatPrompt({ message, project: others[0], artifacts, memory }, maxTokens);
        expect(promptTokens(prompt)).toBeLessThanOrEqual(Math.max(maxTokens, leastTokens({ message })));
        expect(prompt.messages.at(-1).content).toBe(message);
      },
    ),
  );
});

test("a message that cannot fit is refused, not cut", async () => {
  const { app, provider } = await withModels({ m: "Yes." }, SMALL);
  expect(await app.error("chat", { message: "word ".repeat(4000) })).toContain("THROUGHLINE_CONTEXT_TOKENS");
  expect(provider.requests).toEqual([]);
});

test("compression catches up after a failure, names its turns and deletes nothing", async () => {
  let isDown = true;
  const cheap = ({ last }) => (isDown ? { status: 400, message: "No" } : `Up to ${last.match(/\[Turn \d+/g).at(-1)}`);
  const { app, machine, chat, provider } = await withModels({ m: "Yes.", cheap }, SMALL);
  await importTurns(machine, "t", filler(300));
  await chat("One");
  await eventually(() => expect(provider.of("cheap")).toHaveLength(1));
  expect(provider.of("m")).toHaveLength(1);
  isDown = false;
  const { summary, summary_covers, turns } = await eventually(async () => {
    await chat("Two");
    const thread = await app.call("get_thread", { thread_id: "t" });
    expect(thread.summary_covers.to).toBeGreaterThan(240);
    return thread;
  });
  expect(summary).toBe(`Up to [Turn ${summary_covers.to}`);
  expect(Math.max(...provider.of("cheap").map(({ text }) => tokens(text)))).toBeLessThanOrEqual(4000);
  expect(await allMessages(app, "t")).toHaveLength(turns);
  await chat("Three");
  expect(provider.of("m").at(-1).system).toMatch(/Summary of turns 1 to \d+\nUp to/);
});

test("a hanging compression delays neither a reply nor the exit", async () => {
  const { app, machine, chat, provider } = await withModels({ m: "Yes.", cheap: { end: "hang" } }, SMALL);
  await importTurns(machine, "t", filler(300));
  await chat("One");
  await eventually(() => expect(provider.of("cheap")).toHaveLength(1));
  expect((await chat("Two")).reply).toBe("Yes.");
  await app.client.close();
  await eventually(() => expect(provider.of("cheap")[0].isClosed).toBe(true));
  expect((await machine.runProcess(["call", "chat", '{"message":"Three","thread_id":"t"}'])).code).toBe(0);
});

const expectPairs = (messages) => {
  for (let index = 0; index < messages.length; index += 2)
    expect(messages[index + 1].content).toBe(`Re: ${messages[index].content}`);
};

test("calls at once, from two processes, all land with each reply beside its question", async () => {
  const slow = gate(echo);
  const { app, machine, provider } = await withModels({ m: slow.reply });
  const apps = [app, await machine.serveProcess()];
  const calls = [0, 1, 2, 3, 4, 5].map((index) =>
    apps[index % 2].call("chat", { message: `Q${index}`, thread_id: "t" }),
  );
  await eventually(() => expect(provider.requests).toHaveLength(6));
  slow.open();
  expect((await Promise.all(calls)).filter(({ created }) => created)).toHaveLength(1);
  const messages = await allMessages(app, "t");
  expect(messages).toHaveLength(12);
  expectPairs(messages);
});

test("two machines that went on apart agree on the turns", async () => {
  const { app, machine, chat, provider } = await withModels({ m: echo });
  const away = world({ ...provider.env, THROUGHLINE_MODELS: "openai:m" });
  await chat("Start");
  await carry(machine, away);
  const other = await away.serve();
  for (const message of ["A1", "A2"]) await chat(message);
  for (const message of ["B1", "B2"]) await other.call("chat", { message, thread_id: "t" });
  await carry(machine, away);
  await carry(away, machine);
  const messages = await allMessages(app, "t");
  expect(messages).toHaveLength(10);
  expect(await allMessages(other, "t")).toEqual(messages);
  expectPairs(messages);
});

test("a project's story is answered from what is current, and kept", async () => {
  const { app, provider } = await withModels({ m: ["Postgres.", "All is well."] });
  const project = { project_id: "api" };
  await app.call("create_project_context", project);
  await app.save("decision", "Use MySQL.", { ...project, topic: "db" });
  await app.save("decision", "Use Postgres.", { ...project, topic: "db" });
  expect(await app.call("continue_project_story", { ...project, message: "Which database?" })).toMatchObject({
    reply: "Postgres.",
    model: "openai:m",
  });
  expect(provider.requests[0].text).toContain("Use Postgres.");
  expect(provider.requests[0].text).not.toContain("MySQL");
  await app.call("summarize_project_context", project);
  const { currentContext, recentConversation } = await app.context(project);
  expect([currentContext, ...texts(recentConversation)]).toEqual(["All is well.", "Which database?", "Postgres."]);
});
