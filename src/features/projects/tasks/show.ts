import { firstLine, shorten } from "../../../lib/text/tokens.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { showStatus, truncatableNote } from "../notes/show.ts";
import type { Reading } from "../projects.ts";
import type { ShownNote, TaskLine } from "../results.ts";
import type { Held } from "./links.ts";
import { findTreeOf, type QueuedTask, showQueueFields } from "./queue.ts";

const LINE_TOKENS = 25;

/** The project that holds a stream, unless that is the one asked about. */
export function nameOtherProject({ directory, project }: Reading, { id, parent = id }: Stream): string | undefined {
  return parent === project.streamId ? undefined : directory.findByStream(parent)?.id;
}

export function showTaskLine(reading: Reading, { stream, note }: Held): TaskLine {
  return {
    id: shortId(note.entry.id),
    note: shorten(firstLine(note.note), LINE_TOKENS),
    status: showStatus(note) ?? "open",
    from: nameOtherProject(reading, stream),
  };
}

export function showTask(reading: Reading, task: QueuedTask, textTokens: number): ShownNote {
  const { stream, note } = task;
  return truncatableNote(note, {
    from: nameOtherProject(reading, stream),
    private: stream.visibility === "private" || undefined,
    ...showQueueFields(task),
    ...findTreeOf(reading, stream)?.checkNote(note),
  })(textTokens);
}
