import { DAY_MS } from "../../../lib/dates.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { listElsewhere } from "../context/other-branches.ts";
import { listCurrent } from "../notes/current.ts";
import { isLive, isOpenTask, type Note, parseNotes, toState } from "../notes/notes.ts";
import { findUnsettled } from "../notes/reversals.ts";
import { truncatableNote } from "../notes/show.ts";
import { openHubs, type Reading } from "../projects.ts";
import type { ShownNote } from "../results.ts";
import { readClosingWord } from "../tasks/fields.ts";
import { readClaims } from "../tasks/queue.ts";
import { nameOtherProject } from "../tasks/show.ts";

const IDLE_DAYS = 30;
const NOTE_TOKENS = 200;
const LATEST_ON_BRANCHES = 2000;

/**
 * Something that needs a person.
 *
 * - `conflict`, `reversal`: `note` is the later of two that may not both hold.
 * - `abandoned`: its branch was deleted unmerged. `other` is what it would have replaced.
 * - `closing_label`: a task that is open, though its label says that it is closed.
 */
export interface Finding {
  reason: "conflict" | "reversal" | "abandoned" | "closing_label" | "stale" | "idle";
  note: ShownNote;
  other?: ShownNote | undefined;
}

export const FINDING_HEADINGS: Record<Finding["reason"], string> = {
  conflict: "Two versions of one note are in conflict",
  reversal: "The first may reverse the second",
  abandoned: "Its branch was deleted without being merged",
  closing_label: "This task is open, though its label says otherwise",
  stale: "Its files have changed since it was saved",
  idle: `Nothing has happened to this task for ${IDLE_DAYS} days`,
};

/** Everything in a project that needs a person, the most harmful first. A note comes up once. */
export async function listFindings(reading: Reading): Promise<Finding[]> {
  const { reader, project, findTree } = reading;
  const stream = await reader.open(project.streamId);
  if (!stream) return [];
  const tree = findTree?.(project);
  const findings = new Map<string, Finding>();
  const show = (note: Note, holder: Stream = stream): ShownNote =>
    truncatableNote(
      note,
      holder === stream ? tree?.checkNote(note) : { from: nameOtherProject(reading, holder) },
    )(NOTE_TOKENS);
  const add = (reason: Finding["reason"], note: Note, other?: ShownNote): void => {
    if (!findings.has(note.entry.id)) findings.set(note.entry.id, { reason, note: show(note), other });
  };

  const rivals = await listCurrent(stream, ({ isConflict }) => isConflict);
  for (const [index, note] of rivals.entries()) {
    const other = rivals.find(({ entry }, at) => at > index && entry.key === note.entry.key);
    if (other) add("conflict", note, show(other));
  }
  const hubs = await openHubs(reading);
  for (const [newer, older] of await findUnsettled(stream, hubs, (note) => tree?.isVoid(note) === true)) {
    for (const holder of [stream, ...hubs]) {
      const [note, other] = parseNotes(
        [await stream.find(newer), await holder.find(older)].flatMap((entry) => entry ?? []),
      );
      if (note && other) add("reversal", note, show(other, holder));
    }
  }
  for (const note of tree ? await listElsewhere(stream, tree, LATEST_ON_BRANCHES) : []) {
    const [displaced] = (await tree?.displacedBy(stream, note)) ?? [];
    const isAtStake = note.entry.kind !== "summary" && (displaced || isLive(toState(note.status)));
    if (isAtStake && tree?.isAbandoned(note)) add("abandoned", note, displaced && show(displaced));
  }

  const current = (await listCurrent(stream, ({ state, isConflict }) => isLive(state) && !isConflict)).reverse();
  const claims = await readClaims(reading, stream);
  const idleBefore = new Date(Date.now() - IDLE_DAYS * DAY_MS).toISOString();
  for (const note of current) if (isOpenTask(note) && readClosingWord(note.status)) add("closing_label", note);
  for (const note of current)
    if (note.source?.missing || (note.digests && tree?.holds(note) && tree.checkNote(note).stale)) add("stale", note);
  for (const note of current)
    if (isOpenTask(note) && note.entry.at < idleBefore && !claims.has(note.entry.key)) add("idle", note);
  return [...findings.values()];
}
