import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "tsdown";
import { precomputedManifests } from "../../../scripts/manifests.mjs";
import { ROOT } from "../../../scripts/run.mjs";

/** Vitest's global set-up. One bundle loads far sooner than the sources, transformed one by one for each worker. */
export async function setup() {
  const outDir = mkdtempSync(join(tmpdir(), "throughline-bundle-"));
  await build({
    config: false,
    cwd: ROOT,
    entry: ["src/entry/cli/run.ts"],
    outDir,
    format: "cjs",
    checks: { legacyCjs: false },
    dts: false,
    logLevel: "error",
    deps: { onlyBundle: false },
    alias: { "@modelcontextprotocol/server/_shims": join(ROOT, "src/entry/mcp/sdk-shims.ts") },
    inputOptions: { resolve: { mainFields: ["module", "main"] } },
    plugins: [await precomputedManifests()],
  });
  process.env.TEST_BUNDLE = outDir;
  return () => rmSync(outDir, { recursive: true });
}
