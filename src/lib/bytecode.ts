import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const DIST = dirname(fileURLToPath(import.meta.url));
/** V8 copies bytecode that does not start at a multiple of 8. */
const CHECKSUM_BYTES = 16;

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** V8 does not check what it is given, and a damaged file would crash every start. So each opens with a checksum. */
const sum = (bytecode: Buffer): Buffer => hash("sha1", bytecode, "buffer").subarray(0, CHECKSUM_BYTES);

function load(file: string): Buffer | undefined {
  const saved = readFileSync(file);
  const bytecode = saved.subarray(CHECKSUM_BYTES);
  return sum(bytecode).equals(saved.subarray(0, CHECKSUM_BYTES)) ? bytecode : undefined;
}

function save(file: string, script: Script): void {
  const bytecode = script.createCachedData();
  const partial = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(partial, Buffer.concat([sum(bytecode), bytecode]));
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
  const unsaved = new Map<string, { filename: string; script: Script }>();
  // By then a script holds every function that has run.
  process.once("exit", () => {
    // Saving must not bring back the folder of a package that has been removed meanwhile.
    for (const [file, { filename, script }] of unsaved) if (existsSync(filename)) attempt(() => save(file, script));
  });
  extensions[".js"] = (module, filename) => {
    const source = dirname(filename) === DIST ? readFileSync(filename, "utf8") : undefined;
    // Code that is compiled here has no `import()`.
    if (source === undefined || source.includes("import(")) return loadPlainly(module, filename);
    const file = join(DIST, "bytecode", `${process.version}-${process.arch}`, `${basename(filename, ".js")}.${use}`);
    const cachedData = attempt(() => load(file));
    const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
    const script = new Script(code, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) unsaved.set(file, { filename, script });
    return script.runInThisContext()(module.exports, createRequire(filename), module, filename, DIST);
  };
}
