import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import {
  type Note,
  type NotePartition,
  PRIORITIES,
  parseNotes,
  selectNotePartitions,
  USUAL_PRIORITY,
} from "../notes/notes.ts";
import type { Reading } from "../projects.ts";
import { getPriority } from "../tasks/fields.ts";
import { byUrgency, describeTasks } from "../tasks/queue.ts";
import { byLatest, type Candidate, findCandidates, type Wanted } from "./candidates.ts";

/** Such a task comes even before those that match the focus. */
export const isUrgent = (task: Note): boolean => getPriority(task) < USUAL_PRIORITY;

const isSurelyReady = ({ state, hasBlockers }: NotePartition): boolean => state === "open" && !hasBlockers;

/** The latest tasks of each priority, from the most urgent on, until there are enough. */
export async function listMostUrgent({ stream, partitions }: StreamPartitions, limit: number): Promise<Note[]> {
  const tasks: Note[] = [];
  for (const priority of PRIORITIES) {
    // Apart, so that tasks which wait cannot crowd out those that are ready.
    for (const isReady of tasks.length < limit ? [true, false] : []) {
      const some = selectNotePartitions(
        partitions,
        (each) => each.priority === priority && isSurelyReady(each) === isReady,
      );
      if (some.length > 0) tasks.push(...parseNotes(await stream.latest(some, { limit })));
    }
  }
  return tasks;
}

/** As `findCandidates`, for open tasks: by priority, then the ready ones, then the latest. */
export async function findTaskCandidates(
  reading: Reading,
  part: StreamPartitions,
  wanted: Wanted,
): Promise<Candidate[]> {
  const isAsking = wanted.focus || wanted.files?.length;
  const asked = isAsking ? (await findCandidates(reading, part, wanted)).filter(({ isAsked }) => isAsked) : [];
  const askedIds = new Set(asked.map(({ note }) => note.entry.id));
  const others = (await listMostUrgent(part, wanted.limit)).filter(({ entry }) => !askedIds.has(entry.id));
  const candidates = [
    ...asked,
    ...others.sort((a, b) => byLatest(a.entry, b.entry)).map((note): Candidate => ({ note, score: 0, place: 0 })),
  ];
  const queued = await describeTasks(
    reading,
    part.stream,
    candidates.map(({ note }) => note),
  );
  const findGroup = ({ note, isAsked }: Candidate): number => (isUrgent(note) ? 0 : isAsked ? 1 : 2);
  const compare = (a: Candidate, b: Candidate): number => {
    const [first, second] = [queued.get(a.note), queued.get(b.note)];
    return findGroup(a) - findGroup(b) || (first && second && findGroup(a) !== 1 ? byUrgency(first, second) : 0);
  };
  return candidates
    .sort(compare)
    .map((candidate, place) => ({ ...candidate, place, queued: queued.get(candidate.note) }));
}
