import { InputError } from "../../../lib/errors.ts";
import { decodeChunks } from "../../../lib/files.ts";
import type { Source } from "./sources.ts";

/** One element is held whole, so this bounds the memory that a file can take. */
const MAX_ELEMENT_CHARS = 128 * 1024 * 1024;
const LONE_CONVERSATION = /^\s*\{.*?"(?:mapping"\s*:\s*\{|chat_messages"\s*:\s*\[)/s;

/** One conversation that is not in an array reads as an array of one. */
async function* asArray(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let isLone: boolean | undefined;
  for await (const chunk of chunks) {
    const isFirst = isLone === undefined && chunk.trim() !== "";
    if (isFirst) isLone = LONE_CONVERSATION.test(chunk);
    yield isFirst && isLone ? `[${chunk}` : chunk;
  }
  if (isLone) yield "]";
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
  for await (const chunk of asArray(decodeChunks(source.name, source.open(), onBytes))) {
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
