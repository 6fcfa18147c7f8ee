import { addNote } from "../../../app/people/notes.ts";
import { isLive, NOTE_KINDS, toState } from "../../../features/projects/notes/notes.ts";
import type { ShownNote } from "../../../features/projects/results.ts";
import { listProjectNotes } from "../../../features/projects/tools.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Page } from "../ui/document.ts";
import { action, actions, checkbox, form, input, row, select, submit, textarea } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import { type Content, capitalise, card, cards, choices, disclosure, more, notice, section, url } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { frameProject, noteUrl, openProject, toAddress } from "./frame.ts";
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
  const address = toAddress(project_id);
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

/** A topic holds one note, which a person who takes it for a tag would not expect. */
async function findOnTopic(
  { call }: Visit,
  address: { project_id?: string; everywhere?: boolean },
  topic: string,
): Promise<ShownNote[]> {
  const history = await call(listProjectNotes, { ...address, history_of: topic }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  return (
    history?.notes.filter(({ replaced_by, status, from }) => !replaced_by && !from && isLive(toState(status))) ?? []
  );
}

export async function saveNewNote(visit: Visit): Promise<string | Page> {
  const { kind, note, topic, pinned, taking } = visit.query;
  const address = toAddress(visit.query.project_id);
  const taken = topic ? await findOnTopic(visit, address, topic) : [];
  const shown = taken.map(({ id }) => id).join();
  if (!shown || shown === taking) {
    const { project_id, id } = await addNote(visit.context, { ...address, kind, note, topic, pinned });
    return noteUrl(project_id, id);
  }
  const fields = { project_id: visit.query.project_id, kind, note, pinned };
  const body = [
    notice(`A topic holds one note at a time, and “${topic}” has one.`),
    section("It has", cards(taken.map((each) => noteCard(visit, each, false)))),
    section("Yours", cards([card(markdown(note ?? ""))])),
    actions(
      action(visit, "/add-note", { ...fields, topic, taking: shown }, "Replace it with mine"),
      action(visit, "/add-note", fields, "Keep both, and give mine no topic"),
    ),
  ];
  return { title: "Replace that note?", body };
}
