import { ID } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { type Note, type NotePartition, parseNotes, selectNotePartitions, sourceKey } from "./notes.ts";

/** For each id of any version, or source id, the current version. One that is forgotten or unknown has none. */
export async function findCurrentVersions(stream: Stream, names: string[]): Promise<Map<string, Note>> {
  if (names.length === 0) return new Map();
  const sources = names.filter((name) => !ID.test(name));
  const imported = sources.length > 0 ? await stream.findBySecondaryKeys(sources.map(sourceKey)) : undefined;
  const ids = new Map(names.map((name) => [name, ID.test(name) ? name : imported?.get(sourceKey(name))?.[0]?.id]));
  const positions = await stream.findLastVersions([...ids.values()].flatMap((id) => id ?? []));
  const notes = new Map(
    parseNotes(await stream.at([...positions.values()])).map((note) => [note.entry.position, note]),
  );
  const found = new Map<string, Note>();
  for (const [name, id = ""] of ids) {
    const note = notes.get(positions.get(id) ?? 0);
    if (note) found.set(name, note);
  }
  return found;
}

/** The current notes of some partitions, latest first: by default all of them. */
export async function listCurrent(
  stream: Stream,
  holds: (partition: NotePartition) => boolean,
  limit = Number.MAX_SAFE_INTEGER,
): Promise<Note[]> {
  return parseNotes(await stream.latest(selectNotePartitions(stream.partitions(), holds), { limit }));
}
