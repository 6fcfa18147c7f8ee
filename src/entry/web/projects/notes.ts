import { addNote } from "../../../app/people/notes.ts";
import { NOTE_KINDS } from "../../../features/projects/notes/notes.ts";
import { listProjectNotes } from "../../../features/projects/tools.ts";
import { USER_ID } from "../../../features/projects/user.ts";
import type { Page } from "../ui/document.ts";
import { checkbox, form, input, row, select, submit, textarea } from "../ui/forms.ts";
import { type Content, capitalise, cards, choices, disclosure, more, url } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { frameProject, noteUrl, openProject } from "./frame.ts";
import { noteCard } from "./note-card.ts";

const PAGE_TOKENS = 4000;
const STATUSES = { Current: undefined, Done: "done", Withdrawn: "dropped", "Any status": "all" };

/** The note's own fields. Whatever holds them says which project it is for. */
export function renderNoteFields(kind = "decision", note = ""): Content {
  const kinds = NOTE_KINDS.map((each): [string, string] => [each, capitalise(each)]);
  return [
    textarea("Note", "note", note, { isRequired: true }),
    row(
      select("Kind", "kind", kinds, kind),
      input("Topic", "topic"),
      checkbox("Pinned", "pinned"),
      submit("Save the note"),
    ),
  ];
}

export const renderNoteForm = (visit: Visit, project_id: string, kind?: string): Content =>
  form(visit, "/add-note", { project_id }, renderNoteFields(kind));

export async function notesPage(visit: Visit): Promise<Page> {
  const { kind, status, cursor } = visit.query;
  const project = await openProject(visit, visit.query.project_id);
  const { project_id } = project;
  const address = project_id === USER_ID ? { everywhere: true } : { project_id };
  const page = await visit.call(listProjectNotes, { ...address, kind, status, cursor, max_tokens: PAGE_TOKENS });
  const kinds = [undefined, ...NOTE_KINDS].map((each) => ({
    label: each ? `${capitalise(each)}s` : "All kinds",
    address: url("/notes", { project_id, kind: each, status }),
    isCurrent: each === kind,
  }));
  const statuses = Object.entries(STATUSES).map(([label, each]) => ({
    label,
    address: url("/notes", { project_id, kind, status: each }),
    isCurrent: each === status,
  }));
  return frameProject(project, "Notes", [
    choices("Kind", "chips", kinds),
    choices("Status", "chips", statuses),
    disclosure("Add a note", renderNoteForm(visit, project_id, kind)),
    cards(
      page.notes.map((note) => noteCard(visit, note)),
      "There are none.",
    ),
    more("/notes", visit.query, page),
  ]);
}

export async function saveNewNote({ context, query }: Visit): Promise<string> {
  const { kind, note, topic, pinned } = query;
  const address = query.project_id === USER_ID ? { everywhere: true } : { project_id: query.project_id };
  const { project_id, id } = await addNote(context, { ...address, kind, note, topic, pinned });
  return noteUrl(project_id, id);
}
