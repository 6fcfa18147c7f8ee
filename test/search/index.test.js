import fc from "fast-check";
import { expect, test } from "vitest";
import { readQuery } from "../../src/search/query.ts";
import { search } from "../../src/search/search.ts";
import { tokenize } from "../../src/search/terms.ts";
import { derivedId } from "../../src/storage/log/entry.ts";
import { openMachineStore } from "../support/store.js";
import { world } from "../support/world.js";

const STREAM = { id: derivedId("a project"), type: "project" };
const WORDS = Array.from({ length: 24 }, (_, index) => `w${"abcdefghijklmnopqrstuvwx"[index]}z`);
const FILES = ["one.c", "two.c", "three.c", "four.c"];
/** The first words are far more common than the last. */
const word = fc.tuple(fc.nat(23), fc.nat(23), fc.nat(23)).map((draws) => WORDS[Math.min(...draws)]);
const text = fc.array(word, { minLength: 1, maxLength: 12 }).map((words) => words.join(" "));
const toDraft = (note, key) => ({ kind: "memo", key, body: { note } });

async function searchCurrent(reader, query, limit, files) {
  const stream = await reader.open(STREAM.id);
  const partitions = stream.partitions().filter(({ name }) => name !== "history");
  const { hits, total } = await search(reader, [{ stream, partitions }], readQuery(query, { files }), limit);
  return { total, hits: hits.map(({ entry, score }) => [entry.id, score]) };
}

test("pruning changes no hit: the best few are the first of all", async () => {
  const { journal } = openMachineStore(world());
  const notes = fc.sample(text, 5000);
  const cited = fc.sample(fc.uniqueArray(fc.constantFrom(...FILES), { maxLength: 3 }), notes.length);
  const dates = fc.sample(fc.date({ min: new Date("2024"), max: new Date("2025"), noInvalidDate: true }), notes.length);
  const drafts = notes.map((note, at) => ({
    kind: "memo",
    at: dates[at].toISOString(),
    body: { note, files: cited[at] },
  }));
  await journal.write(async (writer) => (await writer.edit(STREAM)).appendAll(drafts));
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 7 }),
      fc.subarray(FILES),
      (words, files) =>
        journal.read(async (reader) => {
          const all = await searchCurrent(reader, words.join(" "), notes.length, files);
          const few = await searchCurrent(reader, words.join(" "), 10, files);
          expect(few.hits).toEqual(all.hits.slice(0, 10));
          const isMatch = (note, at) =>
            words.some((each) => note.includes(each)) || files.some((file) => cited[at].includes(file));
          expect(few.total).toBe(notes.filter(isMatch).length);
        }),
    ),
    { numRuns: 15 },
  );
});

test("a process that has searched before sees what a new one sees, whoever wrote or erased in between", async () => {
  const machine = world();
  const [warm, other] = [openMachineStore(machine), openMachineStore(machine)];
  const query = WORDS.slice(0, 6).join(" ");
  const ids = [];
  const change = fc.record({
    by: fc.constantFrom(warm, other),
    action: fc.constantFrom("add", "replace", "replace", "forget", "roll back"),
    note: text,
    target: fc.nat(),
  });
  const fill = fc.sample(text, 4200).map((note, index) => toDraft(note, derivedId(index % 4150)));
  await other.journal.write(async (writer) => {
    for (const { id } of await (await writer.edit(STREAM)).appendAll(fill)) ids.push(id);
  });
  for (const { by, action, note, target } of fc.sample(change, 25)) {
    const written = by.journal.write(async (writer) => {
      const stream = await writer.edit(STREAM);
      if (action === "forget") return stream.forget([ids[target % ids.length]]);
      await stream.append(toDraft(note, action === "add" ? undefined : derivedId(target % 4150)));
      await searchCurrent(writer, query, 5);
      if (action === "roll back") throw new Error("Rolled back.");
    });
    await (action === "roll back" ? expect(written).rejects.toThrow("Rolled back.") : written);
    const [seen, expected] = await Promise.all(
      [warm, openMachineStore(machine)].map(({ journal }) =>
        journal.read((reader) => searchCurrent(reader, query, 30)),
      ),
    );
    expect(seen).toEqual(expected);
  }
});

test("ASCII text gives the same terms alone as beside other text", () => {
  const ascii = fc.string({ unit: fc.constantFrom(..."aAbZz09 ._-/\\:'+#\n"), maxLength: 30 });
  fc.assert(
    fc.property(ascii, (given) => {
      expect(tokenize(`${given} 語`)).toEqual([...tokenize(given), "語"]);
    }),
    { numRuns: 1000 },
  );
});
