import { InputError } from "../../../lib/errors.ts";
import { type Draft, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Settled } from "../results.ts";
import { type Note, type NoteBody, parseNotes, SUMMARY } from "./notes.ts";
import { draftSettlement, type Outcome } from "./reversals.ts";

export interface Settling {
  id: string;
  other: string;
  outcome: Outcome;
}

interface Held {
  note: Note;
  isOwn: boolean;
}

async function findCurrent(streams: Stream[], typedId: string): Promise<Held> {
  for (const stream of streams) {
    const entry = await stream.find(typedId);
    const [note] = parseNotes(entry && entry.kind !== SUMMARY ? [entry] : []);
    if (!note) continue;
    const successor = (await stream.successors([note.entry])).get(note.entry.id);
    if (!successor) return { note, isOwn: stream === streams[0] };
    throw new InputError(`Note ${shortId(note.entry.id)} was already replaced by ${shortId(successor)}.`, {
      next: "Nothing was changed. get_project_context shows what is still unsettled.",
    });
  }
  throw new InputError(`Neither this project nor its hubs have a note "${typedId}".`, {
    next: "Pass two ids from similar[] or from the context.",
  });
}

/** The same note again, with its date. */
function draftCopy(
  { entry, ...body }: Note,
  changes: Partial<NoteBody>,
  place: Pick<Draft, "key" | "replaces">,
): Draft {
  return { kind: entry.kind, at: entry.at, body: { ...body, ...changes }, ...place };
}

/** As if `note` had been saved with `replaces`: it takes over what it lacks of the other's topic, pin and keywords. */
async function replace(
  stream: WritableStream,
  note: Note,
  other: Note,
): Promise<Pick<Settled, "id" | "also_replaced">> {
  const { topic, entry } = note.topic || !other.topic ? note : other;
  const inherited = { topic, pinned: note.pinned ?? other.pinned, keywords: note.keywords ?? other.keywords };
  const named = [note.entry.id, other.entry.id];
  const { id, replaces } = await stream.append(draftCopy(note, inherited, { key: entry.key, replaces: named }));
  return { id: shortId(id), also_replaced: omitEmpty(replaces.filter((each) => !named.includes(each)).map(shortId)) };
}

/** Says of two current notes that the first replaces the second, or that both hold. `hubs` are the project's. */
export async function settleNotes(
  stream: WritableStream,
  hubs: Stream[],
  { id, other: otherId, outcome }: Settling,
): Promise<Omit<Settled, "project_id">> {
  const [first, second] = [await findCurrent([stream, ...hubs], id), await findCurrent([stream, ...hubs], otherId)];
  const [note, other] = [first.note, second.note];
  if (note.entry.id === other.entry.id) throw new InputError("id and other are the same note.");
  if (!first.isOwn && !second.isOwn)
    throw new InputError("Both notes are inherited.", { next: "Pass their hub's project_id." });
  const ids = { outcome, id: shortId(note.entry.id), other: shortId(other.entry.id) };

  if (outcome === "both_hold") {
    await stream.append(draftSettlement(note, other, outcome));
    if (!first.isOwn || !second.isOwn || note.entry.key !== other.entry.key) return ids;
    // Two versions of one note are a conflict for as long as they share its key, and so its topic.
    const apart = await stream.append(draftCopy(other, { topic: undefined }, { replaces: [other.entry.id] }));
    return { ...ids, other: shortId(apart.id) };
  }
  if (!second.isOwn) {
    // The hub's other children still go by it.
    await stream.append(draftSettlement(note, other, outcome));
    return { ...ids, overridden: true };
  }
  if (first.isOwn) return { ...ids, ...(await replace(stream, note, other)) };
  await stream.append({ ...draftCopy(other, { status: "dropped" }, { key: other.entry.key }), at: undefined });
  return ids;
}
