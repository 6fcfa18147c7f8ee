import type { Truncatable } from "../../../context/sections.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import type { ShownNote } from "../results.ts";

const LINE_TOKENS = 11;
/** To cut a text of this size would save next to nothing, since the mark takes room too. */
const MAX_UNCUT_TOKENS = 15;
const DATE_CHARS = 10;

const lines = new WeakMap<Truncatable<ShownNote>, ShownNote>();
const cut = new WeakSet<object>();

export const isLine = (item: unknown): boolean => typeof item === "object" && item !== null && cut.has(item);

function renderLine(item: Truncatable<ShownNote>): ShownNote {
  const fuller = item(MAX_UNCUT_TOKENS);
  if (!fuller.shortened) return fuller;
  const note = shorten(fuller.note.trim().replace(/\s+/g, " "), LINE_TOKENS);
  // Whatever says that it may not hold is kept.
  const { topic: _topic, ...marks } = fuller;
  const line: ShownNote = { ...marks, note, at: fuller.at.slice(0, DATE_CHARS) };
  cut.add(line);
  return line;
}

/** A note as its id, its day and its first few words: enough to know what to ask for. */
export function toLine(item: Truncatable<ShownNote>): ShownNote {
  const line = lines.get(item) ?? renderLine(item);
  lines.set(item, line);
  return line;
}
