import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startProvider } from "../../test/support/provider.js";
import { createCorpus, splitSentences } from "../corpus.mjs";
import { withMachine } from "../machine.mjs";
import { printTable } from "../measure.mjs";
import { embed } from "./embeddings.mjs";
import { NOTE_SIGNALS, openStore, plainBm25, readQuery, search, Tally, WEIGHTS } from "./inside.mjs";

const THREAD = "measured";
const OTHER_THREADS = 200;
const TURNS_IN_OTHERS = 500;
const countTokens = ({ content }) => Math.ceil(content.length / 4);
const measureShare = (evidence, has) => evidence.filter(has).length / evidence.length;

/** R@10 and R@2k of turns in rank order. A turn that no longer fits is passed over. */
function measureRecall(ranked, evidence, turnAt) {
  let room = 2000;
  const fitting = ranked.filter((turn) => {
    const tokens = countTokens(turnAt(turn));
    if (tokens > room) return false;
    room -= tokens;
    return true;
  });
  return [ranked.slice(0, 10), fitting].map((kept) => measureShare(evidence, (turn) => kept.includes(turn)));
}

async function load({ root, run }, content, ...args) {
  const file = join(root, "conversations.json");
  writeFileSync(file, JSON.stringify(content));
  await run("import", file, ...args);
}

const ask = async ({ call }, query, where) =>
  (await call("search_memory", { query, limit: 100, max_tokens: 20_000, ...where })).hits;

async function withoutEachSignal({ command }, { turns, questions }, tally) {
  const store = openStore(command.env.THROUGHLINE_HOME);
  await store.journalFor({ name: "bench" }).read(async (reader) => {
    const corpus = await reader.streams("thread");
    for (const signal of Object.keys(WEIGHTS).filter(
      (name) => !NOTE_SIGNALS.includes(name) && !name.startsWith("closeness"),
    )) {
      for (const { text, evidence } of questions) {
        const { hits } = await search(reader, corpus, readQuery(text), 100, { ...WEIGHTS, [signal]: 0 });
        const turnNumbers = await corpus[0].stream.findTurnNumbers(hits.map(({ entry }) => entry));
        const ranked = hits.flatMap(({ entry }) => turnNumbers.get(entry.position) ?? []);
        tally.add(`Without ${signal}`, ...measureRecall(ranked, evidence, (turn) => turns[turn - 1]));
      }
    }
  });
  await store.close();
}

/** Threads in the words of the other conversations: their sentences, drawn at random. As a Claude export. */
function otherThreads(others) {
  const { text } = createCorpus(
    3,
    others.flatMap(({ turns }) => turns.flatMap(({ content }) => splitSentences(content))),
  );
  return Array.from({ length: OTHER_THREADS }, (_, thread) => ({
    uuid: `other-${thread}`,
    name: `Other ${thread}`,
    chat_messages: Array.from({ length: TURNS_IN_OTHERS }, (_, turn) => ({
      uuid: `other-${thread}-${turn}`,
      sender: turn % 2 ? "assistant" : "human",
      text: text(1, 3),
      created_at: new Date(Date.UTC(2023, 0, 1 + thread + 7 * Math.floor(turn / 20))).toISOString(),
    })),
  }));
}

async function buried(machine, { turns, questions }, others, tally) {
  const threads = otherThreads(others);
  await load(machine, threads);
  for (const { text, evidence } of questions) {
    const ranked = (await ask(machine, text, { scope: "all" })).map((hit) =>
      hit.thread_id === THREAD ? hit.turn : hit,
    );
    // The other turns are short enough to be shown whole.
    tally.add(
      "Among 100,000 other turns",
      ...measureRecall(ranked, evidence, (hit) => turns[hit - 1] ?? { content: hit.text }),
    );
  }
}

