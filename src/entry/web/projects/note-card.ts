import { isLive, toState, USUAL_PRIORITY } from "../../../features/projects/notes/notes.ts";
import type { ShownNote } from "../../../features/projects/results.ts";
import { action, actions } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import { type Content, card, day, type Html, link, meta, type Query, tag, url } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { noteUrl } from "./frame.ts";

export const isOpenTask = ({ kind, status, replaced_by }: ShownNote): boolean =>
  kind === "task" && !replaced_by && isLive(toState(status));

/** The fields by which a form names a note. */
export const nameNote = (
  { query }: Visit,
  { id, from, replaced_on }: ShownNote,
): Query & { project_id?: string; id: string } => ({
  project_id: from ?? query.project_id,
  id,
  replaced_on,
});

export function listTags(note: ShownNote): Content[] {
  const { status, priority = USUAL_PRIORITY, claimed_by, stale, branch, files } = note;
  return [
    tag(note.topic),
    tag(status === "dropped" ? "withdrawn" : status !== "open" && status),
    tag(priority !== USUAL_PRIORITY && `P${priority}`, priority < USUAL_PRIORITY),
    tag(claimed_by && `claimed by ${claimed_by}`),
    tag(note.from && `from ${note.from}`),
    ...(["pinned", "shared", "private"] as const).map((flag) => tag(note[flag] && flag)),
    tag(branch && `on ${note.abandoned ? "deleted branch " : ""}${branch}`),
    tag(note.replaced_on && `replaced on ${note.replaced_on}`),
    tag(stale && `stale: ${stale.join(", ")}`, true),
    tag(note.conflict && "conflict", true),
    !stale && files?.join(", "),
  ];
}

export function linkNote(visit: Visit, note: ShownNote): Html {
  const label = note.shortened ? "Read all" : note.kind === "decision" ? "History" : "Details";
  return link(noteUrl(nameNote(visit, note).project_id, note.id), label);
}

/** The one thing that is most often done to it. */
export function renderQuickAction(visit: Visit, note: ShownNote): Content {
  const named = nameNote(visit, note);
  if (note.replaced_by || note.kind === "summary") return undefined;
  if (note.conflict) return visit.canWrite && link(url("/review", { project_id: named.project_id }), "Settle");
  if (isOpenTask(note)) return action(visit, "/close", named, "Close task");
  if (!isLive(toState(note.status))) return action(visit, "/change-note", { ...named, status: "open" }, "Reopen");
  if (note.replaced_on) return undefined;
  return action(visit, "/change-note", { ...named, pinned: String(!note.pinned) }, note.pinned ? "Unpin" : "Pin");
}

export function noteCard(visit: Visit, note: ShownNote, buttons = renderQuickAction(visit, note)): Html {
  const successor = note.replaced_by && link(noteUrl(nameNote(visit, note).project_id, note.replaced_by), "replaced");
  const isShown = visit.query.id === note.id;
  return card(
    markdown(note.note),
    meta(day(note.at), ...listTags(note), successor, !isShown && linkNote(visit, note), actions(buttons)),
  );
}
