import { createReadStream, statSync } from "node:fs";

import { openPromise } from "yauzl";
import { errorMessage, InputError } from "../../../lib/errors.ts";
import { decodeChunks } from "../../../lib/files.ts";

/** One element is held whole, so this bounds the memory that a file can take. */
const MAX_ELEMENT_CHARS = 128 * 1024 * 1024;
const CONVERSATIONS = /(?:^|[/\\])conversations(?:-\d+)?\.json$/i;

/** A file, on disk or in an archive. */
export interface Source {
  name: string;
  bytes: number;
  open(): AsyncIterable<Uint8Array>;
}

export function fileSource(path: string): Source {
  return { name: path, bytes: statSync(path).size, open: () => createReadStream(path) };
}

/** The conversation files in a ZIP. Nothing is unpacked to disk, so no name in it can lead anywhere. */
export async function zipSources(path: string): Promise<Source[]> {
  const unreadable = (error: unknown): InputError =>
    new InputError(`${path} cannot be read as a ZIP: ${errorMessage(error)}.`);
  async function* readContent(fileName: string): AsyncGenerator<Uint8Array> {
    try {
      const zip = await openPromise(path);
      for await (const entry of zip.eachEntry())
        if (entry.fileName === fileName) return yield* await zip.openReadStreamPromise(entry);
    } catch (error) {
      throw unreadable(error);
    }
  }
  const sources: Source[] = [];
  try {
    for await (const { fileName, uncompressedSize } of (await openPromise(path)).eachEntry()) {
      if (CONVERSATIONS.test(fileName))
        sources.push({ name: `${path}/${fileName}`, bytes: uncompressedSize, open: () => readContent(fileName) });
    }
  } catch (error) {
    throw unreadable(error);
  }
  return sources.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

/**
 * The text of each element of a JSON array of any size. None if the file holds anything else. Elements are told
 * apart by their brackets alone: a streaming parser would stop for good at the first one that is broken.
 */
export async function* streamElements(source: Source, onBytes?: (count: number) => void): AsyncGenerator<string> {
  let depth = 0;
  let isInString = false;
  let held = "";
  /** A chunk that ends with a backslash has escaped the first character of the next. */
  let escapedAt = -1;
  for await (const chunk of decodeChunks(source.name, source.open(), onBytes)) {
    if (depth === 0 && !/^\s*(?:\[|$)/.test(chunk)) return;
    let start = 0;
    for (const { 0: sign, index } of chunk.matchAll(/["\\[\]{},]/g)) {
      if (index === escapedAt) continue;
      if (sign === "\\") escapedAt = index + 1;
      else if (sign === '"') isInString = !isInString;
      else if (isInString) continue;
      else if (sign === "[" || sign === "{") start = ++depth === 1 ? index + 1 : start;
      else if (depth === 1) {
        const element = held + chunk.slice(start, index);
        if (element.trim()) yield element;
        if (sign !== ",") return;
        [held, start] = ["", index + 1];
      } else if (sign !== ",") depth--;
    }
    held += chunk.slice(start);
    escapedAt -= chunk.length;
    if (held.length > MAX_ELEMENT_CHARS)
      throw new InputError(`It is over the limit of ${MAX_ELEMENT_CHARS} characters.`);
  }
  if (depth > 0) throw new InputError("The file is cut short.");
}
