import { html } from "hono/html";
import { contextMarkdown, listQueueMarks } from "../../../features/projects/context/markdown.ts";
import { isLive, STATES, toState } from "../../../features/projects/notes/notes.ts";
import type { ListedProject, ShownNote } from "../../../features/projects/results.ts";
import {
  appendProjectNote,
  getProjectContext,
  listProjectContexts,
  listProjectNotes,
} from "../../../features/projects/tools.ts";
import { InputError } from "../../../lib/errors.ts";
import { countTokens } from "../../../lib/text/tokens.ts";
import { MAX_ANSWER_TOKENS } from "../../../tool/limits.ts";
import { readPages, type Visit } from "../visit.ts";
import {
  card,
  cards,
  count,
  day,
  type Html,
  hidden,
  link,
  meta,
  more,
  type Page,
  quiet,
  section,
  tag,
  text,
  url,
} from "./parts.ts";

const SECTION_TOKENS = 2500;
/** About 3,000 notes. */
const PAGES_CHECKED_FOR_STALE = 10;

export const projectUrl = (project_id: string | undefined): string => url("/project", { project_id });
export const noteUrl = (project_id: string | undefined, id: string): string => url("/note", { project_id, id });

export async function projectsPage(visit: Visit): Promise<Page> {
  const all = (await readPages(visit, listProjectContexts, {})).flatMap(({ projects }) => projects);
  const shown = new Set<ListedProject>();
  const renderSubtree = (project: ListedProject): Html[] => {
    if (shown.has(project)) return [];
    shown.add(project);
    const { project_id, title, openTasks, updatedAt } = project;
    const details = meta(title !== project_id && project_id, count(openTasks, "open task"), day(updatedAt));
    return [
      card(
        link(projectUrl(project_id), title),
        details,
        cards(all.filter(({ hub }) => hub === project_id).flatMap(renderSubtree)),
      ),
    ];
  };
  // Those with a hub come second, and are left only if a merge has made a cycle.
  const tops = [...all.filter(({ hub }) => !hub), ...all].flatMap(renderSubtree);
  return { title: "Projects", body: html`${cards(tops, "No project yet. One begins with an agent's first note.")}` };
}

const isOpenTask = ({ kind, status, replaced_by }: ShownNote): boolean =>
  kind === "task" && !replaced_by && isLive(toState(status));

function noteCard({ context, query: { project_id } }: Visit, note: ShownNote, isLinked = true): Html {
  const { id, kind, status, topic, pinned, stale, branch, conflict, replaced_by, files } = note;
  const closing = html`<form method="post" action="/close">${hidden({ project_id, id })}<button>Close task</button></form>`;
  const details = meta(
    day(note.at),
    tag(topic),
    tag(!["open", undefined].includes(status) && status),
    ...listQueueMarks(note).map((mark) => tag(mark)),
    tag(pinned && "pinned"),
    tag(note.shared && "shared"),
    tag(note.private && "private"),
    tag(branch && `on ${note.abandoned ? "deleted branch " : ""}${branch}`),
    tag(stale && `stale: ${stale.join(", ")}`, true),
    tag(conflict && "conflict", true),
    !stale && files?.join(", "),
    replaced_by && link(noteUrl(project_id, replaced_by), "replaced"),
    isLinked && link(noteUrl(project_id, id), kind === "decision" ? "History" : "Details"),
    context.journal.caller.canWrite && isOpenTask(note) && closing,
  );
  return card(text(note.note), details);
}

