import { replaceControls, toBlock, toListItem, toQuotation } from "../../../lib/text/inert.ts";
import type { ReadableExport } from "../../../storage/log/stream.ts";
import { type Note, parseNotes, USUAL_PRIORITY } from "../notes/notes.ts";
import { showNote } from "../notes/show.ts";
import type { Child, OtherBranch, ProjectContext, RecentWork, ShownNote } from "../results.ts";

const bullet = (text: string, details: (string | false | undefined)[]): string =>
  toListItem(text, details.filter(Boolean).join(", "));

export function listQueueMarks({ priority = USUAL_PRIORITY, blocked_by, claimed_by }: ShownNote): string[] {
  return [
    ...(priority === USUAL_PRIORITY ? [] : [`P${priority}`]),
    ...(blocked_by ? [`blocked by ${blocked_by.join(" ")}`] : []),
    ...(claimed_by ? [`claimed by ${claimed_by}`] : []),
  ];
}

export function noteLine(shown: ShownNote): string {
  const { id, note, at, kind, status, topic, pinned, from, shortened, stale, branch, replaced_on } = shown;
  const details = [
    id,
    at.slice(0, 10),
    kind,
    status !== "open" && status,
    ...listQueueMarks(shown),
    topic && `topic ${topic}`,
  ];
  const origin = shown.everywhere ? "about the user, everywhere" : from && `from ${from}`;
  const code = [
    branch && `on ${shown.abandoned ? "deleted " : ""}branch ${branch}`,
    replaced_on && `replaced on branch ${replaced_on}`,
    shown.may_replace && `may replace ${shown.may_replace.join(" ")}: call settle_notes`,
    shown.may_be_replaced_by && `may be replaced by ${shown.may_be_replaced_by.join(" ")}`,
    stale && `stale: ${stale.join(" ")}`,
  ];
  return bullet(note, [
    ...details,
    pinned && "pinned",
    shown.shared && "shared",
    origin,
    shortened && "shortened",
    ...code,
  ]);
}

export const noteMarkdown = (note: Note): string => noteLine(showNote(note));

function childLines({ project_id, summary, openTasks, tasks }: Child): string {
  const lines = tasks.map(({ id, note, status }) => bullet(note, [id, status]).replace(/^(?=.)/gm, "  "));
  return [bullet([project_id, summary].filter(Boolean).join(": "), [`${openTasks} open`]), ...lines].join("\n");
}

function branchLine({ branch, summary, notes, at, abandoned }: OtherBranch): string {
  return bullet(`${branch}: ${summary}`, [at, notes > 0 && `notes: ${notes}`, abandoned && "see throughline review"]);
}

function workLines({ thread_id, at, host, branch, asked, ended, files, files_omitted }: RecentWork): string {
  const edited = [...files, ...(files_omitted ? [`${files_omitted} more`] : [])].join(", ");
  const lines = [`Asked: ${asked}`, ended && `Ended: ${ended}`, edited && `Edited: ${edited}`].filter(Boolean);
  const heading = `- ${at.slice(0, 10)} in ${host}${branch ? `, on ${branch}` : ""} (thread ${thread_id})`;
  return replaceControls([heading, ...lines.map((line) => `  ${line.replace(/\s+/g, " ")}`)].join("\n"));
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [`## ${heading}\n\n${lines.join("\n")}`] : [];
}

/** The notes of a context, without its title and summary. */
export function renderNotes(context: ProjectContext): string {
  const { next, ...counts } = context.omitted;
  const omitted = Object.entries(counts).map(([name, count]) => `${count} ${name}`);
  return [
    ...section("Conflicts", context.conflicts.map(noteLine)),
    ...section("Decisions", context.latestDecisions.map(noteLine)),
    ...section("Open tasks", context.openTasks.map(noteLine)),
    ...section("Notes", context.notes.map(noteLine)),
    ...section("Inherited", context.inherited.map(noteLine)),
    ...section("Children", context.children.map(childLines)),
    ...section("Other branches", context.branches?.map(branchLine) ?? []),
    ...section("Warnings", context.warnings?.map((warning) => toListItem(warning)) ?? []),
    ...section("Recent work (what was said then, which may no longer hold)", context.recentWork.map(workLines)),
    ...section(
      "Recent conversation",
      context.recentConversation.map(({ role, content, at }) => bullet(content, [role, at.slice(0, 10)])),
    ),
    ...(next ? [`${omitted.length > 0 ? `Omitted: ${omitted.join(", ")}. ` : ""}More: ${next}.`] : []),
  ].join("\n\n");
}

/** So that a repository's file cannot pass for the rest of the document. */
const quoteShared = (summary: string): string => `Summary, as shared in the repository:\n\n${toQuotation(summary)}`;

export function contextMarkdown(context: ProjectContext): string {
  const { project_id, title, currentContext } = context;
  const summary = currentContext && (context.sharedSummary ? quoteShared : toBlock)(currentContext);
  const body = [summary, renderNotes(context)].filter(Boolean).join("\n\n");
  return `# ${title === project_id ? title : `${title} (${project_id})`}\n\n${body || "Nothing is saved here yet."}\n`;
}

const EXPORT_HEADINGS = {
  summary: "Summary",
  decision: "Decisions",
  task: "Tasks",
  risk: "Risks",
  memo: "Memos",
  history: "History",
};

/** Collects a project's entries into one readable document, with every note whole. */
export function projectDocument(title: string): ReadableExport {
  const sections = new Map(Object.keys(EXPORT_HEADINGS).map((name): [string, string[]] => [name, []]));
  return {
    add(entry, isReplaced) {
      for (const note of parseNotes([entry])) {
        const isHistory = isReplaced || note.status === "dropped";
        const line = noteLine({ ...showNote(note), kind: isHistory ? entry.kind : undefined });
        sections.get(isHistory ? "history" : entry.kind)?.push(`${line}\n`);
      }
    },
    *parts() {
      yield `# ${title}\n`;
      for (const [name, heading] of Object.entries(EXPORT_HEADINGS)) {
        const lines = sections.get(name) ?? [];
        if (lines.length > 0) yield* [`\n## ${heading}\n\n`, ...lines];
      }
    },
  };
}
