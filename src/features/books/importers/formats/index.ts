import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { InputError } from "../../../../lib/errors.ts";
import { decodeText, readBytes } from "../../../../lib/files.ts";
import type { Document, Markup } from "../blocks.ts";
import { readPlainText } from "./text.ts";

export const MAX_SOURCE_BYTES = 100 * 1024 * 1024;
export const READABLE = /\.(?:txt|text|md|markdown|docx|epub|odt|rtf)$/i;
const OTHER_FORMAT = /\.(?:pdf|doc|pages|mobi|azw3?|html?|zip)$/i;

type Reader = (path: string, bytes: Uint8Array, reading: Reading) => Promise<Document>;

const READERS: Record<string, Reader> = {
  ".docx": async (path, bytes, reading) => (await import("./docx/index.ts")).readDocx(path, bytes, reading),
  ".epub": async (path, bytes) => (await import("./epub.ts")).readEpub(path, bytes),
  ".odt": async (path, bytes) => (await import("./odt.ts")).readOdt(path, bytes),
  ".rtf": async (path, bytes) => (await import("./rtf.ts")).readRtf(path, bytes),
};

export interface Reading {
  encoding?: string | undefined;
  /** Among many files, `encoding` is for those that are not UTF-8. */
  isOneOfMany?: boolean;
  /** Whether to read the text as it was before its tracked changes. */
  tracked?: "suggest" | "accept" | undefined;
  onMarkup?(markup: Markup): void;
}

export function decode(path: string, bytes: Uint8Array, { encoding, isOneOfMany }: Reading): string {
  const given = isOneOfMany && isUtf8(bytes) ? undefined : encoding?.replace(/^latin[-_ ]1$/i, "latin1");
  const label = getBOMEncoding(bytes) ?? given;
  const next = "Pass its encoding, such as windows-1252, gb18030, big5 or shift_jis.";
  try {
    // For its error, which names the line.
    if (!label && !isUtf8(bytes)) decodeText(path, bytes);
    const text = new TextDecoder(label, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\r?\n|\r/g, "\n");
  } catch (cause) {
    if (cause instanceof InputError) throw new InputError(cause.message, { next });
    if (cause instanceof RangeError) throw new InputError(`There is no encoding "${encoding}".`, { next });
  }
  throw new InputError(`${path} is not text in the encoding ${label ?? "utf-8"}.`, { next });
}

export async function readDocument(path: string, reading: Reading): Promise<Document> {
  if (OTHER_FORMAT.test(path))
    throw new InputError(`${extname(path)} files cannot be read.`, {
      next: "Save it as DOCX, ODT, RTF, EPUB, Markdown or text.",
    });
  const bytes = readBytes(path, MAX_SOURCE_BYTES);
  const read = READERS[extname(path).toLowerCase()];
  const { markup, ...document } = read ? await read(path, bytes, reading) : readPlainText(decode(path, bytes, reading));
  if (markup && markup.changesBy.length > 0 && !markup.listMarks && reading.tracked === "suggest")
    throw new InputError(`${path} has tracked changes, which only a DOCX can bring in as suggestions.`, {
      next: 'Save it as DOCX, or pass tracked="accept".',
    });
  if (markup) reading.onMarkup?.(markup);
  return document;
}
