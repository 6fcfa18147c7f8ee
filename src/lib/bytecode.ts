import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const DIST = dirname(fileURLToPath(import.meta.url));

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function save(file: string, script: Script): void {
  const partial = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(partial, script.createCachedData(), { flush: true });
  renameSync(partial, file);
}

/**
 * Keeps what V8 compiles of the bundle in `dist/bytecode`, which takes a quarter off each later start. Where that
 * folder cannot be written, nothing else changes. Node has this built in only from 22.1.
 *
 * A file's name holds a hash of its content, so no entry goes stale. `use` keeps apart runs that need other functions.
 */
export function cacheBytecode(use: string): void {
  const { extensions } = createRequire(import.meta.url);
  const loadPlainly = extensions[".js"];
  const unsaved = new Map<string, Script>();
  // By then a script holds every function that has run.
  process.once("exit", () => {
    for (const [file, script] of unsaved) attempt(() => save(file, script));
  });
  extensions[".js"] = (module, filename) => {
    const source = dirname(filename) === DIST ? readFileSync(filename, "utf8") : undefined;
    // Code that is compiled here has no `import()`.
    if (source === undefined || source.includes("import(")) return loadPlainly(module, filename);
    const file = join(DIST, "bytecode", `${process.version}-${process.arch}`, `${basename(filename, ".js")}.${use}`);
    const cachedData = attempt(() => readFileSync(file));
    const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
    const script = new Script(code, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) unsaved.set(file, script);
    return script.runInThisContext()(module.exports, createRequire(filename), module, filename, DIST);
  };
}
