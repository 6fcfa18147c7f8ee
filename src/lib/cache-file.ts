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

/** Only for a caller that saves something is the data folder created: looking at a repository must not. */
export function writeCacheFile(file: string, value: unknown, isSaving = false): void {
  try {
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700, recursive: isSaving });
    writeFileSync(file, JSON.stringify(value));
  } catch {
    // It is worked out again next time.
  }
}
