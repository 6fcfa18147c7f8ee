import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createEngine } from "../../src/app/engine.ts";
import { openStore } from "../../src/app/store.ts";
import { exportStreams } from "../../src/app/transfer/export.ts";
import { importPath } from "../../src/app/transfer/import.ts";
import { Settings } from "../../src/config/settings.ts";
import { draftFact } from "../../src/features/projects/identity/profile.ts";
import { saveNote } from "../../src/features/projects/notes/save.ts";
import { saveSummary } from "../../src/features/projects/notes/summaries.ts";
import { readQuery } from "../../src/search/query.ts";
import { search } from "../../src/search/search.ts";
import { localCaller } from "../../src/storage/log/caller.ts";
import { derivedId } from "../../src/storage/log/entry.ts";
import { worldInMemory } from "../support/memory.js";

const STREAM = { id: derivedId("a project"), type: "project" };
const WORDS = ["tabs", "spaces", "tabs and spaces", "語句\0\r\n😀"];

const note = fc.record(
  {
    kind: fc.constantFrom("decision", "task"),
    note: fc.constantFrom(...WORDS),
    topic: fc.constantFrom("a", "b"),
    status: fc.constantFrom("done", "blocked", "later"),
    pinned: fc.boolean(),
  },
  { requiredKeys: ["kind", "note"] },
);
const step = fc.record({
  machine: fc.nat(2),
  action: fc.oneof(
    { weight: 6, arbitrary: fc.record({ note }) },
    { weight: 1, arbitrary: fc.record({ summary: fc.constantFrom(...WORDS) }) },
    { weight: 1, arbitrary: fc.record({ forget: fc.nat() }) },
    { weight: 2, arbitrary: fc.record({ pull: fc.nat(2) }) },
  ),
});
const history = fc.array(step, { minLength: 5, maxLength: 30 });

function machine() {
  const { home, root, env } = worldInMemory();
  const store = openStore(home, env.THROUGHLINE_DATABASE_URL);
  const journal = store.journalFor(localCaller("test"));
  const edit = (work) => journal.write(async (writer) => work(await writer.edit(STREAM), writer));
  const entries = () =>
    edit(async (stream) =>
      (await stream.at((await stream.contents()).map(({ position }) => position))).map(
        ({ position, ...entry }) => entry,
      ),
    );
  const view = () =>
    edit(async (stream, reader) => {
      const shown = {};
      for (const { num, highestPosition, ...partition } of stream.partitions()) {
        const partitions = [{ num, highestPosition, ...partition }];
        const { hits } = await search(reader, [{ stream, partitions }], readQuery(WORDS.join(" ")), 100);
        const listed = (await stream.latest(partitions, { limit: 100 })).map(({ position, ...entry }) => entry);
        shown[partition.name] = { ...partition, listed, hits: hits.map(({ entry, score }) => [entry.id, score]) };
      }
      return shown;
    });
  return { home, root, env, store, edit, entries, view, merge: (arrivals) => edit((stream) => stream.merge(arrivals)) };
}

async function play(steps, check) {
  const machines = [machine(), machine(), machine()];
  for (const { machine: index, action } of steps) {
    const { edit, merge, entries } = machines[index];
    const known = "forget" in action ? await entries() : [];
    if (action.note) await edit((stream) => saveNote(stream, action.note));
    if (action.summary) await edit((stream) => saveSummary(stream, action.summary));
    if (known.length > 0) await edit((stream) => stream.forget([known[action.forget % known.length].id]));
    if ("pull" in action) await merge(await machines[action.pull].entries());
  }
  await check(machines, (await Promise.all(machines.map(({ entries }) => entries()))).flat());
  await Promise.all(machines.map(({ store }) => store.close()));
}

test("merging in any order, any number of times, gives one view, and so does a rebuild", async () => {
  await fc.assert(
    fc.asyncProperty(history, fc.infiniteStream(fc.nat()), (steps, random) =>
      play(steps, async (machines, all) => {
        const shuffled = () =>
          all
            .map((entry) => [random.next().value, entry])
            .sort(([a], [b]) => a - b)
            .map(([, entry]) => entry);
        await machines[0].merge(all);
        for (const entry of shuffled()) await machines[1].merge([entry]);
        await machines[2].merge(shuffled().slice(all.length / 2));
        await machines[2].merge(shuffled());
        const [first, ...others] = await Promise.all(machines.map(({ view }) => view()));
        expect(others).toEqual([first, first]);
        const [{ store, view }] = machines;
        await store.startRebuild(true);
        while (await store.continueRebuild());
        expect(await view(), "the rebuilt view").toEqual(first);
      }),
    ),
  );
});

test("export then import changes nothing, here or on a new machine", async () => {
  const quiet = { onProgress() {}, onWarning: (text) => expect.fail(text) };
  const exported = async (app, folder) => {
    await exportStreams(app.contextFor(), { target: folder }, () => {});
    return readdirSync(join(folder, "projects")).map((name) => [
      name,
      readFileSync(join(folder, "projects", name), "utf8"),
    ]);
  };
  await fc.assert(
    fc.asyncProperty(history, (steps) =>
      play(steps, async ([source], all) => {
        await source.merge(all);
        await source.edit((stream) => stream.append(draftFact({ kind: "name", body: { name: "api" } })));
        const target = machine();
        const [here, there] = await Promise.all(
          [source, target].map(({ home, env }) =>
            createEngine({ settings: new Settings(env), home, userName: "test" }),
          ),
        );
        const folder = join(source.root, "export");
        const files = await exported(here, folder);
        expect((await importPath(here.contextFor(), folder, {}, quiet)).imported).toBe(0);
        await importPath(there.contextFor(), folder, {}, quiet);
        expect(await exported(there, join(target.root, "export"))).toEqual(files);
        expect(await target.view()).toEqual(await source.view());
        await Promise.all([here.close(), there.close(), target.store.close()]);
      }),
    ),
    { numRuns: 20 },
  );
});
