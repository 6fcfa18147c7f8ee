import { expect, test } from "vitest";
import { withLease } from "../../src/storage/state/lease-renewal.ts";
import { openMachineStore } from "../support/store.js";
import { world } from "../support/world.js";

test("work that an outage of the store cut short can be taken up again by the same process", async () => {
  const { journal } = openMachineStore(world());
  let isDown = false;
  const failing = { bookkeep: (work) => (isDown ? Promise.reject(new Error("Down.")) : journal.bookkeep(work)) };
  const run = (work = async () => {}) => withLease(failing, "rebuild", work);
  await expect(
    run(async () => {
      isDown = true;
    }),
  ).rejects.toThrow("Down.");
  await expect(run()).rejects.toThrow("Down.");
  isDown = false;
  expect(await run(async () => expect(await run()).toBe(false))).toBe(true);
});
