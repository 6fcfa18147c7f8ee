import { expect, test } from "vitest";
import { derivedId } from "../../src/storage/log/entry.ts";
import { openMachineStore } from "../support/store.js";
import { world } from "../support/world.js";

const STREAM = { id: derivedId("a project"), type: "project" };

test("of writes that are committed together, one that fails takes no other with it", async () => {
  const { journal } = openMachineStore(world());
  const write = (index) =>
    journal.write(async (writer) => {
      await (await writer.edit(STREAM)).append({ kind: "memo", body: { note: String(index) } });
      if (index % 3 === 1) throw new Error("Refused.");
    });
  const outcomes = await Promise.allSettled([0, 1, 2, 3, 4, 5].map(write));
  expect(outcomes.flatMap(({ reason }, index) => (reason ? index : []))).toEqual([1, 4]);
  const stored = await journal.read(async (reader) => {
    const stream = await reader.open(STREAM.id);
    return [stream.partitions(), await stream.latest(stream.partitions(), { limit: 9 })];
  });
  expect(stored[0]).toMatchObject([{ entries: 4 }]);
  expect(stored[1].map(({ body }) => body.note).sort()).toEqual(["0", "2", "3", "5"]);
});

test("a write cannot edit a stream that it has not locked", async () => {
  const { journal } = openMachineStore(world());
  await expect(journal.write((writer) => writer.edit(STREAM), [derivedId("another")])).rejects.toThrow("not locked");
});
