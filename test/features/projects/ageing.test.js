import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { countRecalls } from "../../../src/features/projects/context/recall-counts.ts";
import { git, importNotes, inRepository, texts, tokens } from "../../support/world.js";

const REASON = "because the other way was tried for a week and kept failing under load.";
const decisions = (from, to) =>
  Array.from({ length: to - from }, (_, index) => ({
    kind: "decision",
    note: `Rule ${from + index} holds for every service, ${REASON}`,
  }));
const numbers = (notes) => notes.map(({ note }) => Number(note.match(/\d+/)?.[0]));
const ids = ({ latestDecisions }) => latestDecisions.map(({ id }) => id);

/** A project in which some notes lie among far more decisions than fit. */
async function buried(notes, count = 100) {
  const made = await inRepository();
  await importNotes(made.machine, "api", decisions(0, count));
  const saved = [];
  for (const { kind = "decision", note, ...more } of notes) saved.push((await made.app.save(kind, note, more)).id);
  await importNotes(made.machine, "api", decisions(count, 2 * count));
  return { ...made, saved };
}

test("after 102 notes the first decisions and the latest are in view, whole ones before lines", async () => {
  const { app, machine } = await inRepository();
  const kinds = ["decision", "decision", "task", "memo", "risk"];
  const notes = decisions(0, 102).map((note, index) => (index < 6 ? note : { ...note, kind: kinds[index % 5] }));
  await importNotes(machine, "api", notes);
  const context = await app.context();
  const shown = context.latestDecisions;
  expect(numbers(shown)).toEqual(expect.arrayContaining([0, 1, 2, 3, 4, 5, 95, 96, 100, 101]));
  const [whole, lines] = [shown.filter((note) => !note.shortened), shown.filter((note) => note.shortened)];
  expect(shown).toEqual([...whole, ...lines]);
  for (const part of [whole, lines]) {
    expect(part.length).toBeGreaterThan(4);
    expect(numbers(part)).toEqual(numbers(part).toSorted((a, b) => b - a));
  }
  for (const { note } of lines) expect(note).toMatch(/^Rule \d+ holds for .{1,30}…$/);
  expect(texts(await app.notes({ id: lines[0].id }))[0]).toContain(REASON);
  expect(shown.length + context.omitted.decisions).toBe(notes.filter(({ kind }) => kind === "decision").length);
  expect(tokens(context)).toBeLessThanOrEqual(2000);
  expect(await app.context()).toEqual(context);
});

test("decisions that all fit are latest first, and none is left out while it could be a line", async () => {
  const { app, machine } = await inRepository();
  await importNotes(machine, "api", decisions(0, 52));
  const roomy = await app.context({ max_tokens: 4000 });
  expect(texts(roomy.latestDecisions)).toEqual(texts(decisions(0, 52)).reverse());
  const tight = await app.context();
  expect([tight.latestDecisions.length, tight.omitted.decisions]).toEqual([52, undefined]);
  expect(tight.latestDecisions.at(-1).shortened).toBe(true);
  expect(tight.omitted.next).toContain("shortened");
});

test("notes about the named files or their folders come first, however the files are typed", async () => {
  const { app, machine, cwd, saved } = await buried([
    { note: "Money is in cents.", files: ["src/billing/total.ts:12"] },
    { note: "Billing never calls the network.", files: ["src/billing/"] },
    { note: "Views hold no state.", files: ["src/views"] },
    { kind: "memo", note: "The total is cached.", files: ["src/billing/total.ts"] },
  ]);
  await app.save("memo", "A later memo.");
  expect(ids(await app.context())).not.toContain(saved[0]);
  for (const file of ["src/billing/total.ts", ".\\src\\billing\\total.ts", join(cwd, "src/billing/total.ts")]) {
    const context = await app.context({ files: [file] });
    expect(ids(context).slice(0, 2)).toEqual(saved.slice(0, 2));
    expect(ids(context)).not.toContain(saved[2]);
    expect(context.notes[0].id).toBe(saved[3]);
  }
  const { stdout } = await machine.run(["resume", "--file", "src/views/a.ts", "--file", "src/billing/b.ts"], { cwd });
  expect(saved.slice(0, 3).map((id) => stdout.includes(id))).toEqual([false, true, true]);
});

test("a decision comes back into view while its file has changes, unless it is replaced", async () => {
  const { app, machine, cwd, saved } = await buried([
    { note: "Money is in cents.", files: ["src/tötal ü.ts"] },
    { note: "Money is in floats.", files: ["src/tötal ü.ts"], topic: "old" },
    { note: "Floats are gone.", topic: "old" },
  ]);
  machine.file("api/src/tötal ü.ts", "1");
  git(cwd, "add", ".");
  git(cwd, "commit", "-m", "Add a total");
  const inView = async () => {
    const shown = ids(await app.context());
    return saved.filter((id) => shown.includes(id));
  };
  expect(await inView()).toEqual([]);
  machine.file("api/src/tötal ü.ts", "2");
  expect(await inView()).toEqual([saved[0]]);
});

test("a decision that is often recalled stays in view, and so does its successor", async () => {
  const { app, machine, saved } = await buried([{ note: "Use npm." }, { note: "Use tabs." }]);
  countRecalls(machine.home, saved);
  countRecalls(machine.home, [saved[0], "not an id"]);
  const shown = ids(await app.context());
  expect(saved.map((id) => shown.includes(id))).toEqual([true, false]);
  const second = await app.save("decision", "Use yarn.", { replaces: saved[0], topic: "packages" });
  const third = await app.save("decision", "Use pnpm.", { topic: "packages" });
  await importNotes(machine, "api", decisions(200, 300));
  const later = ids(await app.context());
  expect([saved[0], second.id, third.id].map((id) => later.includes(id))).toEqual([false, false, true]);

  for (let round = 0; round < 100; round++) countRecalls(machine.home, Array(100).fill("aaaaaaaaaa"));
  const file = join(machine.home, "state", "recalls");
  expect(statSync(file).size).toBeLessThan(50_000);
  expect(readFileSync(file, "utf8")).toMatch(/^([a-z2-7]{10}\n)+$/);
  expect(ids(await app.context())).not.toContain(third.id);
});

test("a hub's first decisions stay in its children's view", async () => {
  const { app, machine } = await inRepository();
  await importNotes(machine, "platform", decisions(0, 200));
  await app.call("create_project_context", { hub: "platform" });
  await app.save("memo", "Answer briefly.", { everywhere: true });
  await importNotes(machine, "platform", decisions(200, 210));
  const { inherited } = await app.context();
  expect(numbers(inherited)).toEqual(expect.arrayContaining([0, 1, 208, 209]));
  expect(texts(inherited)).toContain("Answer briefly.");
});
