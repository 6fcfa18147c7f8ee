import { html } from "hono/html";
import { type DescribedProject, editSummary } from "../../../app/people/notes.ts";
import { readFindings } from "../../../app/people/projects.ts";
import { contextMarkdown } from "../../../features/projects/context/markdown.ts";
import type { ProjectContext, ShownNote } from "../../../features/projects/results.ts";
import type { Finding } from "../../../features/projects/review/findings.ts";
import { getProjectContext, listProjectNotes } from "../../../features/projects/tools.ts";
import { countTokens } from "../../../lib/text/tokens.ts";
import { eraseLink } from "../erase.ts";
import type { Page } from "../ui/document.ts";
import { form, submit, textarea } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import {
  type Content,
  cards,
  choices,
  count,
  disclosure,
  link,
  more,
  notice,
  quiet,
  section,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { frameProject, openProject, projectUrl } from "./frame.ts";
import { noteCard } from "./note-card.ts";
import { renderNoteForm } from "./notes.ts";

const SECTION_TOKENS = 1500;
const SHOWN_FINDINGS = 5;

function renderSummary(visit: Visit, { project_id, summary }: DescribedProject): Content {
  const field = textarea("Where the project stands", "summary", summary?.text, { rows: 8, isRequired: true });
  const editor = form(visit, "/summary", { project_id, shown: summary?.id }, field, submit("Save the summary"));
  return [
    summary ? markdown(summary.text) : quiet("There is no summary yet."),
    summary?.branch && quiet(`This is the summary of the branch ${summary.branch}.`),
    disclosure("Edit the summary", editor),
  ];
}

function renderHanded(handed: ProjectContext): Content {
  const shown = contextMarkdown(handed);
  return html`<section id="agent"><h2>What an agent is handed</h2>
    ${quiet(count(Math.ceil(countTokens(shown)), "token"))}
    <pre class="card">${shown}</pre>
    ${disclosure("As JSON", html`<pre class="card" id="handed">${JSON.stringify(handed)}</pre>`)}
  </section>`;
}

export async function overviewPage(given: Visit): Promise<Page> {
  const project = await openProject(given, given.query.project_id);
  const { project_id, children } = project;
  const visit = { ...given, query: { project_id } };
  const handed = await visit.call(getProjectContext, { project_id });
  const { findings } = (await readFindings(visit.context, { project_id })).result;
  const list = (notes: ShownNote[]): Content => cards(notes.map((note) => noteCard(visit, note)));
  const listKind = async (kind: string): Promise<Content> => {
    const page = await visit.call(listProjectNotes, { project_id, kind, max_tokens: SECTION_TOKENS });
    return page.notes.length > 0 && [list(page.notes), more("/notes", { project_id, kind }, page)];
  };
  const listFound = (wanted: Finding["reason"]): Content =>
    list(
      findings
        .filter(({ reason }) => reason === wanted)
        .slice(0, SHOWN_FINDINGS)
        .flatMap(({ note, other }) =>
          other ? [note, other].map((version) => ({ ...version, conflict: true })) : note,
        ),
    );
  const own = [...handed.latestDecisions, ...handed.openTasks, ...handed.notes];
  const isBlind = !visit.context.journal.caller.isLocal && own.some(({ files }) => files);
  const links = children.map((child) => ({
    label: child.title,
    address: projectUrl(child.project_id),
    isCurrent: false,
  }));
  const main = [
    section("Summary", renderSummary(visit, project)),
    disclosure("Add a note", renderNoteForm(visit, project_id)),
    section(`Hub of ${count(children.length, "project")}`, children.length > 0 && choices("Children", "chips", links)),
    section("Conflicts", listFound("conflict")),
    section("Stale notes", listFound("stale")),
    isBlind &&
      quiet("Changed files and branches show only through the sign-in link, on the machine that has the code."),
    section("Decisions", await listKind("decision")),
    section("Replaced only on another branch", list(own.filter((note) => note.replaced_on))),
    section("Open tasks", await listKind("task")),
    section("Risks", await listKind("risk")),
    section("Memos", await listKind("memo")),
  ];
  const review = link(
    url("/review", { project_id }),
    `${count(findings.length, "note needs", "notes need")} your review`,
  );
  const erase = eraseLink(visit, { id: `project:${project_id}` }, "/", "Erase this project");
  return frameProject(project, "Overview", [
    findings.length > 0 && notice(review),
    html`<div class="columns"><div>${main}</div><aside>${renderHanded(handed)}${erase && quiet(erase)}</aside></div>`,
  ]);
}

export const saveSummary = ({ context, query: { project_id, shown, summary } }: Visit): Promise<void> =>
  editSummary(context, { project_id, shown, summary });
