import { InputError } from "../../../lib/errors.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader, Writer } from "../../../storage/log/transaction.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Address } from "../identity/locate.ts";
import { openHubs, type Projects } from "../projects.ts";
import type { Settled } from "../results.ts";
import { findUserStreamWith, listUserStreams, openUserStreams, USER_ID } from "../user.ts";
import { type Note, parseNotes, SUMMARY, toState } from "./notes.ts";
import { draftSettlement, type Outcome } from "./reversals.ts";
import { draftRevision } from "./save.ts";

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

/** As if `note` had been saved with `replaces`: it takes over what it lacks of the other's topic, pin and keywords. */
async function replace(
  stream: WritableStream,
  note: Note,
  other: Note,
): Promise<Pick<Settled, "id" | "also_replaced">> {
  const { topic, entry } = note.topic || !other.topic ? note : other;
  const inherited = { topic, pinned: note.pinned ?? other.pinned, keywords: note.keywords ?? other.keywords };
  const named = [note.entry.id, other.entry.id];
  const { id, replaces } = await stream.append({
    ...draftRevision(note, inherited),
    at: note.entry.at,
    key: entry.key,
    replaces: named,
  });
  return { id: shortId(id), also_replaced: omitEmpty(replaces.filter((each) => !named.includes(each)).map(shortId)) };
}

/** Says of two current notes that the first replaces the second, or that both hold. `hubs` are the project's. */
export async function settlePair(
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
    const apart = await stream.append({
      ...draftRevision(other, { topic: undefined }),
      at: other.entry.at,
      key: undefined,
    });
    return { ...ids, other: shortId(apart.id) };
  }
  if (toState(note.status) === "dropped")
    throw new InputError(`Note ${ids.id} was dropped, so it cannot replace another.`, {
      next: "Nothing was changed. Pass the note that holds as id.",
    });
  if (!second.isOwn) {
    // The hub's other children still go by it.
    await stream.append(draftSettlement(note, other, outcome));
    return { ...ids, overridden: true };
  }
  if (first.isOwn) return { ...ids, ...(await replace(stream, note, other)) };
  await stream.append(draftRevision(other, { status: "dropped" }));
  return ids;
}

/** The user's streams that hold the two notes. Undefined if neither is about the user. */
async function findAboutUser(reader: Reader, { id, other }: Settling): Promise<[Stream, Stream] | undefined> {
  const [first, second] = [await findUserStreamWith(reader, id), await findUserStreamWith(reader, other)];
  if (first && second) return [first, second];
  if (!first && !second) return undefined;
  throw new InputError(`Note ${first ? id : other} is about the user, and ${first ? other : id} is not.`, {
    next: "To override a note about the user in one project, save a note on its topic there.",
  });
}

async function settleAboutUser(writer: Writer, input: Settling, [first, second]: [Stream, Stream]): Promise<Settled> {
  const streams = (await openUserStreams(writer)).map(({ stream }) => stream);
  // A note is retired where it is. Nothing of an unpublished one, not even a hash, may go to the published stream.
  const home = input.outcome === "replaces" || first.visibility !== "private" ? second : first;
  const others = streams.filter(({ id }) => id !== home.id);
  return { project_id: USER_ID, ...(await settlePair(await writer.edit(home), others, input)) };
}

/** Settles two notes of a project and its hubs, or two about the caller. */
export async function settleNotes(projects: Projects, input: Settling & Address): Promise<Settled> {
  const { journal } = projects;
  const homes = await journal.read((reader) => findAboutUser(reader, input));
  if (homes) return journal.write((writer) => settleAboutUser(writer, input, homes), listUserStreams(journal.caller));
  return projects.revise(input, async (writing): Promise<Settled> => {
    const { stream, project } = writing;
    const hubs = await openHubs(writing);
    return { project_id: project.id, ...(await settlePair(stream, hubs, input)) };
  });
}
