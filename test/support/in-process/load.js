import childProcess from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { constants, Script } from "node:vm";
import { MAIN } from "../../../scripts/run.mjs";

const requireBesideMain = createRequire(MAIN);
const scripts = new Map();

function compile(name) {
  const filename = join(process.env.TEST_BUNDLE, name);
  if (!scripts.has(name)) {
    const code = `(process) => (function (exports, require, module, __filename, __dirname) {${readFileSync(filename)}\n})`;
    scripts.set(
      name,
      new Script(code, { filename, importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER }),
    );
  }
  return scripts.get(name).runInThisContext();
}

/** Node's own modules look at the real process, so those that read its environment are shown the stand-in's. */
function adaptBuiltIns(standIn) {
  const inheritEnv =
    (start) =>
    (...args) => {
      const { env } = process;
      process.env = standIn.env;
      try {
        return start(...args);
      } finally {
        process.env = env;
      }
    };
  const starters = ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync"].map((name) => [
    name,
    Object.assign(inheritEnv(childProcess[name]), { [promisify.custom]: inheritEnv(promisify(childProcess[name])) }),
  ]);
  return {
    process: standIn,
    os: { ...os, homedir: () => standIn.env.HOME, tmpdir: inheritEnv(os.tmpdir) },
    child_process: { ...childProcess, ...Object.fromEntries(starters) },
  };
}

/** A copy of the product with module-level state of its own, which sees `standIn` as its `process`. */
export function loadProduct(standIn) {
  const builtIns = adaptBuiltIns(standIn);
  const modules = new Map();
  const require = (name) => {
    if (!name.startsWith("./")) return builtIns[name.replace("node:", "")] ?? requireBesideMain(name);
    if (!modules.has(name)) {
      const module = { exports: {} };
      modules.set(name, module);
      // It finds its prompts, and tells hosts what to start, as if it were the real build.
      compile(name)(standIn)(module.exports, require, module, MAIN, dirname(MAIN));
    }
    return modules.get(name).exports;
  };
  return { ...require("./run.cjs"), require };
}
