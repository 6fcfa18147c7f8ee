import type { StoredEntry } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { parseNotes } from "./notes.ts";

/** What goes when a note is forgotten: its past, and any other version that still holds its text. */
export async function versionsToForget(stream: Stream, entry: StoredEntry): Promise<StoredEntry[]> {
  const [forgotten] = parseNotes([entry]);
  if (!forgotten) return [];
  const rivals = await stream.current(entry.key);
  const later = parseNotes([...(await stream.lineage([entry], "later")), ...rivals]);
  const repeats = later.filter(({ note }) => note.includes(forgotten.note)).map((note) => note.entry);
  const earlier = await stream.lineage([entry], "earlier");
  return [...new Map([...earlier, ...repeats].map((version) => [version.id, version])).values()].filter(
    ({ body }) => body,
  );
}
