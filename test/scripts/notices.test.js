import { join } from "node:path";
import { expect, test } from "vitest";
import { collectNotices } from "../../scripts/notices.mjs";
import { world } from "../support/world.js";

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
