import { InputError } from "../../../lib/errors.ts";
import { type StoredEntry, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import { openNoteStreams } from "../annexes.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import type { Projects, Reading, Writing } from "../projects.ts";
import type { ShownNote } from "../results.ts";
import { finishClosing } from "../tasks/closing.ts";
import { findUserStreamWith, listUserStreams } from "../user.ts";
import { isOpenTask, NOTE_KINDS, type Note, parseNotes, type State, storedStatus, toState } from "./notes.ts";
import { draftRevision, saveNote } from "./save.ts";

/** What a person changes of a note. Unlike an agent's write, it takes nothing from the branch in the caller's folder. */
export interface NoteChange {
  project_id?: string | undefined;
  id: string;
  note?: string | undefined;
  status?: State | undefined;
  pinned?: boolean | undefined;
  /** The branch that the person was told has another version. */
  replaced_on?: string | undefined;
}

const isInConflict = async (stream: Stream, { key }: StoredEntry): Promise<boolean> =>
  new Set((await stream.current(key)).map(({ body }) => body?.note)).size > 1;

/** The unmerged branch that has replaced a note which still holds here. */
async function findDisplacingBranch(
  stream: Stream,
  entry: StoredEntry,
  tree?: WorkingTree,
): Promise<string | undefined> {
  const [head] = parseNotes((await stream.lineage([entry], "later")).slice(0, 1));
  const displaced = head && (await tree?.displacedBy(stream, head));
  return displaced?.some((note) => note.entry.id === entry.id) ? head?.branch?.name : undefined;
}

/** What a person should know of a note before they change it. */
export async function assessNote({ reader, project, findTree }: Reading, id: string): Promise<Partial<ShownNote>> {
  for (const stream of await openNoteStreams(reader, [project.streamId])) {
    const entry = await stream.find(id);
    if (!entry) continue;
    const replaced_on = await findDisplacingBranch(stream, entry, findTree?.(project));
    if (replaced_on) return { replaced_on, replaced_by: undefined };
    if ((await stream.successors([entry])).size === 0 && (await isInConflict(stream, entry))) return { conflict: true };
  }
  return {};
}

async function findEditable(
  stream: Stream,
  { id, pinned, replaced_on }: NoteChange,
  tree?: WorkingTree,
): Promise<Note> {
  const entry = await stream.find(id);
  const [named] = parseNotes(entry ? [entry] : []);
  const [latest] = entry ? await stream.lineage([entry], "later") : [];
  const [head] = parseNotes(latest ? [latest] : []);
  // A task gets a new id with each comment.
  const isSameTask = head?.entry.kind === "task" && head.note === named?.note;
  if (head && (isSameTask || head.entry.id === entry?.id)) return head;
  // The change takes the place of that branch's version too, which is too much for a pin.
  const mayDisplace = named && replaced_on && pinned === undefined;
  if (mayDisplace && replaced_on === (await findDisplacingBranch(stream, named.entry, tree))) return named;
  throw new InputError("That note has been replaced since the page was shown, so nothing was changed.");
}

async function correct(stream: WritableStream, before: Note, note: string, tree?: WorkingTree): Promise<Note[]> {
  const kind = NOTE_KINDS.find((known) => known === before.entry.kind);
  if (!kind) throw new InputError("A summary is edited on its project's page.");
  const { entry, files, branch } = before;
  // What takes the place of a withdrawn or superseded note holds.
  const status = toState(before.status) === "dropped" ? undefined : before.status;
  const digests = files && tree?.observe(files).digests;
  const saved = await saveNote(stream, { kind, note, replaces: entry.id, status, files, digests, branch }, tree);
  return parseNotes([saved.entry]);
}

async function apply(stream: WritableStream, change: NoteChange, tree?: WorkingTree): Promise<Note> {
  const before = await findEditable(stream, change, tree);
  // A write replaces every version under its key, and the person may not have seen the other.
  if (await isInConflict(stream, before.entry))
    throw new InputError("Two versions of that note are in conflict. Settle that first, under Review.");
  if (change.note !== undefined) return (await correct(stream, before, change.note, tree))[0] ?? before;
  const { status, pinned } = change;
  const draft = draftRevision(before, {
    ...(pinned !== undefined && { pinned: pinned || undefined }),
    ...(status && { status: storedStatus(status) }),
    ...(status && status !== "dropped" && { successor: undefined }),
    // The queue is one for all branches.
    ...(status && before.entry.kind === "task" && { branch: undefined }),
  });
  // A pin does not make an old decision a new one.
  return parseNotes([await stream.append({ ...draft, at: status ? undefined : before.entry.at })])[0] ?? before;
}

async function applyInProject(writing: Writing, change: NoteChange): Promise<Note> {
  const { writer, project, findTree } = writing;
  for (const held of await openNoteStreams(writer, [project.streamId])) {
    if (!(await held.find(change.id))) continue;
    const stream = held.id === project.streamId ? writing.stream : await writer.edit(held);
    const note = await apply(stream, change, findTree(project));
    if (change.status && note.entry.kind === "task" && !isOpenTask(note))
      await finishClosing(writing, { stream, note });
    return note;
  }
  throw new InputError(`${project.id} has no note "${change.id}".`);
}

/** Answers the note's new id. */
export async function changeNote(projects: Projects, change: NoteChange): Promise<string> {
  const { journal } = projects;
  const aboutUser = await journal.read((reader) => findUserStreamWith(reader, change.id));
  const { entry } = await (aboutUser
    ? journal.write(async (writer) => apply(await writer.edit(aboutUser), change), listUserStreams(journal.caller))
    : projects.revise(change, (writing) => applyInProject(writing, change), { locksStore: true }));
  return shortId(entry.id);
}
