import { html } from "hono/html";
import { readQueue } from "../../../app/people/projects.ts";
import { USUAL_PRIORITY } from "../../../features/projects/notes/notes.ts";
import type { ShownNote } from "../../../features/projects/results.ts";
import { updateTaskTool } from "../../../features/projects/tasks/tools.ts";
import { listProjectNotes } from "../../../features/projects/tools.ts";
import { InputError } from "../../../lib/errors.ts";
import { firstLine, shorten } from "../../../lib/text/tokens.ts";
import type { Page } from "../ui/document.ts";
import { action, actions, form, row, select, submit, textarea } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import {
  type Content,
  card,
  cards,
  count,
  disclosure,
  type Html,
  link,
  meta,
  more,
  section,
  takePage,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { followNote, frameProject, noteUrl, openProject } from "./frame.ts";
import { linkNote, listTags, nameNote, renderQuickAction } from "./note-card.ts";
import { renderNoteForm } from "./notes.ts";

const COLUMN_TASKS = 20;
const CARD_TOKENS = 70;
const NAME_TOKENS = 14;
const DONE_TOKENS = 800;
const MAX_CHOICES = 200;
const PRIORITIES = ["P0, urgent", "P1, high", "P2, normal", "P3, low", "P4, some day"];

type Task = ShownNote & { ready?: boolean };

const COLUMNS: Record<string, (task: Task) => boolean> = {
  Ready: ({ ready, claimed_by }) => ready === true && !claimed_by,
  Claimed: ({ claimed_by }) => claimed_by !== undefined,
  Blocked: ({ ready, claimed_by }) => !ready && !claimed_by,
};

const nameTask = ({ note }: Task): string => shorten(firstLine(note), NAME_TOKENS);
const readTasks = async ({ context, query: { project_id } }: Visit): Promise<Task[]> =>
  (await readQueue(context, { project_id })).result.tasks;

/** A blocker that is not in this queue is another project's, and is known only by its id. */
function linkTask(visit: Visit, queue: Task[], id: string): Content {
  const task = queue.find((each) => each.id === id);
  return task ? link(noteUrl(nameNote(visit, task).project_id, id), nameTask(task)) : `task ${id} of another project`;
}

function taskCard(visit: Visit, queue: Task[], task: Task): Html {
  const relate = (words: string, ids: string[]): Html[] =>
    ids.map((id) => html`<p class="relation">${words} ${linkTask(visit, queue, id)}</p>`);
  const blocked = queue.filter(({ blocked_by }) => blocked_by?.includes(task.id)).map(({ id }) => id);
  const comments = task.comments && count(task.comments.length, "comment");
  return card(
    markdown(shorten(task.note, CARD_TOKENS)),
    relate("Waits for", task.blocked_by ?? []),
    relate("Blocks", blocked),
    meta(...listTags(task), comments, linkNote(visit, task), actions(renderQuickAction(visit, task))),
  );
}

export async function boardPage(given: Visit): Promise<Page> {
  const { column, cursor } = given.query;
  const project = await openProject(given, given.query.project_id);
  const { project_id } = project;
  const visit = { ...given, query: { project_id } };
  const queue = await readTasks(visit);
  const render = (tasks: Task[]): Content =>
    cards(
      tasks.map((task) => taskCard(visit, queue, task)),
      "None.",
    );
  const open = Object.entries(COLUMNS).map(([name, holds]) => {
    const tasks = queue.filter(holds);
    const page = takePage(tasks, name === column ? cursor : undefined, COLUMN_TASKS);
    return section(`${name} · ${tasks.length}`, [
      render(page.items),
      more("/board", { project_id, column: name }, page),
    ]);
  });
  const closed = { project_id, kind: "task", status: "done" };
  const done = await visit.call(listProjectNotes, { ...closed, max_tokens: DONE_TOKENS });
  return frameProject(project, "Tasks", [
    disclosure("Add a task", renderNoteForm(visit, project_id, "task")),
    html`<div class="board">${open}${section("Done", [render(done.notes), more("/notes", closed, done)])}</div>`,
  ]);
}

/** For a task's own page: what it waits for, its priority and a new comment. */
export async function renderTaskForms(visit: Visit, note: ShownNote): Promise<Content> {
  const queue = await readTasks(visit);
  const { blocked_by: blockers = [], priority = USUAL_PRIORITY } = queue.find(({ id }) => id === note.id) ?? note;
  const named = { ...nameNote(visit, note), shown_blockers: blockers.join() };
  const waits = blockers.map((id) => {
    const blocked_by = blockers.filter((other) => other !== id).join() || "none";
    return meta(
      "Waits for",
      linkTask(visit, queue, id),
      action(visit, "/change-task", { ...named, blocked_by }, "Stop waiting"),
    );
  });
  const others = queue.filter(({ id }) => id !== note.id && !blockers.includes(id)).slice(0, MAX_CHOICES);
  const choices = others.map((task): [string, string] => [[...blockers, task.id].join(), nameTask(task)]);
  const fields = row(
    select(
      "Priority",
      "priority",
      PRIORITIES.map((label, level) => [String(level), label]),
      String(priority),
    ),
    others.length > 0 && select("Also wait for", "blocked_by", [["", "Nothing more"], ...choices]),
  );
  const editor = form(
    visit,
    "/change-task",
    { ...named, shown: priority },
    fields,
    textarea("Comment", "comment"),
    submit("Update the task"),
  );
  return (waits.length > 0 || editor) && [waits, editor];
}

export async function changeTask(visit: Visit): Promise<string | undefined> {
  const { project_id, id, shown, shown_blockers = "", blocked_by, comment } = visit.query;
  // An agent may have changed either meanwhile.
  const blockers = blocked_by && ((await visit.call(updateTaskTool, { project_id, id })).blocked_by ?? []);
  if (blockers && blockers.join() !== shown_blockers)
    throw new InputError("What that task waits for has changed since the page was shown, so nothing was changed.");
  const priority = visit.query.priority === shown ? undefined : visit.query.priority;
  return followNote(visit, (await visit.call(updateTaskTool, { project_id, id, priority, blocked_by, comment })).id);
}
