import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import { ROOT } from "./run.mjs";

const SOURCE = join(ROOT, "src", "app", "registry", "manifests.ts");

/** Node 20 cannot run TypeScript. The compiled files go under `node_modules`, from where they find the packages. */
async function evaluate() {
  const cache = join(ROOT, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, "manifests-"));
  try {
    await build({
      config: false,
      cwd: ROOT,
      entry: [SOURCE],
      outDir,
      dts: false,
      shims: true,
      logLevel: "error",
      deps: { skipNodeModulesBundle: true },
    });
    return (await import(pathToFileURL(join(outDir, "manifests.mjs")))).MANIFESTS;
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

/** A bundler plugin: it puts the toolsets' manifests in place of the code that works them out. */
export async function precomputedManifests() {
  const code = `export const MANIFESTS = JSON.parse(${JSON.stringify(JSON.stringify(await evaluate()))});`;
  return {
    name: "precomputed-manifests",
    load: { filter: { id: /registry[\\/]manifests\.ts$/ }, handler: () => code },
  };
}