/** The stand-in refuses each prompt once it has it, so no question joins the thread. */
async function inChatPrompt({ turns, questions }, budget, tally) {
  const provider = await startProvider({ probe: { status: 400, message: "Refused" } });
  const settings = { ...provider.env, THROUGHLINE_MODELS: "openai:probe", THROUGHLINE_CONTEXT_TOKENS: `${budget}` };
  let room = budget;
  const firstOfLast =
    turns.findLastIndex((turn) => {
      room -= countTokens(turn);
      return room < 0;
    }) + 2;
  await withMachine(async (machine) => {
    await load(machine, turns, "--thread", THREAD);
    await machine.connect();
    for (const { text, evidence } of questions) {
      provider.requests.length = 0;
      await machine.call("chat", { thread_id: THREAD, message: text }).catch(() => {});
      const prompt = provider.requests[0].text;
      const isWhole = (turn) => prompt.includes(turns[turn - 1].content.trim());
      tally.add(
        `${budget} tokens`,
        measureShare(evidence, (turn) => isWhole(turn) || prompt.includes(`[Turn ${turn}, `)),
        measureShare(evidence, isWhole),
        measureShare(evidence, (turn) => turn >= firstOfLast),
      );
    }
  }, settings).finally(provider.close);
}

async function withEmbeddings({ turns, questions }, index, main, details) {
  await withMachine(async (machine) => {
    await load(machine, turns, "--thread", THREAD);
    await machine.connect();
    await embed(machine, questions[0].text, { thread_id: THREAD, limit: 100, max_tokens: 20_000 });
    for (const { text, evidence } of questions) {
      const ranked = (await ask(machine, text, { thread_id: THREAD })).flatMap(({ turn }) => turn ?? []);
      const ours = measureRecall(ranked, evidence, (turn) => turns[turn - 1]);
      main.add("With embeddings", ...ours);
      details.add(`Conversations ${index % 2 ? "2, 4…" : "1, 3…"} with embeddings`, ...ours);
    }
  });
}

export async function measureConversations(conversations, wants) {
  const [main, details, signals, chat] = [new Tally(), new Tally(), new Tally(), new Tally()];
  for (const [index, conversation] of conversations.entries()) {
    const { turns, questions } = conversation;
    const bm25 = plainBm25(turns.map(({ content }) => content));
    const withNames = turns[0].name && plainBm25(turns.map(({ name, content }) => `${name}: ${content}`));
    const lastTurns = turns.map((_, back) => turns.length - back).slice(0, 100);
    await withMachine(async (machine) => {
      await load(machine, turns, "--thread", THREAD);
      await machine.connect();
      for (const { text, type, evidence } of questions) {
        const recall = (ranked) => measureRecall(ranked, evidence, (turn) => turns[turn - 1]);
        const ours = recall((await ask(machine, text, { thread_id: THREAD })).flatMap(({ turn }) => turn ?? []));
        main.add("The last turns", ...recall(lastTurns));
        main.add("BM25", ...recall(bm25(text)));
        if (withNames) main.add("BM25, with the speaker's name in each turn", ...recall(withNames(text)));
        main.add("Throughline", ...ours);
        details.add(`Conversations ${index % 2 ? "2, 4…" : "1, 3…"}`, ...ours);
        details.add(`Questions: ${type}`, ...ours);
      }
      if (wants("signals")) await withoutEachSignal(machine, conversation, signals);
      if (wants("buried")) await buried(machine, conversation, conversations.toSpliced(index, 1), main);
    });
    if (wants("embeddings")) await withEmbeddings(conversation, index, main, details);
    for (const budget of wants("chat") ? [4000, 16_000] : []) await inChatPrompt(conversation, budget, chat);
  }
  printTable(["", "Questions", "R@10", "R@2k"], [...main.rows(), ...signals.rows(), ...details.rows().sort()]);
  if (wants("chat"))
    printTable(
      ["Evidence in a chat prompt of", "Questions", "Whole or quoted", "Whole", "The last turns alone"],
      chat.rows(),
    );
}
