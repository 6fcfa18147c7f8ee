import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { connect, ROOT, texts, world } from "../support/world.js";

// npm hands its registry and cache on in the environment, so it needs no home folder.
const npm = (cwd, ...args) =>
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], { cwd, stdio: "pipe" });

const SOURCES = {
  "npm pack": (machine) => {
    const folder = machine.folder("packed");
    npm(ROOT, "pack", "--pack-destination", folder);
    return join(folder, readdirSync(folder)[0]);
  },
  "a git URL": () => `git+${pathToFileURL(ROOT).href}`,
};

test.each(Object.keys(SOURCES))("installed from %s, the package serves a client", async (source) => {
  const machine = world();
  machine.file("user/package.json", "{}");
  npm(machine.folder("user"), "install", "--no-audit", "--no-fund", SOURCES[source](machine));
  const command = join(machine.root, "user", "node_modules", ".bin", "throughline");
  const app = await connect({ command, cwd: machine.repository("api"), env: machine.env });
  await app.save("decision", "Installed.");
  expect(texts(await app.search("install"))).toEqual(["Installed."]);
});
