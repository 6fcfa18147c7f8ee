// Writes throughline.mcpb, which Claude Desktop installs with a double click. An argument names another file.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { ROOT } from "./run.mjs";

const { version, description, license, engines } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const expanded = (name) => `\${${name}}`;

const manifest = {
  manifest_version: "0.3",
  name: "throughline",
  display_name: "Throughline",
  version,
  description,
  license,
  author: { name: "The Throughline contributors" },
  compatibility: { platforms: ["darwin", "win32", "linux"], runtimes: { node: engines.node } },
  tools_generated: true,
  prompts_generated: true,
  server: {
    type: "node",
    entry_point: "dist/main.js",
    mcp_config: {
      command: "node",
      args: [`${expanded("__dirname")}/dist/main.js`],
      env: {
        STORYWRIGHT_PROJECTS_ROOT: expanded("user_config.books_folder"),
        ANTHROPIC_API_KEY: expanded("user_config.api_key"),
      },
    },
  },
  user_config: {
    books_folder: {
      type: "directory",
      title: "Books folder",
      description: "Where your books are kept. If you leave it empty: Throughline, in your Documents.",
      required: false,
    },
    api_key: {
      type: "string",
      title: "Anthropic API key",
      description: "Optional. Without one, Claude writes and reviews in your conversation.",
      sensitive: true,
      required: false,
    },
  },
};

const SQLITE = "node_modules/@photostructure/sqlite";
const CONTENTS = [
  "LICENSE",
  "dist",
  "node_modules/node-gyp-build",
  ...["package.json", "LICENSE", "dist", "prebuilds"].map((name) => `${SQLITE}/${name}`),
];

const filesAt = (path) =>
  statSync(join(ROOT, path)).isDirectory()
    ? readdirSync(join(ROOT, path)).flatMap((name) => filesAt(`${path}/${name}`))
    : [path];
const paths = CONTENTS.flatMap(filesAt).filter((path) => !path.startsWith("dist/bytecode/"));
const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(ROOT, path))]));
const target = process.argv[2] ?? join(ROOT, "throughline.mcpb");
writeFileSync(target, zipSync({ "manifest.json": Buffer.from(JSON.stringify(manifest, null, 2)), ...files }));
console.log(target);
