import { createReadStream, statSync } from "node:fs";
import { JSONParser } from "@streamparser/json";
import { openPromise } from "yauzl";
import { InputError, messageOf } from "../../errors.ts";
import { decodeChunks } from "../../text/files.ts";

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
    new InputError(`${path} cannot be read as a ZIP: ${messageOf(error)}.`);
  async function* contentOf(fileName: string): AsyncGenerator<Uint8Array> {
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
        sources.push({ name: `${path}/${fileName}`, bytes: uncompressedSize, open: () => contentOf(fileName) });
    }
  } catch (error) {
    throw unreadable(error);
  }
  return sources.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

/** The elements of a JSON array of any size, one at a time. None if the file holds anything else. */
export async function* elementsOf(source: Source, onBytes?: (count: number) => void): AsyncGenerator<unknown> {
  const parser = new JSONParser({ paths: ["$.*"], keepStack: false });
  const ready: unknown[] = [];
  let failure: unknown;
  let pendingChars = 0;
  let hasStarted = false;
  parser.onValue = ({ value }) => {
    ready.push(value);
    pendingChars = 0;
  };
  parser.onError = (error) => {
    failure ??= error;
  };
  for await (const chunk of decodeChunks(source.name, source.open(), onBytes)) {
    if (!hasStarted && !/^\s*(?:\[|$)/.test(chunk)) return;
    hasStarted ||= /\S/.test(chunk);
    pendingChars += chunk.length;
    if (pendingChars > MAX_ELEMENT_CHARS)
      throw new InputError(`It is over the limit of ${MAX_ELEMENT_CHARS} characters.`);
    parser.write(chunk);
    yield* ready.splice(0);
    if (failure) throw new InputError(`It is not JSON (${messageOf(failure)}).`);
  }
  if (hasStarted && !parser.isEnded) throw new InputError("The file is cut short.");
}
