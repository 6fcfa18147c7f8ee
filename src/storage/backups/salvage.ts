import { derivedId, type Entry, ID, STREAM_TYPES, type StreamRef } from "../log/entry.ts";
import { EntrySchema } from "../log/entry-schema.ts";
import type { Journal } from "../log/journal.ts";
import { type Cell, scanRows } from "./pages.ts";

const BATCH_ENTRIES = 500;
const ENTRY_COLUMNS = 10;

interface FoundStream extends StreamRef {
  /** How many entries it had. */
  length: number;
  visibility: unknown;
}

/** Tells which stream entries were in, when the store's own record of that is lost. */
export type IdentifyStream = (entries: Entry[]) => Partial<StreamRef> & Pick<StreamRef, "type">;

export interface Salvaged {
  entries: number;
  /** At least. How many a stream had may be lost too. */
  lost: number;
}

function parseStream([num, , id, typeName, , position, , , visibility]: Cell): [number, FoundStream] | undefined {
  const type = STREAM_TYPES.find((known) => known === typeName);
  if (!type || !ID.test(String(id))) return undefined;
  return [Number(num), { id: String(id), type, length: Number(position), visibility: visibility ?? "shared" }];
}

function parseEntry([, ...row]: Cell): Entry | undefined {
  if (row.length !== ENTRY_COLUMNS) return undefined;
  const [, , id, key, clock, at, author, kind, replaces, body] = row;
  try {
    const parsed = { replaces: JSON.parse(String(replaces)), body: JSON.parse(String(body)) };
    return EntrySchema.parse({ id, key, clock, at, author, kind, ...parsed });
  } catch {
    return undefined;
  }
}

/** Entries by their stream's number and their position. */
function scanStore(path: string): { streams: Map<number, FoundStream>; entries: Map<number, Map<number, Entry>> } {
  const streams = new Map<number, FoundStream>();
  const entries = new Map<number, Map<number, Entry>>();
  for (const cell of scanRows(path)) {
    // A freed page may hold an older copy of a row: a shorter stream, or an entry that has since been erased.
    const [num = 0, stream] = parseStream(cell) ?? [];
    if (stream && stream.length >= (streams.get(num)?.length ?? 0)) streams.set(num, stream);
    const entry = parseEntry(cell);
    if (!entry) continue;
    const own = entries.get(Number(cell[1])) ?? new Map<number, Entry>();
    if (own.get(Number(cell[2]))?.body !== null) own.set(Number(cell[2]), entry);
    entries.set(Number(cell[1]), own);
  }
  return { streams, entries };
}

/** Merges all that can be read of a damaged store into a sound one. The damaged file is only read. */
export async function salvageStore(path: string, into: Journal, identify: IdentifyStream): Promise<Salvaged> {
  const { streams, entries } = scanStore(path);
  const salvaged = { entries: 0, lost: 0 };
  for (const num of new Set([...streams.keys(), ...entries.keys()])) {
    const known = streams.get(num);
    if (known?.visibility === "derived") continue;
    const found = [...(entries.get(num) ?? [])].sort(([a], [b]) => a - b);
    const sound = found.map(([, entry]) => entry).filter((entry) => !into.isDamaged(entry));
    salvaged.entries += sound.length;
    salvaged.lost += Math.max(known?.length ?? 0, found.at(-1)?.[0] ?? 0) - sound.length;
    const { type, id = derivedId("salvaged", sound[0]?.id) } = known ?? identify(sound);
    // A stream's first entry is what makes it private.
    const mayBePrivate = known ? known.visibility !== "shared" : found[0]?.[0] !== 1;
    for (let start = 0; start < sound.length; start += BATCH_ENTRIES) {
      await into.write(async (writer) => {
        const stream = await writer.edit({ id, type });
        await stream.merge(sound.slice(start, start + BATCH_ENTRIES));
        if (mayBePrivate) await stream.keepPrivate();
      });
    }
  }
  return salvaged;
}
