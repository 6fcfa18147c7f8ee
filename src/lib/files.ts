import { isUtf8 } from "node:buffer";
import { createReadStream, readFileSync, statSync } from "node:fs";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "./errors.ts";

/** One line of a JSON Lines file: room for the largest text with every character escaped. */
export const MAX_LINE_CHARS = 16 * 1024 * 1024;

const LINE_FEED = 0x0a;

function countLineFeeds(bytes: Uint8Array): number {
  let count = 0;
  for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) count++;
  return count;
}

/** How many lines of a chunk come before the first that is not UTF-8. It may begin in the middle of a character. */
function countSoundLines(chunk: Uint8Array): number {
  let start = Math.max(
    0,
    chunk.subarray(0, 4).findIndex((byte) => byte >> 6 !== 0b10),
  );
  for (let count = 0; ; count++) {
    const end = chunk.indexOf(LINE_FEED, start);
    if (end < 0 || !isUtf8(chunk.subarray(start, end))) return count;
    start = end + 1;
  }
}

/** Decodes UTF-8, or UTF-16 by its byte order mark, chunk by chunk. An absent chunk ends the file. */
function decoderFor(path: string, start: Uint8Array): (chunk?: Uint8Array) => string {
  const decoder = new TextDecoder(getBOMEncoding(start) ?? "utf-8", { fatal: true });
  let [lines, last]: [number, Uint8Array | undefined] = [1, undefined];
  return (chunk) => {
    if (last && chunk) lines += countLineFeeds(last);
    last = chunk ?? last;
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      const where =
        decoder.encoding === "utf-8" && last ? `: line ${lines + countSoundLines(last)} has a byte that is not` : "";
      throw new InputError(`The encoding of ${path} is not UTF-8${where}.`, { next: "Save it as UTF-8.", cause });
    }
  };
}

export function readBytes(path: string, maxBytes: number): Buffer {
  if (statSync(path).size > maxBytes) throw new InputError(`${path} is over the limit of ${maxBytes} bytes.`);
  return readFileSync(path);
}

/** A whole file's text, with every line end as `\n`. */
export function decodeText(path: string, bytes: Uint8Array): string {
  const decode = decoderFor(path, bytes);
  return (decode(bytes) + decode()).replace(/\r\n?/g, "\n");
}

export const readText = (path: string, maxBytes: number): string => decodeText(path, readBytes(path, maxBytes));

/** Text of any size, in pieces. */
export async function* decodeChunks(
  name: string,
  chunks: AsyncIterable<Uint8Array>,
  onBytes?: (count: number) => void,
): AsyncGenerator<string> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  for await (const chunk of chunks) {
    decode ??= decoderFor(name, chunk);
    onBytes?.(chunk.length);
    yield decode(chunk);
  }
  if (decode) yield decode();
}

export interface Line {
  number: number;
  text: string;
}

/** The lines of a file that are not blank. `readline` would hold a line of any length, and split at U+2028. */
export async function* readLines(path: string, onBytes?: (count: number) => void): AsyncGenerator<Line> {
  let number = 0;
  let rest = "";
  let endedWithReturn = false;
  for await (const chunk of decodeChunks(path, createReadStream(path), onBytes)) {
    const lines = (endedWithReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n|\r|\n/);
    endedWithReturn = chunk.endsWith("\r");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const text of lines) {
      number++;
      if (text.trim()) yield { number, text };
    }
    if (rest.length > MAX_LINE_CHARS) {
      throw new InputError(`Line ${number + 1} of ${path} is over the limit of ${MAX_LINE_CHARS} characters.`);
    }
  }
  if (rest.trim()) yield { number: number + 1, text: rest };
}
