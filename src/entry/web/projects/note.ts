import { editNote, readNoteStanding } from "../../../app/people/notes.ts";
import { isLive, toState } from "../../../features/projects/notes/notes.ts";
import type { ShownNote } from "../../../features/projects/results.ts";
import { listProjectNotes } from "../../../features/projects/tools.ts";
import { USER_ID } from "../../../features/projects/user.ts";
import { InputError } from "../../../lib/errors.ts";
import { MAX_ANSWER_TOKENS } from "../../../tool/limits.ts";
import { eraseLink } from "../erase.ts";
import type { Page } from "../ui/document.ts";
import { action, form, submit, textarea } from "../ui/forms.ts";
import { type Content, capitalise, card, cards, link, meta, moment, more, notice, section, text } from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { renderTaskForms } from "./board.ts";
import { followNote, listTrail, noteUrl, openProject, projectUrl, toAddress } from "./frame.ts";
import { isOpenTask, nameNote, noteCard, renderQuickAction } from "./note-card.ts";

export async function readWholeNote(
  visit: Visit,
  project_id: string | undefined,
  id: string | undefined,
): Promise<ShownNote> {
  if (!id) throw new InputError("No note is named.");
  const pages = await readPages(visit, listProjectNotes, {
    ...toAddress(project_id),
    id,
    max_tokens: MAX_ANSWER_TOKENS,
  });
  const [first, ...rest] = pages.flatMap(({ notes }) => notes);
  if (!first) throw new InputError("There is no such note.");
  return { ...first, shortened: undefined, note: [first, ...rest].map(({ note }) => note).join("") };
}

function renderActions(visit: Visit, note: ShownNote): Content {
  const named = nameNote(visit, note);
  const isCurrent = !note.replaced_by && !note.conflict && note.kind !== "summary" && isLive(toState(note.status));
  return [
    renderQuickAction(visit, note),
    isCurrent && action(visit, "/change-note", { ...named, status: "dropped" }, "Withdraw"),
    eraseLink(visit, { id: note.id }, projectUrl(named.project_id), "Erase"),
  ];
}

export async function notePage(given: Visit): Promise<Page> {
  const { cursor } = given.query;
  const stored = await readWholeNote(given, given.query.project_id, given.query.id);
  const { id, kind = "note", comments = [] } = stored;
  const project = await openProject(given, stored.everywhere ? USER_ID : (stored.from ?? given.query.project_id));
  const { project_id } = project;
  const visit = { ...given, query: { project_id, id } };
  const history = await visit.call(listProjectNotes, { ...toAddress(project_id), history_of: id, cursor });
  const note = {
    ...stored,
    ...(project_id !== USER_ID && (await readNoteStanding(visit.context, { project_id, id }))),
  };
  const { replaced_by, replaced_on } = note;
  const field = textarea("What holds now", "note", note.note, { rows: 6, isRequired: true });
  const editor =
    !replaced_by &&
    !note.conflict &&
    kind !== "summary" &&
    form(visit, "/replace", { project_id, id, replaced_on }, field, submit("Replace"));
  const versions = history.notes.map((version) => noteCard(visit, version, false));
  const body = [
    replaced_by && notice(link(noteUrl(project_id, replaced_by), "This has been replaced. Read what took its place.")),
    replaced_on &&
      notice(`The branch ${replaced_on} has another version. A change that you make here takes the place of both.`),
    cards([noteCard(visit, note, renderActions(visit, note))]),
    section(
      "Comments",
      cards(comments.map((comment) => card(text(comment.text), meta(comment.by, moment(comment.at))))),
    ),
    section("In the queue", isOpenTask(note) && project_id !== USER_ID && (await renderTaskForms(visit, note))),
    section("Correct it", editor),
    section("History", (versions.length > 1 || cursor) && [cards(versions), more("/note", visit.query, history)]),
  ];
  return {
    title: note.topic ?? capitalise(kind),
    trail: [...listTrail(project), [project.title, projectUrl(project_id)]],
    body,
  };
}

export async function changeNote(visit: Visit): Promise<string | undefined> {
  const { project_id, id, status, pinned, replaced_on } = visit.query;
  return followNote(visit, await editNote(visit.context, { project_id, id, status, pinned, replaced_on }));
}

export async function closeTask(visit: Visit): Promise<string | undefined> {
  const { project_id, id, back, replaced_on } = visit.query;
  const closed = await editNote(visit.context, { project_id, id, status: "done", replaced_on });
  return back ? followNote(visit, closed) : projectUrl(project_id);
}

export async function replaceNote({ context, query }: Visit): Promise<string> {
  const { project_id, id, note, replaced_on } = query;
  if (!note?.trim()) throw new InputError("The note is empty. To take it back, withdraw it.");
  return noteUrl(project_id, await editNote(context, { project_id, id, note, replaced_on }));
}
