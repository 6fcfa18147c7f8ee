import { InputError } from "../../../lib/errors.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader, Writer } from "../../../storage/log/transaction.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { normaliseCitation } from "../code/cited-files.ts";
import { readDirectory } from "../identity/directory.ts";
import type { Address } from "../identity/locate.ts";
import { openHubs, type Projects, type Writing } from "../projects.ts";
import type { SavedNote, ShownNote } from "../results.ts";
import { editUserStream, findUserStreamWith, listUserStreams, openUserStreams, USER_ID } from "../user.ts";
import { isLive, MAX_KEYWORDS, type Note, parseNotes, topicKey, toState } from "./notes.ts";
import { dropSettled, hashText, readOverrides } from "./reversals.ts";
import { draftRetirement, findDuplicates, type NoteInput, type Saved, saveNote } from "./save.ts";
import { truncatableNote } from "./show.ts";
import { findSimilarDecisions, type Rival } from "./similar.ts";

const SIMILAR_NOTE_TOKENS = 60;
const MAX_SIMILAR = 3;
const MAX_NOT_FOUND = 5;
const MAX_ALSO_REPLACED = 20;

/** The decisions in these streams that a new one may contradict, less those of which someone has settled that. */
async function findRivals(reader: Reader, [own, ...others]: Stream[], input: NoteInput): Promise<Rival[]> {
  if (!own || input.kind !== "decision" || !isLive(toState(input.status))) return [];
  const text = hashText(input);
  const similar = await findSimilarDecisions(reader, [own, ...others], input, (note) => hashText(note) !== text);
  const overrides = await readOverrides(own);
  // A project's note on a hub's topic already wins there.
  const isOverridden = ({ stream, note }: Rival): boolean =>
    stream !== own &&
    (overrides.has(hashText(note)) || (input.topic !== undefined && note.entry.key === topicKey(input.topic)));
  return dropSettled(
    own,
    similar.filter((rival) => !isOverridden(rival)),
    ({ note }) => [text, hashText(note)],
  );
}

function describeSaved(
  { id, isDuplicate, replaced }: Saved,
  project_id: string,
  rivals: Rival[],
  nameOwner: (stream: Stream) => string | undefined = () => undefined,
): SavedNote {
  const [first, ...others] = replaced.map(shortId);
  const standing = isDuplicate ? [] : rivals.filter(({ note }) => !replaced.includes(note.entry.id));
  const show = ({ note, stream }: Rival): ShownNote =>
    truncatableNote(note, { files: undefined, from: nameOwner(stream) })(SIMILAR_NOTE_TOKENS);
  return {
    id: shortId(id),
    project_id,
    replaced: first,
    also_replaced: omitEmpty(others.slice(0, MAX_ALSO_REPLACED)),
    duplicate: isDuplicate || undefined,
    similar: omitEmpty(standing.slice(0, MAX_SIMILAR).map(show)),
  };
}

async function appendToProject({ writer, stream, project, findTree }: Writing, input: NoteInput): Promise<SavedNote> {
  if (input.replaces && !(await stream.find(input.replaces)) && (await findUserStreamWith(writer, input.replaces))) {
    throw new InputError(`Note ${input.replaces} is about the user, and holds in every project.`, {
      next: "Pass everywhere=true to replace it. To override it only here, pass its topic and no replaces.",
    });
  }
  const tree = findTree(project);
  const files = input.files?.map((file) => tree?.cite(file) ?? normaliseCitation(file, undefined));
  const observed = tree?.observe(files);
  const missing = files?.filter((file) => observed && !observed.digests?.[file]) ?? [];
  const directory = await readDirectory(writer);
  const rivals = await findRivals(writer, [stream, ...(await openHubs({ reader: writer, directory, project }))], input);
  const reverses = rivals.flatMap(({ note, isLikely }) => (isLikely ? note : [])).slice(0, MAX_SIMILAR);
  const saved = await saveNote(stream, { ...input, files, ...observed, reverses });
  const nameHub = ({ id }: Stream): string | undefined =>
    id === stream.id ? undefined : directory.findByStream(id)?.id;
  return {
    ...describeSaved(saved, project.id, rivals, nameHub),
    files_not_found: omitEmpty(missing.slice(0, MAX_NOT_FOUND)),
  };
}

/** A new version stays where the last one is, so it is published only if that was. */
async function appendAboutUser(writer: Writer, given: NoteInput): Promise<SavedNote> {
  const input = { ...given, files: given.files?.map((file) => normaliseCitation(file, undefined)) };
  const streams = (await openUserStreams(writer)).map(({ stream }) => stream);
  const rivals = new Map<Stream, Note[]>();
  for (const stream of streams) {
    const onTopic = parseNotes(input.topic ? await stream.current(topicKey(input.topic)) : []);
    rivals.set(stream, [...onTopic, ...(await findDuplicates(stream, input))]);
  }
  const named = input.replaces ? await findUserStreamWith(writer, input.replaces) : undefined;
  const home = named ?? streams.find((stream) => rivals.get(stream)?.length);
  const stream = await (home ? writer.edit(home) : editUserStream(writer));
  const similar = await findRivals(writer, streams, input);
  const saved = await saveNote(stream, input);
  const replaced = [...saved.replaced];
  for (const [other, notes] of rivals) {
    if (other === home || notes.length === 0 || saved.isDuplicate) continue;
    await (await writer.edit(other)).appendAll(notes.map(draftRetirement));
    replaced.push(...notes.map(({ entry }) => entry.id));
  }
  return { ...describeSaved({ ...saved, replaced: [...new Set(replaced)] }, USER_ID, similar), everywhere: true };
}

/** Saves a note in a project, or with `everywhere` about the caller. */
export async function appendNote(
  projects: Projects,
  input: NoteInput & Address & { everywhere?: boolean | undefined },
): Promise<SavedNote> {
  const { journal } = projects;
  const namesUser = input.project_id === USER_ID && !(await journal.read(readDirectory)).findByName(USER_ID);
  const saved = await (input.everywhere || namesUser
    ? journal.write((writer) => appendAboutUser(writer, input), listUserStreams(journal.caller))
    : projects.write(input, (writing) => appendToProject(writing, input)));
  return { ...saved, keywords_omitted: omitEmpty(input.keywords?.slice(MAX_KEYWORDS) ?? []) };
}
