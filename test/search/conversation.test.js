import { expect, test } from "vitest";
import { datesIn } from "../../src/search/signals/periods.ts";
import { importNotes, world } from "../support/world.js";

const day = (number) => `2024-03-${String(number).padStart(2, "0")}T12:00:00Z`;
const chatter = (count, ts) =>
  Array.from({ length: count }, (_, index) => ({ role: "user", content: `Plain remark number${index}.`, ts }));

/** The given turns, far apart unless they share a list, in one thread. */
async function importThread(...groups) {
  const machine = world();
  const turns = groups.flatMap((group) => [...[group].flat(), ...chatter(10, [group].flat()[0].ts)]);
  const file = machine.file("chat.json", JSON.stringify(turns.map((turn) => ({ role: "user", ...turn }))));
  expect((await machine.run(["import", file, "--thread", "t"])).code).toBe(0);
  const app = await machine.serve();
  const ask = async (query, more) => (await app.search(query, { thread_id: "t", ...more })).map(({ text }) => text);
  return { machine, app, ask };
}

const RAMBLE = " And then there was more to say about the weather and the roads.".repeat(30);

// In each case the later turn would win a tie, so the first wins only by its signal.
test.each([
  [
    "the named speaker",
    "What does Ana paint?",
    { name: "Ana", content: "I paint boats." },
    { name: "Bo", content: "I paint walls." },
  ],
  [
    "the named day",
    "What did we paint on 3 March 2024?",
    { content: "Paint boats.", ts: day(3) },
    { content: "Paint walls.", ts: day(20) },
  ],
  [
    "the user's own words",
    "What do I paint?",
    { content: "Paint boats." },
    { role: "assistant", content: "Paint walls." },
  ],
  ["a time for when", "When was it painted?", { content: "Painted yesterday." }, { content: "Painted walls." }],
  ["a statement", "paint harbour remark", { content: "Paint harbour." }, { content: "Paint harbour?" }],
  [
    "a word that is also a speaker's name",
    "how much was the bill",
    { content: "The bill came to 90." },
    { name: "Bill", content: "Hello." },
  ],
  ["a phrase", "red boat", { content: "The red boat left a flag." }, { content: "The boat left a red flag." }],
  ["an opening", "paint", { content: `Paint.${RAMBLE}` }, { content: `${RAMBLE} Paint.` }],
])("prefers %s", async (_, query, better, worse) => {
  const { ask } = await importThread(better, worse);
  expect((await ask(query))[0]).toContain(better.content.slice(0, 16));
});

test("the answer to a question is found by the question's words", async () => {
  const { ask } = await importThread([
    { content: "What is your favourite breed?" },
    { role: "assistant", content: "Collies." },
  ]);
  expect(await ask("favourite breed", { limit: 2 })).toContain("Collies.");
});

test("the one turn that holds a word comes before its neighbours, however long it is", async () => {
  const { ask } = await importThread([
    { role: "assistant", content: `Zebra.${RAMBLE.repeat(9)} Agreed?` },
    { content: "Yes." },
  ]);
  expect((await ask("zebra"))[0]).toContain("Zebra");
});

test("a day alone finds its turns, and a name alone finds where it is spoken of", async () => {
  const { ask } = await importThread(
    { name: "Ana", content: "Hello.", ts: day(3) },
    { content: "Ask Ana.", ts: day(20) },
  );
  expect(await ask("2024-03-03", { limit: 20 })).toContain("Hello.");
  const named = await ask("Ana");
  expect(named[0]).toBe("Ask Ana.");
  expect(named).toContain("Hello.");
});

test("a note is not buried under turns that say less, and a speaker's name is a plain word in it", async () => {
  const { machine, app } = await importThread({ name: "Ana", content: "The invoice came." });
  await importNotes(machine, "api", [{ kind: "memo", note: "Ana keeps the invoice ledger." }]);
  expect((await app.search("Ana invoice ledger", { scope: "all" }))[0].kind).toBe("memo");
});

test("pages never overlap, and a hundred long turns fit the largest answer", async () => {
  const { app } = await importThread(
    Array.from({ length: 130 }, (_, index) => ({ content: `${index % 3 ? "Red boat" : "Boat"} ${index}.${RAMBLE}` })),
  );
  const page = (more) => app.call("search_memory", { query: "red boat", thread_id: "t", max_tokens: 20_000, ...more });
  const whole = await page({ limit: 100 });
  expect(whole.hits).toHaveLength(100);
  const first = await page({ limit: 7 });
  const second = await page({ limit: 93, cursor: first.next_cursor });
  expect([...first.hits, ...second.hits].map(({ turn }) => turn)).toEqual(whole.hits.map(({ turn }) => turn));
});

test.each([
  ["on 8th of May, 2023", [{ year: 2023, month: 4, day: 8 }]],
  ["by Sept 2021", [{ year: 2021, month: 8 }]],
  ["in June", [{ month: 5 }]],
  ["2024年3月5日", [{ year: 2024, month: 2, day: 5 }]],
  ["you may march on port 20245", []],
  ["May I ask", []],
  ["CVE-2023-9999, port 2024, 05.03.2024", []],
  ["back in 2021", [{ year: 2021 }]],
  ["yesterday", [{ year: 2025, month: 0, day: 14 }]],
])("dates in %j", (text, dates) => expect(datesIn(text, new Date("2025-01-15"))).toEqual(dates));
