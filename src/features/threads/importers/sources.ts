import { createReadStream, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { fromBufferPromise, openPromise, type ZipFile } from "yauzl";
import { errorMessage, InputError } from "../../../lib/errors.ts";

const CONVERSATIONS = /^(?!__MACOSX)(?:.*[/\\])?conversations(?:-\d+)?\.json$/i;
const INNER_ZIP = /^(?!__MACOSX).*\.zip$/i;
/** A ZIP is read from its end, so one inside another is held whole. */
const MAX_INNER_ZIP_BYTES = 1024 ** 3;

/** A file, on disk or in an archive. */
export interface Source {
  name: string;
  bytes: number;
  open(): AsyncIterable<Uint8Array>;
}

export function fileSource(path: string): Source {
  return { name: path, bytes: statSync(path).size, open: () => createReadStream(path) };
}

/** Nothing is unpacked to disk, so no name in an archive can lead anywhere. */
async function listEntries(name: string, openZip: () => Promise<ZipFile>, wanted: RegExp): Promise<Source[]> {
  const unreadable = (error: unknown): InputError =>
    new InputError(`${name} cannot be read as a ZIP: ${errorMessage(error)}.`);
  async function* readContent(fileName: string): AsyncGenerator<Uint8Array> {
    try {
      const zip = await openZip();
      for await (const entry of zip.eachEntry())
        if (entry.fileName === fileName) return yield* await zip.openReadStreamPromise(entry);
    } catch (error) {
      throw unreadable(error);
    }
  }
  const sources: Source[] = [];
  try {
    for await (const { fileName, uncompressedSize } of (await openZip()).eachEntry()) {
      if (wanted.test(fileName))
        sources.push({ name: `${name}/${fileName}`, bytes: uncompressedSize, open: () => readContent(fileName) });
    }
  } catch (error) {
    throw unreadable(error);
  }
  return sources.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

async function listInner({ name, bytes, open }: Source): Promise<Source[]> {
  if (bytes > MAX_INNER_ZIP_BYTES)
    throw new InputError(`${name} is over the limit of 1 GB for a ZIP inside a ZIP.`, {
      next: "Unpack the outer one first.",
    });
  const content = await buffer(open());
  return listEntries(name, () => fromBufferPromise(content), CONVERSATIONS);
}

/** The conversation files in a ZIP, or else in the ZIPs that it holds. */
export async function zipSources(path: string): Promise<Source[]> {
  const sources = await listEntries(path, () => openPromise(path), CONVERSATIONS);
  const inner = sources.length > 0 ? [] : await listEntries(path, () => openPromise(path), INNER_ZIP);
  const named = inner.filter(({ name }) => /conversation[^/]*$/i.test(name));
  for (const archive of named.length > 0 ? named : inner) sources.push(...(await listInner(archive)));
  return sources;
}
