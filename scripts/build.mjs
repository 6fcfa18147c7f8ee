import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "tsdown";
import { precomputedManifests } from "./manifests.mjs";
import { thirdPartyNotices } from "./notices.mjs";
import { sharedObjectShapes } from "./object-shapes.mjs";
import { ROOT } from "./run.mjs";

/** With all that they import. */
const CORE = /src[\\/](?:entry[\\/]hooks[\\/].*|storage[\\/]db[\\/]sqlite\.ts)$/;

await build({
  config: false,
  cwd: ROOT,
  entry: ["src/main.ts"],
  platform: "node",
  target: "node20.19",
  // Node loads CommonJS a good deal sooner than modules.
  format: "cjs",
  checks: { legacyCjs: false },
  outExtensions: () => ({ js: ".js" }),
  dts: false,
  logLevel: "warn",
  // Everything but the native SQLite binding is bundled, which halves start-up.
  deps: { onlyBundle: false },
  alias: { "@modelcontextprotocol/server/_shims": join(ROOT, "src/entry/mcp/sdk-shims.ts") },
  // Less to parse at each start. Names stay, so that a stack trace can be read.
  minify: { mangle: false, compress: true, codegen: { removeWhitespace: true } },
  copy: [
    "src/features/books/prompts",
    "src/hosts/agents/opencode-plugin.js",
    "src/models/embeddings/worker.js",
    "src/storage/backups/sqlite-worker.js",
    ".env.example",
  ],
  inputOptions: { resolve: { mainFields: ["module", "main"] } },
  // Each file costs about half a millisecond to find and load, so all that every start needs goes into one.
  outputOptions: { codeSplitting: { groups: [{ name: "core", test: CORE }] } },
  plugins: [await precomputedManifests(), sharedObjectShapes(), thirdPartyNotices()],
});
writeFileSync(join(ROOT, "dist/package.json"), '{ "type": "commonjs" }\n');
