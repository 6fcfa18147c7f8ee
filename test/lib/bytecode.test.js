import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, copyBuild, world } from "../support/world.js";

test("damaged bytecode is compiled anew, and sound bytecode is kept", () => {
  const machine = world();
  const dist = copyBuild(machine);
  const start = () => execFileSync(process.execPath, [join(dist, "main.js"), "--version"], { env: machine.env });
  const version = start();
  const core = readdirSync(join(dist, "bytecode"), { recursive: true }).find((name) => name.includes("core-"));
  const file = join(dist, "bytecode", core);
  const damaged = readFileSync(file).fill(0, 4096, 24_576);
  writeFileSync(file, damaged);
  expect(start()).toEqual(version);
  expect(readFileSync(file).equals(damaged)).toBe(false);
  const { ino } = statSync(file);
  start();
  expect(statSync(file).ino).toBe(ino);
});

test("a server that outlives its package leaves no folder behind", async () => {
  const machine = world();
  const dist = copyBuild(machine);
  const app = await connect({ command: process.execPath, args: [join(dist, "main.js")], env: machine.env });
  rmSync(dist, { recursive: true });
  await app.client.close();
  expect(existsSync(dist)).toBe(false);
});
