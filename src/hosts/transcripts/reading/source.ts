import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { Readable } from "node:stream";
import { decodeChunks } from "../../../lib/files.ts";
import { type JsonLine, readChunks, readRange, splitLines } from "./lines.ts";

const FINGERPRINT_BYTES = 1024;
/** A kilobyte can stand for 32 MB. */
const COMPRESSED_STEP_BYTES = 1024;

/** The lines of a file, however it is stored. */
export interface Source {
  /** Otherwise it is decoded from its start: hosts append only to plain UTF-8. */
  isSeekable: boolean;
  lines(offset: number): AsyncIterable<JsonLine> | Iterable<JsonLine>;
  /** Changes if the file up to that offset is cut or rewritten. */
  fingerprint(offset: number): string;
}

export const hash = (...parts: (string | number | undefined)[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 22);

function fingerprintFile(file: string, end: number): string {
  const head = readRange(file, 0, Math.min(end, FINGERPRINT_BYTES));
  const tail = readRange(file, Math.max(0, end - FINGERPRINT_BYTES), end);
  return hash(head.toString("latin1"), tail.toString("latin1"));
}

async function* fromUtf16(file: string): AsyncGenerator<Uint8Array> {
  for await (const text of decodeChunks(file, Readable.from(readChunks(file)))) yield Buffer.from(text);
}

/** Node 20 has no Zstandard of its own. What comes before a damaged block is still read. */
async function* fromZstandard(file: string): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import("fzstd");
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block.slice()));
  for (const chunk of readChunks(file)) {
    for (let from = 0; from < chunk.length; from += COMPRESSED_STEP_BYTES) {
      try {
        decoder.push(chunk.subarray(from, from + COMPRESSED_STEP_BYTES));
      } catch {
        return yield* blocks;
      }
      yield* blocks.splice(0);
    }
  }
}

const DECODERS = [
  { magic: /^(?:fffe7b00|feff007b)/, decode: fromUtf16 },
  { magic: /^28b52ffd/, decode: fromZstandard },
];

export function openSource(file: string): Source {
  const magic = readRange(file, 0, 4).toString("hex");
  const decode = DECODERS.find((decoder) => decoder.magic.test(magic))?.decode;
  if (!decode) {
    return {
      isSeekable: true,
      lines: (offset) => splitLines(readChunks(file, offset), offset),
      fingerprint: (offset) => fingerprintFile(file, offset),
    };
  }
  const fingerprint = fingerprintFile(file, statSync(file).size);
  return { isSeekable: false, lines: () => splitLines(decode(file), 0), fingerprint: () => fingerprint };
}
