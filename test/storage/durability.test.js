import { expect, test } from "vitest";
import { everyNote, inRepository, texts, world } from "../support/world.js";

test("six processes open a new store together, and none of their 150 writes each is lost", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const apps = await Promise.all(Array.from({ length: 6 }, () => machine.serveProcess({ cwd })));
  const saved = await Promise.all(
    apps.flatMap((app, process) => Array.from({ length: 150 }, (_, index) => app.save("memo", `${process}/${index}`))),
  );
  expect((await everyNote(apps[0])).map(({ id }) => id).sort()).toEqual(saved.map(({ id }) => id).sort());
  expect((await apps[0].call("list_project_contexts")).projects).toHaveLength(1);
});

test("racing writes on one topic leave one current note", async () => {
  const { app, machine, cwd } = await inRepository();
  const apps = [app, ...(await Promise.all([machine.serveProcess({ cwd }), machine.serveProcess({ cwd })]))];
  await Promise.all(
    Array.from({ length: 60 }, (_, index) => apps[index % 3].save("decision", `Take ${index}`, { topic: "t" })),
  );
  expect(await app.notes()).toHaveLength(1);
  expect(await app.notes({ history_of: "t" })).toHaveLength(60);
});

test("after kill -9, every acknowledged write is there", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const acknowledged = [];
  for (const killAfter of [1, 7, 30, 55, 90]) {
    const app = await machine.serveProcess({ cwd });
    let count = 0;
    const write = async (_, index) => {
      acknowledged.push((await app.save("memo", `${killAfter}/${index} ${"padding ".repeat(index)}`)).id);
      if (++count === killAfter) process.kill(app.pid, "SIGKILL");
    };
    await Promise.allSettled(Array.from({ length: 200 }, write));
    await expect(app.notes()).rejects.toThrow(/closed|not connected|EPIPE/i);
  }
  const stored = new Set((await everyNote(await machine.serve({ cwd }))).map(({ id }) => id));
  expect(acknowledged.length).toBeGreaterThanOrEqual(183);
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
});

test("a note of 1 MB is kept, and a longer one refused", async () => {
  const { app } = await inRepository();
  await app.save("memo", "x".repeat(2 ** 20));
  for (const size of [2 ** 20 + 1, 30 * 2 ** 20]) {
    expect(await app.error("append_project_note", { kind: "memo", note: "x".repeat(size) })).toContain("limit of 1 MB");
  }
  expect(texts(await app.notes())).toHaveLength(1);
});
