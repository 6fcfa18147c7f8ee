import { expect, test } from "vitest";
import { allMessages, eventually, filler, importTurns } from "../support/chat.js";
import { openMachineStore } from "../support/store.js";
import { importNotes, inRepository, texts } from "../support/world.js";

const NOTES = 1500;

/** A store whose index is due for a rebuild that no process has begun. Its oldest decision has been replaced. */
async function withOutdatedIndex() {
  const { app, machine, cwd } = await inRepository();
  await app.save("decision", "Store it in quokka files.", { topic: "storage" });
  const memos = Array.from({ length: NOTES }, (_, index) => ({
    kind: "memo",
    note: `Wombat ${index % 50} of ${index}`,
  }));
  await importNotes(machine, "api", memos);
  await app.save("decision", "Store it in a quokka database.", { topic: "storage" });
  const before = await app.search("wombat 7");
  await app.client.close();
  const { store, journal } = openMachineStore(machine);
  await store.startRebuild(true);
  return { machine, cwd, store, journal, before };
}

test("while another process rebuilds, calls are answered, say so, and show no replaced note", async () => {
  const { machine, cwd, store, journal, before } = await withOutdatedIndex();
  await journal.bookkeep(({ leases }) => leases.take("rebuild"));
  const app = await machine.serve({ cwd });
  let current = "Store it in a quokka database.";
  let steps = 0;
  for (; (await store.countOutdated()) > 0; await store.continueRebuild()) {
    const found = await app.call("search_memory", { query: "quokka" });
    expect([found.indexing, texts(found.hits)]).toEqual([true, [current]]);
    expect(texts((await app.context()).latestDecisions)).toEqual([current]);
    if (++steps % 4 > 0) continue;
    current = `Store it in quokka ${steps}.`;
    await app.save("decision", current, { topic: "storage" });
  }
  expect(steps).toBeGreaterThan(8);
  await store.continueRebuild();
  const found = await app.call("search_memory", { query: "wombat 7" });
  expect([found.indexing, found.hits]).toEqual([undefined, before]);
});

test("a hook answers from the old index, and leaves the rebuild to others", async () => {
  const { machine, cwd, store } = await withOutdatedIndex();
  const outdated = await store.countOutdated();
  const { stdout } = await machine.run(["hook", "session-start"], { input: JSON.stringify({ cwd }) });
  expect(stdout).toContain("a quokka database");
  expect(stdout).not.toContain("quokka files");
  expect([outdated > NOTES, await store.countOutdated()]).toEqual([true, outdated]);
});

test("a server that nobody calls finishes a rebuild whose process was killed", async () => {
  const { machine, cwd, store, before } = await withOutdatedIndex();
  await importNotes(
    machine,
    "api",
    Array.from({ length: 4000 }, (_, index) => ({ kind: "risk", note: `r${index}` })),
  );
  await store.startRebuild(true);
  const total = await store.countOutdated();
  const killed = await machine.serveProcess({ cwd });
  await eventually(async () => expect(await store.countOutdated()).toBeLessThan(total));
  process.kill(killed.pid, "SIGKILL");
  await expect(killed.notes()).rejects.toThrow();
  expect(await store.countOutdated()).toBeGreaterThan(0);
  const app = await machine.serve({ cwd });
  await eventually(async () => expect(await store.countOutdated()).toBe(0));
  expect(await app.search("wombat 7")).toEqual(before);
});

test("reindex goes on where the last process stopped, and with --all starts anew", async () => {
  const { machine, store } = await withOutdatedIndex();
  const total = await store.countOutdated();
  for (let step = 0; step < 5; step++) await store.continueRebuild();
  const [, resumed] = (await machine.run(["reindex"])).stdout.match(/^Indexed (\d+) entries/);
  expect(Number(resumed)).toBeLessThan(total - 500);
  expect((await machine.run(["reindex"])).stdout).toBe("The index is up to date.\n");
  const turns = filler(300);
  await importTurns(machine, "t", turns);
  const [, whole] = (await machine.run(["reindex", "--all"])).stdout.match(/^Indexed (\d+) entries/);
  expect(Number(whole)).toBeGreaterThan(total);
  expect(texts(await allMessages(await machine.serve(), "t"))).toEqual(texts(turns));
});
