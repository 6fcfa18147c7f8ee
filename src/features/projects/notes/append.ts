import { InputError } from "../../../lib/errors.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader, Writer } from "../../../storage/log/transaction.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { normaliseCitation } from "../code/cited-files.ts";
import { readDirectory } from "../identity/directory.ts";
import type { Address } from "../identity/locate.ts";
import type { Projects, Writing } from "../projects.ts";
import type { SavedNote } from "../results.ts";
import { editUserStream, listUserStreams, openUserStreams, USER_ID } from "../user.ts";
import { isLive, type Note, parseNotes, topicKey, toState } from "./notes.ts";
import { draftRetirement, findDuplicates, type NoteInput, type Saved, saveNote } from "./save.ts";
import { truncatableNote } from "./show.ts";
import { findSimilarDecisions } from "./similar.ts";

const SIMILAR_NOTE_TOKENS = 60;
const MAX_NOT_FOUND = 5;
const MAX_ALSO_REPLACED = 20;

async function describeSaved(
  reader: Reader,
  streams: Stream[],
  input: NoteInput,
  { id, isDuplicate, replaced }: Saved,
  project_id: string,
): Promise<SavedNote> {
  const [first, ...others] = replaced.map(shortId);
  const mayContradict = input.kind === "decision" && !isDuplicate && isLive(toState(input.status));
  const similar: Note[] = [];
  for (const stream of mayContradict ? streams : [])
    similar.push(...(await findSimilarDecisions(reader, stream, input.note, id)));
  return {
    id: shortId(id),
    project_id,
    replaced: first,
    also_replaced: omitEmpty(others.slice(0, MAX_ALSO_REPLACED)),
    duplicate: isDuplicate || undefined,
    similar: omitEmpty(similar.map((note) => truncatableNote(note, { files: undefined })(SIMILAR_NOTE_TOKENS))),
  };
}

async function findUserStreamWith(reader: Reader, typedId: string): Promise<Stream | undefined> {
  for (const { stream } of await openUserStreams(reader)) if (await stream.find(typedId)) return stream;
  return undefined;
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
  const saved = await saveNote(stream, { ...input, files, ...observed });
  return {
    ...(await describeSaved(writer, [stream], input, saved, project.id)),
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
  const saved = await saveNote(stream, input);
  const replaced = [...saved.replaced];
  for (const [other, notes] of rivals) {
    if (other === home || notes.length === 0 || saved.isDuplicate) continue;
    await (await writer.edit(other)).appendAll(notes.map(draftRetirement));
    replaced.push(...notes.map(({ entry }) => entry.id));
  }
  const described = await describeSaved(
    writer,
    streams,
    input,
    { ...saved, replaced: [...new Set(replaced)] },
    USER_ID,
  );
  return { ...described, everywhere: true };
}

/** Saves a note in a project, or with `everywhere` about the caller. */
export async function appendNote(
  projects: Projects,
  input: NoteInput & Address & { everywhere?: boolean | undefined },
): Promise<SavedNote> {
  const { journal } = projects;
  const namesUser = input.project_id === USER_ID && !(await journal.read(readDirectory)).findByName(USER_ID);
  return input.everywhere || namesUser
    ? journal.write((writer) => appendAboutUser(writer, input), listUserStreams(journal.caller))
    : projects.write(input, (writing) => appendToProject(writing, input));
}
