import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { npm } from "../support/npm.js";
import { connect, ROOT, texts, world } from "../support/world.js";

const SOURCES = {
  "npm pack": (machine) => {
    const folder = machine.folder("packed");
    npm(ROOT, "pack", "--pack-destination", folder);
    return join(folder, readdirSync(folder)[0]);
  },
  "a git URL": () => `git+${pathToFileURL(ROOT).href}`,
};

test.each(Object.keys(SOURCES))(
  "installed from %s, the package serves a host even after it is removed",
  async (source) => {
    const machine = world();
    machine.file("user/package.json", "{}");
    npm(machine.folder("user"), "install", "--no-audit", "--no-fund", SOURCES[source](machine));
    execFileSync(join(machine.root, "user", "node_modules", ".bin", "throughline"), ["install", "gemini"], {
      env: machine.env,
    });
    rmSync(join(machine.root, "user"), { recursive: true });
    const { throughline } = JSON.parse(readFileSync(join(machine.root, ".gemini", "settings.json"))).mcpServers;
    const app = await connect({
      ...throughline,
      cwd: machine.repository("api"),
      env: { HOME: machine.root, PATH: "" },
    });
    await app.save("decision", "Installed.");
    expect(texts(await app.search("install"))).toEqual(["Installed."]);
  },
);

test("the package holds only what it needs", () => {
  const listing = JSON.parse(npm(ROOT, "pack", "--dry-run", "--json", "--silent"));
  const paths = Object.values(listing)[0].files.map(({ path }) => path);
  expect(paths).toContain("dist/.env.example");
  expect(paths.filter((path) => !path.startsWith("dist/")).sort()).toEqual(["LICENSE", "README.md", "package.json"]);
});

test("the README's commands work in a fresh clone", () => {
  const machine = world();
  const clone = join(machine.root, "clone");
  execFileSync("git", ["-c", "safe.directory=*", "clone", "--quiet", ROOT, clone]);
  const blocks = readFileSync(join(ROOT, "README.md"), "utf8").match(/(?<=```sh\n)[^`]+/g);
  // CI runs `npm test` itself, and the Inspector in the ecosystem suite.
  const commands = blocks
    .join("")
    .match(/.+/g)
    .filter((line) => !/^npm test|inspector/.test(line));
  expect(commands.length).toBeGreaterThan(2);
  const output = execFileSync("sh", ["-ec", commands.join("\n")], {
    cwd: clone,
    env: machine.env,
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(output).toContain("## Decisions");
  expect(readFileSync(join(machine.root, ".claude.json"), "utf8")).toContain(clone);
});
