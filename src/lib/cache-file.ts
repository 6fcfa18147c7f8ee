import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";

/** Undefined if it is not there yet, or another process is writing it. */
export function readCacheFile<Schema extends v.GenericSchema>(
  file: string,
  schema: Schema,
): v.InferOutput<Schema> | undefined {
  try {
    return v.parse(schema, JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return undefined;
  }
}

export function writeCacheFile(file: string, value: unknown): void {
  try {
    // Not recursive: looking at a repository must not create the data folder.
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700 });
    writeFileSync(file, JSON.stringify(value));
  } catch {
    // It is worked out again next time.
  }
}
