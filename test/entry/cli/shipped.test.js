import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { connect, ROOT, world } from "../../support/world.js";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

let bundled;

/** The files of the Claude Desktop bundle, which takes seconds to pack. */
function readBundle() {
  if (bundled) return bundled;
  const bundle = join(world().root, "throughline.mcpb");
  execFileSync(process.execPath, [join(ROOT, "scripts", "bundle.mjs"), bundle]);
  bundled = unzipSync(readFileSync(bundle));
  return bundled;
}

test("the examples show what they say they do", () => {
  const output = execFileSync(process.execPath, [join(ROOT, "examples", "run.mjs")], { encoding: "utf8" });
  expect(output).toMatch(/in SQLite.*from seed-library.*Yes, 4172.*chapter 2, unsupported/s);
  expect(output).not.toContain("with a password");
});

test("the Claude Desktop bundle starts once unpacked, with its settings filled in, empty or unexpanded", async () => {
  const machine = world();
  for (const [name, bytes] of Object.entries(readBundle())) machine.file(`unpacked/${name}`, bytes);
  const __dirname = machine.folder("unpacked");
  const usual = join(machine.root, "Documents", "Throughline");
  for (const [settings, root, hasModel] of [
    [{}, usual, false],
    [{ books_folder: "", api_key: "" }, usual, false],
    [{ books_folder: machine.folder("My books"), api_key: "key-0123456789" }, machine.folder("My books"), true],
  ]) {
    const expand = (whole, name) => ({ __dirname, ...settings })[name] ?? whole;
    const launch = JSON.stringify(readJson(__dirname, "manifest.json").server.mcp_config);
    const { args, env } = JSON.parse(launch.replace(/\$\{(?:user_config\.)?(\w+)\}/g, expand));
    const app = await connect({ command: process.execPath, args, cwd: "/", env: { ...env, HOME: machine.root } });
    const { path } = await app.call("create_book_project", {
      project_name: "novel",
      book_title: "Novel",
      third_agents: ["line"],
    });
    const { ok, models } = await app.call("check_environment");
    expect([path, ok, models.length > 0]).toEqual([join(root, "book_projects", "novel"), true, hasModel]);
  }
});

test("the Claude Desktop bundle holds the licence of all that is bundled or copied into it", () => {
  const files = readBundle();
  const notices = Buffer.from(files["dist/THIRD-PARTY-NOTICES.txt"]).toString();
  const copied = Object.keys(files).flatMap((path) => path.match(/^node_modules\/(.+)\/package\.json$/)?.[1] ?? []);
  expect(copied).toContain("node-gyp-build");
  for (const name of [...copied, "node-addon-api", "zod"]) expect(notices).toMatch(new RegExp(`^${name} \\d`, "m"));
  expect(notices).toContain("content-type, inside @modelcontextprotocol/server");
  expect(notices).toContain("Copyright Node.js contributors");
  // Many packages only point to this licence, which asks that its whole text be passed on.
  expect(notices).toContain("TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION");
  expect(files).toHaveProperty(["LICENSE"]);
});

test("server.json names this package and version, within the registry's limits", () => {
  const { name, version, mcpName } = readJson(ROOT, "package.json");
  const server = readJson(ROOT, "server.json");
  expect(server).toMatchObject({ name: mcpName, version, packages: [{ identifier: name, version }] });
  expect(server.description.length).toBeLessThanOrEqual(100);
});
