import type { Truncatable } from "../../../context/sections.ts";
import { countJsonTokens, shorten } from "../../../lib/text/tokens.ts";
import type { ShownNote } from "../results.ts";

const LINE_TOKENS = 11;
/** A note is not cut to save fewer than this. */
const MIN_SAVED_TOKENS = 3;
const DATE_CHARS = 10;

const lines = new WeakMap<Truncatable<ShownNote>, ShownNote>();
const cut = new WeakSet<object>();

export const isLine = (item: unknown): boolean => typeof item === "object" && item !== null && cut.has(item);

function renderLine(item: Truncatable<ShownNote>): ShownNote {
  const fuller = item(LINE_TOKENS * 2);
  const note = shorten(fuller.note.trim().replace(/\s+/g, " "), LINE_TOKENS);
  // Whatever says that it may not hold is kept.
  const { topic: _topic, files: _files, files_omitted: _omitted, ...marks } = fuller;
  const line: ShownNote = { ...marks, note, at: fuller.at.slice(0, DATE_CHARS), shortened: true };
  if (!fuller.shortened && countJsonTokens(fuller) - countJsonTokens(line) < MIN_SAVED_TOKENS) return fuller;
  cut.add(line);
  return line;
}

/** A note as its id, its day and its first few words: enough to know what to ask for. */
export function toLine(item: Truncatable<ShownNote>): ShownNote {
  const line = lines.get(item) ?? renderLine(item);
  lines.set(item, line);
  return line;
}
