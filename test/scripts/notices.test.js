import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { collectNotices } from "../../scripts/notices.mjs";
import { ROOT, world } from "../support/world.js";

const GRANT = "Permission is hereby granted to anyone.";

/** The notices for a package called `widget` with these files. */
function collectForWidget(files) {
  const machine = world();
  const all = { "package.json": '{"name":"widget","version":"1.0.0","license":"MIT"}', "index.js": "", ...files };
  for (const [name, text] of Object.entries(all)) machine.file(`node_modules/widget/${name}`, text);
  return collectNotices([join(machine.root, "node_modules", "widget", "index.js")]);
}

test.each([
  ["a licence file", { "LICENSE.md": GRANT }],
  ["a section of its README", { "README.md": `# Widget\n\n## License\n\n${GRANT}\n\n## Thanks\n` }],
])("a package's licence is taken from %s", (_, files) => {
  expect(collectForWidget(files)).toBe(`widget 1.0.0 (MIT)\n\n${GRANT}\n`);
});

test.each([
  ["no file", {}],
  ["an empty file", { LICENSE: "\n" }],
  ["only a NOTICE", { NOTICE: "Made by Widgets." }],
  ["a README that only names the licence", { "README.md": "## License\n\nMIT\n" }],
])("a package with %s has no licence text, and fails the build", (_, files) => {
  expect(() => collectForWidget(files)).toThrow("widget 1.0.0 (MIT) has no licence text");
});

test.each([
  ["a comment", { "index.js": "//#region ../node_modules/.pnpm/@a+gadget@2/node_modules/@a/gadget/index.js\n" }],
  ["a source map", { "index.js.map": '{"sources":["../src/index.ts","../node_modules/@a/gadget/index.js"]}' }],
])("a package that is copied into another, as %s shows, needs a licence text too", (_, files) => {
  expect(() => collectForWidget({ LICENSE: GRANT, ...files })).toThrow("@a/gadget, inside widget has no licence text");
});

test("the Claude Desktop bundle holds the licence of all that is bundled or copied into it", () => {
  const bundle = join(world().root, "throughline.mcpb");
  execFileSync(process.execPath, [join(ROOT, "scripts", "bundle.mjs"), bundle]);
  const files = unzipSync(readFileSync(bundle));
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
