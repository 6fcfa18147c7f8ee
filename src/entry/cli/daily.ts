import { text as readAll } from "node:stream/consumers";
import { callTool } from "../../app/chain.ts";
import type { Context } from "../../app/context.ts";
import { readQueue } from "../../app/people/projects.ts";
import type { SearchHit } from "../../app/results.ts";
import { searchMemory } from "../../app/search.ts";
import { listQueueMarks } from "../../features/projects/context/markdown.ts";
import { foldText, NOTE_KINDS } from "../../features/projects/notes/notes.ts";
import type { ShownNote, TaskLine } from "../../features/projects/results.ts";
import { updateTaskTool } from "../../features/projects/tasks/tools.ts";
import { appendProjectNote } from "../../features/projects/tools.ts";
import { InputError } from "../../lib/errors.ts";
import { firstLine, shorten } from "../../lib/text/tokens.ts";
import { listQueryTerms } from "../../search/terms.ts";
import { idRange } from "../../storage/log/entry.ts";
import { MAX_ANSWER_TOKENS } from "../../tool/limits.ts";
import type { CommonFields } from "../../tool/results.ts";
import type { Options } from "./commands.ts";
import { print, printJson, table, warn } from "./terminal.ts";

const LINE_TOKENS = 25;
const MAX_NEAREST = 5;

const toLine = (text: string): string => shorten(firstLine(text), LINE_TOKENS);
const listTasks = (tasks: Pick<TaskLine, "id" | "note">[]): string =>
  tasks.map(({ id, note }) => `  ${id}  ${toLine(note)}`).join("\n");

export const readAddress = ({ project }: Options): { project_id: string | undefined } => ({
  project_id: typeof project === "string" ? project : undefined,
});

export function warnOfNotices({ behind, masked, ignored, indexing }: CommonFields): void {
  if (behind) warn(behind);
  if (masked) warn(`Masked: ${masked.join(", ")}.`);
  if (ignored) warn(`Ignored, since only a task has it: ${ignored.join(", ")}.`);
  if (indexing) warn("The index is being rebuilt, so some matches may be missing.");
}

function describeHit(hit: SearchHit): string {
  const marks =
    "thread_id" in hit
      ? [hit.thread_id, hit.turn !== undefined && `turn ${hit.turn}`]
      : [
          hit.status,
          hit.topic && `topic ${hit.topic}`,
          hit.shared && "shared",
          hit.history && "history",
          hit.stale && "stale",
          hit.reverted && "reverted",
          hit.branch && `on branch ${hit.branch}`,
        ];
  const heading = [hit.id, hit.at.slice(0, 10), hit.kind, ...marks].filter(Boolean).join("  ");
  return `${heading}\n${hit.text.trim().replace(/^/gm, "    ")}`;
}

export async function search(context: Context, words: string[], options: Options): Promise<void> {
  const { kind, since, before, limit, history, file, all } = options;
  const filter = { kind, since, before, limit, include_history: history, files: file, scope: all ? "all" : undefined };
  const page = await callTool(
    searchMemory,
    { query: words.join(" "), ...readAddress(options), ...filter, max_tokens: limit ? MAX_ANSWER_TOKENS : undefined },
    context,
  );
  if (options.json) return printJson(page);
  warnOfNotices(page);
  print(page.hits.map(describeHit).join("\n") || "Nothing was found.");
  if (page.omitted > 0) print(`${page.omitted} more. Raise --limit to see them.`);
}

export async function add(context: Context, words: string[], options: Options): Promise<void> {
  const { json, project: _, kind, pin, file, ...given } = options;
  const leading = kind ? undefined : NOTE_KINDS.find((known) => known === words[0]?.toLowerCase());
  const typed = words.slice(leading ? 1 : 0).join(" ");
  const saved = await callTool(
    appendProjectNote,
    {
      ...readAddress(options),
      kind: kind ?? leading ?? (given.priority || given.blockedBy ? "task" : "memo"),
      note: typed === "-" ? (await readAll(process.stdin)).trim() : typed,
      ...given,
      pinned: pin,
      files: file,
    },
    context,
  );
  if (json) return printJson(saved);
  warnOfNotices(saved);
  const replacing = saved.replaced ? `, in place of ${saved.replaced}` : "";
  print(
    saved.duplicate
      ? `That is saved already, as ${saved.id}.`
      : `Saved ${saved.id} in ${saved.project_id}${replacing}.`,
  );
  if (saved.files_not_found) warn(`Not found: ${saved.files_not_found.join(", ")}.`);
  if (saved.similar)
    print(`It may contradict these. To settle that, run throughline review.\n${listTasks(saved.similar)}`);
  if (saved.matched === false) warn("It closed no open task.");
}

function describeTask(task: ShownNote): string {
  const { status, from, shared } = task;
  const marks = [
    status !== "open" && status,
    ...listQueueMarks({ ...task, priority: undefined }),
    task.replaced_on && `closed on ${task.replaced_on}`,
    from && `in ${from}`,
    shared && "shared",
  ].filter(Boolean);
  return `${toLine(task.note)}${marks.length > 0 ? ` (${marks.join(", ")})` : ""}`;
}

export async function tasks(context: Context, options: Options): Promise<void> {
  const { result, notices } = await readQueue(context, readAddress(options));
  const shown = result.tasks.filter(({ ready, claimed_by }) => !options.ready || (ready && !claimed_by));
  if (options.json) return printJson({ ...result, tasks: shown, ...notices });
  warnOfNotices(notices);
  print(
    table(shown.map((task) => [task.id, `P${task.priority}`, describeTask(task)])) ||
      `No task is ${options.ready ? "ready" : "open"}.`,
  );
}

/** The id of the one open task that has this text, or else all of these words. */
async function findTaskId(context: Context, typed: string, options: Options): Promise<string> {
  const queue = await readQueue(context, readAddress(options)).catch((error: unknown) => {
    // A task about the user needs no project.
    if (!(error instanceof InputError && idRange(typed))) throw error;
  });
  const open = queue?.result.tasks ?? [];
  const terms = listQueryTerms(typed);
  const rated = open.map((task) => {
    const own = new Set(listQueryTerms(firstLine(task.note)));
    return { task, shared: terms.filter((term) => own.has(term)).length };
  });
  const exact = open.filter(({ note }) => foldText(note) === foldText(typed));
  const matches =
    exact.length > 0 ? exact : rated.flatMap(({ task, shared }) => (shared > 0 && shared === terms.length ? task : []));
  if (matches[0] && matches.length === 1) return matches[0].id;
  if (matches.length === 0 && idRange(typed)) return typed;
  const nearest = matches.length > 0 ? matches : rated.sort((a, b) => b.shared - a.shared).map(({ task }) => task);
  throw new InputError(
    `${matches.length > 0 ? "More than one" : "No"} open task matches that, so nothing was closed.`,
    {
      next: nearest.length > 0 ? `Give the id of one:\n${listTasks(nearest.slice(0, MAX_NEAREST))}` : undefined,
    },
  );
}

export async function done(context: Context, words: string[], options: Options): Promise<void> {
  const id = await findTaskId(context, words.join(" "), options);
  const status = options.drop ? "dropped" : "done";
  const updated = await callTool(
    updateTaskTool,
    { ...readAddress(options), id, status, comment: options.comment },
    context,
  );
  if (options.json) return printJson(updated);
  warnOfNotices(updated);
  print(updated.unchanged ? `${id} was ${status} already.` : `${id} is ${status}: ${updated.note}`);
  if (updated.freed) print(`Now ready:\n${listTasks(updated.freed)}`);
}
