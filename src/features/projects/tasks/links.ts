import { InputError } from "../../../lib/errors.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { openNoteStreams } from "../annexes.ts";
import type { Project } from "../identity/profile.ts";
import { findCurrentVersions } from "../notes/current.ts";
import type { Note, TaskLink } from "../notes/notes.ts";
import type { Reading } from "../projects.ts";

/** A note, and the stream that holds it. */
export interface Held {
  stream: Stream;
  note: Note;
}

/** The streams of some projects that may hold tasks. */
export const openTaskStreams = ({ reader }: Reading, projects: Project[]): Promise<Stream[]> =>
  openNoteStreams(
    reader,
    projects.map(({ streamId }) => streamId),
  );

/** The task that any of its ids names, in a project or another under the same hub. */
export async function findTask(reading: Reading, typedId: string): Promise<Held> {
  for (const stream of await openTaskStreams(reading, reading.directory.listKin(reading.project))) {
    const entry = await stream.find(typedId);
    const note = entry && (await findCurrentVersions(stream, [entry.id])).get(entry.id);
    if (note?.entry.kind === "task") return { stream, note };
    if (note) {
      throw new InputError(
        `${typedId} is ${note.entry.id === entry?.id ? "" : "now "}a ${note.entry.kind}, not a task.`,
        {
          next: "Pass a task's id. To change any other note, call append_project_note with replaces.",
        },
      );
    }
  }
  throw new InputError(`There is no task "${typedId}" in ${reading.project.id} or the projects that share its hub.`, {
    next: 'Call list_project_notes with kind="task" for the ids.',
  });
}

/** Links from a task in `stream` to the tasks that these ids name. */
export async function linkTasks(reading: Reading, stream: Stream, typedIds: string[]): Promise<TaskLink[]> {
  const links: TaskLink[] = [];
  for (const typedId of typedIds.filter((id) => !/^(?:none|null)$/i.test(id))) {
    const { stream: other, note } = await findTask(reading, typedId);
    links.push(other.id === stream.id ? { task: note.entry.id } : { task: note.entry.id, stream: other.id });
  }
  return links;
}

/** What a task waits for. A link into a stream that this caller cannot open has only its id. */
export type Blocker = (Held & { id: string }) | { id: string; stream?: undefined; note?: undefined };

/** For each task, the current version of everything that it names, closed or not. */
export async function findBlockers({ reader }: Reading, tasks: Held[]): Promise<Map<Note, Blocker[]>> {
  const linked = tasks.flatMap(({ stream, note }) =>
    (note.blockedBy ?? []).map((link) => ({ waiting: note, name: link.task, streamId: link.stream ?? stream.id })),
  );
  const blockers = new Map<Note, Blocker[]>();
  for (const streamId of new Set(linked.map((link) => link.streamId))) {
    const links = linked.filter((link) => link.streamId === streamId);
    const stream = await reader.open(streamId);
    const current = stream && (await findCurrentVersions(stream, [...new Set(links.map(({ name }) => name))]));
    for (const { waiting, name } of links) {
      const note = current?.get(name);
      const blocker = stream ? note && { id: shortId(note.entry.id), stream, note } : { id: shortId(name) };
      const known = blockers.get(waiting) ?? [];
      if (blocker && !known.some(({ id }) => id === blocker.id)) blockers.set(waiting, [...known, blocker]);
    }
  }
  return blockers;
}

/** Throws if a task that has just been written waits for itself. `mayBeMerged` with one that it waited for. */
export async function refuseCycle(reading: Reading, task: Held, mayBeMerged: boolean): Promise<void> {
  const own = shortId(task.note.entry.id);
  const paths = new Map<string, string[]>([[own, []]]);
  for (let step = [task]; step.length > 0; ) {
    const blockers = await findBlockers(reading, step);
    step = [];
    for (const [waiting, found] of blockers) {
      const path = paths.get(shortId(waiting.entry.id)) ?? [];
      for (const { id, stream, note } of found) {
        if (id === own && (path.length > 0 || !mayBeMerged)) {
          const chain = ["this task", ...path, "this task"].join(" → ");
          throw new InputError(
            `That would make a cycle, in which each waits for the next: ${chain}. Nothing was changed.`,
            {
              next: "Leave one of them out of blocked_by.",
            },
          );
        }
        if (!stream || paths.has(id)) continue;
        paths.set(id, [...path, id]);
        step.push({ stream, note });
      }
    }
  }
}
