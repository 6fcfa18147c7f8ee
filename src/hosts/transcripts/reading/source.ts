import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { Readable } from "node:stream";
import { decodeChunks } from "../../../lib/files.ts";
import { type JsonLine, readChunks, readRange, splitLines } from "./lines.ts";

const FINGERPRINT_BYTES = 1024;

/** The lines of a file, however it is stored. */
export interface Source {
  /** Otherwise it is decoded from its start: hosts append only to plain UTF-8. */
  isSeekable: boolean;
  lines(offset: number): AsyncGenerator<JsonLine>;
  /** Changes if the file up to that offset is cut or rewritten. */
  fingerprint(offset: number): string;
}

export const hash = (...parts: (string | number | undefined)[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 22);

export function fingerprintFile(file: string, end: number): string {
  const head = readRange(file, 0, Math.min(end, FINGERPRINT_BYTES));
  const tail = readRange(file, Math.max(0, end - FINGERPRINT_BYTES), end);
  return hash(head.toString("latin1"), tail.toString("latin1"));
}

async function* fromUtf16(file: string): AsyncGenerator<Uint8Array> {
  for await (const text of decodeChunks(file, Readable.from(readChunks(file)))) yield Buffer.from(text);
}

const DECODERS = [{ magic: /^(?:fffe|feff)/, decode: fromUtf16 }];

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
