import { InputError } from "../../../lib/errors.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader, Writer } from "../../../storage/log/transaction.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { editAnnex, openAnnex } from "../annexes.ts";
import { normaliseCitation } from "../code/cited-files.ts";
import { readDirectory } from "../identity/directory.ts";
import type { Address } from "../identity/locate.ts";
import { openHubs, type Projects, type Writing } from "../projects.ts";
import type { SavedNote, ShownNote } from "../results.ts";
import { finishTask } from "../tasks/closing.ts";
import { linkTasks } from "../tasks/links.ts";
import { editUserStream, findUserStreamWith, listUserStreams, openUserStreams, USER_ID } from "../user.ts";
import { isLive, MAX_KEYWORDS, type Note, parseNotes, readTopic, topicKey, toState } from "./notes.ts";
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
  { entry, isDuplicate, replaced }: Saved,
  project_id: string,
  rivals: Rival[],
  nameOwner: (stream: Stream) => string | undefined = () => undefined,
): SavedNote {
  const [first, ...others] = replaced.map(shortId);
  const standing = isDuplicate ? [] : rivals.filter(({ note }) => !replaced.includes(note.entry.id));
  const show = ({ note, stream }: Rival): ShownNote =>
    truncatableNote(note, { files: undefined, from: nameOwner(stream) })(SIMILAR_NOTE_TOKENS);
  return {
    id: shortId(entry.id),
    project_id,
    replaced: first,
    also_replaced: omitEmpty(others.slice(0, MAX_ALSO_REPLACED)),
    duplicate: isDuplicate || undefined,
    similar: omitEmpty(standing.slice(0, MAX_SIMILAR).map(show)),
  };
}

interface Appending extends NoteInput, Address {
  everywhere?: boolean | undefined;
  private?: boolean | undefined;
  blocked_by?: string[] | undefined;
  /** Its writer is not working in the caller's folder, so the branch there says nothing of it. */
  isForAllBranches?: boolean;
}

/** Says where a note is that `replaces` names, if the call would not look there. */
async function refuseMisplaced({ writer, project }: Writing, stream: Stream, typedId: string): Promise<void> {
  if (await stream.find(typedId)) return;
  if (await findUserStreamWith(writer, typedId)) {
    throw new InputError(`Note ${typedId} is about the user, and holds in every project.`, {
      next: "Pass everywhere=true to replace it. To override it only here, pass its topic and no replaces.",
    });
  }
  if (await (await openAnnex(writer, project.streamId, "memory"))?.stream.find(typedId))
    throw new InputError(`Note ${typedId} is private.`, { next: "Pass private=true to replace it." });
  if (stream.parent && (await (await writer.open(stream.parent))?.find(typedId)))
    throw new InputError(`Note ${typedId} is not private, so a private one cannot replace it.`, {
      next: "Leave out private or replaces.",
    });
}

async function appendToProject(writing: Writing, input: Appending): Promise<SavedNote> {
  const { writer, project, directory, findTree } = writing;
  const stream = input.private ? await editAnnex(writer, project.streamId, "memory") : writing.stream;
  if (input.replaces) await refuseMisplaced(writing, stream, input.replaces);
  const tree = findTree(project);
  const files = input.files?.map((file) => tree?.cite(file) ?? normaliseCitation(file, undefined));
  const observed = tree && { ...tree.observe(files), ...(input.isForAllBranches && { branch: undefined }) };
  const missing = files?.filter((file) => observed && !observed.digests?.[file]) ?? [];
  const similar = await findRivals(writer, [...new Set([stream, writing.stream]), ...(await openHubs(writing))], input);
  const rivals = similar.filter((rival) => rival.stream !== stream || !tree?.isVoid(rival.note));
  const reverses = rivals.flatMap(({ note, isLikely }) => (isLikely ? note : [])).slice(0, MAX_SIMILAR);
  const blockedBy = input.blocked_by && (await linkTasks(writing, stream, input.blocked_by));
  const saved = await saveNote(stream, { ...input, files, ...observed, reverses, blockedBy }, tree);
  const nameHub = ({ id }: Stream): string | undefined =>
    id === project.streamId ? undefined : directory.findByStream(id)?.id;
  return {
    ...describeSaved(saved, project.id, rivals, nameHub),
    ...(input.kind === "task" && (await finishTask(writing, stream, saved, blockedBy !== undefined))),
    private: input.private || undefined,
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
    if (other.id === stream.id || notes.length === 0 || saved.isDuplicate) continue;
    await (await writer.edit(other)).appendAll(notes.map(draftRetirement));
    replaced.push(...notes.map(({ entry }) => entry.id));
  }
  return { ...describeSaved({ ...saved, replaced: [...new Set(replaced)] }, USER_ID, similar), everywhere: true };
}

/** Saves a note in a project, or with `everywhere` about the caller. */
export async function appendNote(projects: Projects, given: Appending): Promise<SavedNote> {
  const { journal } = projects;
  const isAboutUser =
    given.everywhere || (given.project_id === USER_ID && !(await journal.read(readDirectory)).findByName(USER_ID));
  if (given.private && !isAboutUser && !journal.caller.isOwner)
    throw new InputError("A token cannot save a private note in a project.", {
      next: "Pass everywhere=true for one that only this token sees.",
    });
  const isTask = given.kind === "task";
  const input = {
    ...given,
    topic: readTopic(given.topic),
    blocked_by: isTask && !isAboutUser ? given.blocked_by : undefined,
  };
  const saved = await (isAboutUser
    ? journal.write((writer) => appendAboutUser(writer, input), listUserStreams(journal.caller))
    : projects.revise(input, (writing) => appendToProject(writing, input), {
        // A cycle may run through other projects.
        locksStore: Boolean(input.private || input.blocked_by),
      }));
  const ignored = [
    ...(given.priority !== undefined && !isTask ? ["priority"] : []),
    ...(given.blocked_by?.length && !input.blocked_by ? ["blocked_by"] : []),
  ];
  return {
    ...saved,
    ignored: omitEmpty(ignored),
    keywords_omitted: omitEmpty(input.keywords?.slice(MAX_KEYWORDS) ?? []),
  };
}
