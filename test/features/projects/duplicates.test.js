import { expect, test } from "vitest";
import { carry, importNotes, inRepository, texts, world } from "../../support/world.js";

test("case, spacing and a last full stop make no new note", async () => {
  const { app, machine } = await inRepository();
  const { id } = await app.save("decision", "Use pnpm, für CI.", { topic: "packages", files: ["a.ts"] });
  for (const text of ["use PNPM, FÜR ci", " Use  pnpm,\r\nfür CI. ", "Use pnpm, für CI.".normalize("NFD")])
    for (const more of [{}, { topic: "Packages" }, { files: ["a.ts"] }, { status: "open" }])
      expect(await app.save("decision", text, more)).toMatchObject({ id, duplicate: true });
  await importNotes(machine, "api", [{ kind: "decision", note: "USE PNPM, FÜR CI" }]);
  expect(texts(await app.notes())).toEqual(["Use pnpm, für CI."]);
  for (const text of ["Use pnpm, für CI?", "Use pnpm für CI.", "Use pnpm, fur CI."])
    expect((await app.save("decision", text)).duplicate).toBeUndefined();
});

test.each([
  ["naming the note", (id) => ({ replaces: id })],
  ["a status", () => ({ status: "done" })],
  ["a topic", () => ({ topic: "login" })],
  ["a file", () => ({ files: ["login.ts"] })],
])("with %s, the other spelling replaces the note, once", async (_name, more) => {
  const { app } = await inRepository();
  const { id } = await app.save("task", "fix the oauth login");
  const saved = await app.save("task", "Fix the OAuth login.", more(id));
  expect(saved.replaced).toBe(id);
  expect(await app.save("task", "Fix the OAuth login.", more(id))).toMatchObject({ id: saved.id, duplicate: true });
  expect(texts(await app.notes({ status: "all" }))).toEqual(["Fix the OAuth login."]);
});

test("two spellings that conflict are settled by saving either", async () => {
  const [here, there] = [world(), world()];
  const [first, second] = [await here.serve(), await there.serve()];
  const address = { project_id: "api", topic: "db" };
  for (const app of [first, second]) await app.call("create_project_context", { project_id: "api" });
  await first.save("decision", "Use SQLite.", address);
  await second.save("decision", "use sqlite", address);
  await carry(there, here);
  expect((await first.context(address)).conflicts).toHaveLength(2);
  await first.save("decision", "Use SQLite.", address);
  expect(await first.context(address)).toMatchObject({ conflicts: [], latestDecisions: [{ note: "Use SQLite." }] });
});
