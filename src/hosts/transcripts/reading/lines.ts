import { closeSync, openSync, readSync } from "node:fs";
import { parseJson } from "./fields.ts";

/** Room for a prompt with several pictures. A longer line is passed over. */
export const MAX_LINE_BYTES = 32 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

export interface JsonLine {
  /** Undefined if the line is blank, damaged or too long. */
  record: unknown;
  start: number;
  end: number;
}

export function* readChunks(file: string, start = 0, end = Number.POSITIVE_INFINITY): Generator<Buffer> {
  const descriptor = openSync(file, "r");
  try {
    for (let position = start; position < end; ) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position));
      const count = readSync(descriptor, chunk, 0, chunk.length, position);
      if (count === 0) return;
      position += count;
      yield chunk.subarray(0, count);
    }
  } finally {
    closeSync(descriptor);
  }
}

export const readRange = (file: string, start: number, end: number): Buffer =>
  Buffer.concat([...readChunks(file, start, end)]);

/** `trim` also takes off a byte order mark. */
export function parseLine(bytes: Buffer): unknown {
  const text = bytes.toString().trim();
  return text.startsWith("{") ? parseJson(text) : undefined;
}

/** Splits bytes that begin at `offset`. A last line without its newline is given only if it is whole. */
export async function* splitLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  offset: number,
): AsyncGenerator<JsonLine> {
  let pieces: Uint8Array[] = [];
  let start = offset;
  let end = offset;
  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, from);
      const to = newline < 0 ? chunk.length : newline + 1;
      pieces.push(chunk.subarray(from, to));
      end += to - from;
      from = to;
      // What remains of a line that is too long then counts as a damaged one.
      const isTooLong = end - start > MAX_LINE_BYTES;
      if (newline < 0 && !isTooLong) continue;
      yield { record: isTooLong ? undefined : parseLine(Buffer.concat(pieces)), start, end };
      pieces = [];
      start = end;
    }
  }
  const record = parseLine(Buffer.concat(pieces));
  if (record !== undefined) yield { record, start, end };
}
