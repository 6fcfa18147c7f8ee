import { existsSync, rmSync, statfsSync } from "node:fs";
import { onTestFinished } from "vitest";
import { world } from "./world.js";

const MEMORY = "/dev/shm";
/** Containers often give it only 64 MB. */
const MIN_FREE_BYTES = 2 ** 30;

function hasRoom() {
  if (!existsSync(MEMORY)) return false;
  const { bavail, bsize } = statfsSync(MEMORY);
  return bavail * bsize > MIN_FREE_BYTES;
}

/** For tests that commit thousands of times: where the system allows, a machine whose syncs wait for no disk. */
export function worldInMemory(settings) {
  if (!hasRoom()) return world(settings);
  const machine = world(settings, MEMORY);
  onTestFinished(() => rmSync(machine.root, { recursive: true, force: true, maxRetries: 5 }));
  return machine;
}