export async function projectPage(visit: Visit): Promise<Page> {
  const { project_id } = visit.query;
  const handed = await visit.call(getProjectContext, { project_id });
  const json = JSON.stringify(handed);
  const linkList = async (kind: string, status?: string) => {
    const filter = { project_id, kind, status };
    const page = await visit.call(listProjectNotes, { ...filter, max_tokens: SECTION_TOKENS });
    return (
      page.notes.length > 0 &&
      html`${status && html`<h3>${status}</h3>`}${cards(page.notes.map((note) => noteCard(visit, note)))}${more("/notes", filter, page)}`
    );
  };
  const tasks = (await Promise.all(STATES.map((status) => linkList("task", status)))).filter(Boolean);
  const checked = await readPages(
    visit,
    listProjectNotes,
    { project_id, max_tokens: MAX_ANSWER_TOKENS },
    PAGES_CHECKED_FOR_STALE,
  );
  const stale = checked.flatMap(({ notes }) => notes.filter((note) => note.stale));
  const displaced = [...handed.latestDecisions, ...handed.openTasks, ...handed.notes].filter(
    (note) => note.replaced_on,
  );
  const children = handed.children.map((child) => link(projectUrl(child.project_id), child.project_id));
  const body = html`${handed.currentContext && text(handed.currentContext)}${children.length > 0 && meta("Hub of", ...children)}
    <p class="narrow">${link("#agent", "Skip to what an agent is handed")}</p>
    <div class="columns">
      <div>
        ${section("Conflicts", cards(handed.conflicts.map((note) => noteCard(visit, { ...note, conflict: true }))))}
        ${section("Stale notes", cards(stale.map((note) => noteCard(visit, note))))}
        ${checked.at(-1)?.next_cursor && quiet("Only the latest notes were checked for changed files.")}
        ${!visit.context.journal.caller.isLocal && checked.some(({ notes }) => notes.some(({ files }) => files)) && quiet("Changed files and branches show only through the sign-in link, on the machine that has the code.")}
        ${section("Decisions", await linkList("decision"))}
        ${section("Replaced only on another branch", cards(displaced.map((note) => noteCard(visit, note))))}
        ${section("Tasks", tasks.length > 0 && tasks)}
        ${section("Risks", await linkList("risk"))}
        ${section("Memos", await linkList("memo"))}
      </div>
      <aside id="agent">
        <h2>What an agent is handed</h2>
        ${quiet(count(Math.ceil(countTokens(json)), "token"))}
        <pre class="card">${contextMarkdown(handed)}</pre>
        <details><summary>Exactly, as JSON</summary><pre class="card" id="handed">${json}</pre></details>
      </aside>
    </div>`;
  return { title: handed.title, body };
}

export async function notesPage(visit: Visit): Promise<Page> {
  const { project_id, kind, status, cursor } = visit.query;
  const page = await visit.call(listProjectNotes, { project_id, kind, status, cursor });
  const list = cards(
    page.notes.map((note) => noteCard(visit, note)),
    "There are none.",
  );
  return {
    title: `More ${kind ?? "note"}s`,
    body: html`${quiet(link(projectUrl(project_id), page.project_id))}${list}${more("/notes", visit.query, page)}`,
  };
}

async function wholeNote(visit: Visit): Promise<ShownNote> {
  const { project_id, id } = visit.query;
  const parts = id ? await readPages(visit, listProjectNotes, { project_id, id, max_tokens: MAX_ANSWER_TOKENS }) : [];
  const notes = parts.flatMap((page) => page.notes);
  if (!notes[0]) throw new InputError("No note is named.");
  return { ...notes[0], note: notes.map(({ note }) => note).join("") };
}

export async function notePage(visit: Visit): Promise<Page> {
  const { project_id, cursor } = visit.query;
  const note = await wholeNote(visit);
  const { id, kind = "note", from = project_id } = note;
  const history = await visit.call(listProjectNotes, { project_id, history_of: id, cursor });
  const own = { ...visit, query: { project_id: from } };
  const mayReplace = visit.context.journal.caller.canWrite && !note.private && !note.replaced_by && kind !== "summary";
  // A parser drops the first line break in a textarea.
  const form = html`<form method="post" action="/replace">${hidden({ project_id: from, id })}
    <label>What holds now<textarea name="note" rows="6" required>${`\n${note.note}`}</textarea></label><button>Replace</button></form>`;
  const versions = history.notes.map((version) => noteCard(own, version, version.id !== id));
  const body = html`${quiet(link(projectUrl(from), from))}${cards([noteCard(own, note, false)])}
    ${section("Replace it", mayReplace && form)}
    ${section("History", (versions.length > 1 || cursor) && [cards(versions), more("/note", visit.query, history)])}`;
  return { title: note.topic ?? kind.replace(/^./, (first) => first.toUpperCase()), body };
}

/** These answer where to go next. */
export async function closeTask(visit: Visit): Promise<string> {
  const { project_id } = visit.query;
  // Not `update_task`, which does not reach a task about the user.
  const { id, kind, note, private: isPrivate } = await wholeNote(visit);
  await visit.call(appendProjectNote, { project_id, kind, note, private: isPrivate, replaces: id, status: "done" });
  return projectUrl(project_id);
}

export async function replaceNote(visit: Visit): Promise<string> {
  const { project_id, note } = visit.query;
  const { id, kind, status, files } = await wholeNote(visit);
  const saved = await visit.call(appendProjectNote, {
    project_id,
    kind,
    status,
    files,
    replaces: id,
    // Browsers send each line break as two characters.
    note: note?.replaceAll("\r\n", "\n"),
  });
  return noteUrl(project_id, saved.id);
}
