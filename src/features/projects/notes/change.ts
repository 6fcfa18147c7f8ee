import { InputError } from "../../../lib/errors.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import { openNoteStreams } from "../annexes.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import type { Projects, Writing } from "../projects.ts";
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
}

async function findEditable(stream: Stream, id: string): Promise<Note> {
  const entry = await stream.find(id);
  const [named] = parseNotes(entry ? [entry] : []);
  const [latest] = entry ? await stream.lineage([entry], "later") : [];
  const [head] = parseNotes(latest ? [latest] : []);
  // A task gets a new id with each comment.
  const isSameTask = head?.entry.kind === "task" && head.note === named?.note;
  if (head && (isSameTask || head.entry.id === entry?.id)) return head;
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
  const before = await findEditable(stream, change.id);
  if (change.note !== undefined) return (await correct(stream, before, change.note, tree))[0] ?? before;
  const { status, pinned } = change;
  if (pinned !== undefined && (await stream.current(before.entry.key)).some(({ body }) => body?.note !== before.note))
    throw new InputError("Two versions of that note are in conflict. Settle that first.");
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
