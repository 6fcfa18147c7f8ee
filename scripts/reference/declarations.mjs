// Reads the tools' declarations from the source, since a server does not publish result schemas.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import * as z from "zod";
import { ROOT } from "../run.mjs";

const MODULES = {
  config: "src/config/config.ts",
  registry: "src/app/registry/registry.ts",
  publish: "src/tool/publish.ts",
  results: "src/tool/results.ts",
};

/** Node 20 cannot run TypeScript. The compiled files go under `node_modules`, from where they find the packages. */
async function importSource() {
  const cache = join(ROOT, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, "declarations-"));
  try {
    await build({
      config: false,
      cwd: ROOT,
      entry: MODULES,
      outDir,
      dts: false,
      shims: true,
      logLevel: "error",
      deps: { skipNodeModulesBundle: true },
    });
    const imports = Object.keys(MODULES).map((name) => import(pathToFileURL(join(outDir, `${name}.mjs`))));
    return Object.assign({}, ...(await Promise.all(imports)));
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

/** The tools by toolset, each with its schemas as JSON Schema, and the fields that any result may have. */
export async function loadDeclarations() {
  const { TOOLSETS, loadToolset, publishArguments, CommonFields } = await importSource();
  const describe = (tool) => ({
    ...tool,
    published: publishArguments(tool),
    input: z.toJSONSchema(tool.input, { io: "input" }),
    output: z.toJSONSchema(tool.output),
  });
  const loadGroup = async (name, ...others) => {
    const toolsets = await Promise.all([name, ...others].map(loadToolset));
    const tools = toolsets.flatMap((toolset) => toolset.tools).map(describe);
    return { name, tools, resources: toolsets[0].resources ?? [] };
  };
  return {
    groups: await Promise.all([loadGroup("general", "jobs"), ...TOOLSETS.map((name) => loadGroup(name))]),
    common: z.toJSONSchema(CommonFields),
  };
}
