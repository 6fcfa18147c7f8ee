import { InputError } from "../../../lib/errors.ts";
import { NOTE_KINDS, type Note, type NoteBody, parseNotes } from "../notes/notes.ts";
import { draftRevision, saveNote } from "../notes/save.ts";
import { settlePair } from "../notes/settle.ts";
import { openHubs, type Writing } from "../projects.ts";
import { finishClosing } from "../tasks/closing.ts";
import { readClosingWord } from "../tasks/fields.ts";
import type { Finding } from "./findings.ts";

/** `close` is for a task that is done. `text` is what replaces a single note. */
export interface Verdict {
  action: "keep" | "replace" | "drop" | "close";
  text?: string | undefined;
}

export const isPair = ({ reason }: Finding): boolean => reason === "conflict" || reason === "reversal";
export const mayClose = (finding: Finding): boolean => !isPair(finding) && finding.note.kind === "task";

async function findCurrent({ stream }: Writing, id: string): Promise<Note> {
  const entry = await stream.find(id);
  const [note] = parseNotes(entry && (await stream.successors([entry])).size === 0 ? [entry] : []);
  if (!note) throw new InputError(`Note ${id} has changed since the review began, so it was left as it is.`);
  return note;
}

/** Keeping is for both, and the later one is what replaces or is dropped. */
async function settle(writing: Writing, { note, other }: Finding, { action }: Verdict): Promise<void> {
  const [later, earlier] = [note.id, other?.id ?? note.id];
  const [id, loser] = action === "drop" ? [earlier, later] : [later, earlier];
  const winner = action === "drop" ? other : note;
  // A withdrawal that wins takes the other version with it.
  if (action !== "keep" && winner?.status === "dropped") {
    await writing.stream.append(draftRevision(await findCurrent(writing, id), {}));
    return;
  }
  const outcome = action === "keep" ? "both_hold" : "replaces";
  await settlePair(writing.stream, await openHubs(writing), { id, other: loser, outcome });
}

/** Carries out what a person has said of a finding. It holds on every branch. */
export async function applyVerdict(writing: Writing, finding: Finding, verdict: Verdict): Promise<void> {
  if (isPair(finding)) return settle(writing, finding, verdict);
  const { stream, project, findTree } = writing;
  const tree = findTree(project);
  const note = await findCurrent(writing, finding.note.id);
  const { digests } = tree?.observe(note.files) ?? {};
  const vouched = { digests: note.files && digests, branch: finding.reason === "abandoned" ? undefined : note.branch };
  const revise = async (changes: Partial<NoteBody>, version = note): Promise<Note[]> =>
    parseNotes([await stream.append({ ...draftRevision(version, changes), replaces: [note.entry.id] })]);

  const kind = NOTE_KINDS.find((known) => known === note.entry.kind);
  if (verdict.action === "replace" && verdict.text && kind) {
    await saveNote(stream, { kind, note: verdict.text, replaces: note.entry.id, files: note.files, ...vouched }, tree);
  } else if (verdict.action === "keep") {
    // A record that is kept without its file is the user's own from now on.
    const source = note.source?.missing ? { id: note.source.id, digest: note.source.digest } : note.source;
    await revise({ ...vouched, source, status: finding.reason === "closing_label" ? undefined : note.status });
  } else {
    const [displaced] =
      finding.reason === "abandoned" && verdict.action === "drop"
        ? ((await tree?.displacedBy(stream, note)) ?? [])
        : [];
    const status = verdict.action === "close" ? (readClosingWord(note.status) ?? "done") : "dropped";
    const [closed] = await (displaced ? revise({}, displaced) : revise({ status, branch: undefined }));
    if (closed && !displaced && kind === "task") await finishClosing(writing, { stream, note: closed });
  }
}
