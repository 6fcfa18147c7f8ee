import * as z from "zod";
import { Provenance, Running, Unsaved } from "../../models/results.ts";
import {
  boolean,
  CommonFields,
  either,
  fields,
  flag,
  list,
  number,
  Paged,
  result,
  text,
  texts,
} from "../../tool/results.ts";
import { OUTCOMES } from "./notes/reversals.ts";

export const projectId = (): z.ZodString => text("The project's id.");
const hub = (): z.ZodNullable<z.ZodString> => text("The project that it inherits from, or null.").nullable();

/** How a note stands against the code in the caller's folder. */
const Standing = result(() => ({
  stale: texts(
    "Files that the note cites, and that have changed or gone since it was saved. Or the missing file of its record.",
  ).optional(),
  branch: text("The git branch that it was saved on, while that is not merged here.").optional(),
  abandoned: flag("That branch was deleted without being merged."),
}));
export type Standing = z.output<typeof Standing>;

const Comment = result(() => ({
  at: text("When it was written, in ISO 8601."),
  by: text("The agent, token or user that wrote it.").optional(),
  text: text("Its text."),
}));

export const ShownNote = result(() => ({
  id: text("The note's id."),
  note: text("Its text."),
  at: text("When it was saved, in ISO 8601. A note that is cut to one line has only the day."),
  kind: text("`decision`, `task`, `risk`, `memo` or `summary`. Left out where the list's name says it.").optional(),
  status: text("`open`, `blocked`, `done`, `dropped` or a label of your own. A task always has one.").optional(),
  priority: number("A task's priority: 0, the most urgent, to 4.").optional(),
  blocked_by: texts("The tasks that it still waits for.").optional(),
  claimed_by: text("Who has claimed the task.").optional(),
  comments: list(
    Comment,
    "A task's latest comments, oldest first. Only `next_task` and a read by `id` show them.",
  ).optional(),
  topic: text("Its subject. A later note on the same topic replaces it.").optional(),
  pinned: flag("It is shown first, and a hub's children inherit it."),
  files: texts("The files that it is about.").optional(),
  files_omitted: number("How many more files it cites than there was room for.").optional(),
  from: text("The hub or child that holds it, if it is not this project's own.").optional(),
  everywhere: flag("It is about the user, and holds in all their projects. `from` is then `@me`."),
  shortened: flag("`note` is only a part. Pass the id to `list_project_notes` for the whole."),
  private: flag(
    "It was saved as private, comes from a host's own memory or is about the user, and has not been published.",
  ),
  shared: flag("It was read from the repository's `.throughline` folder, which anyone who can commit may write."),
  conflict: flag(
    "Another machine or a colleague changed the same note at the same time, and both versions are current.",
  ),
  replaced_by: text("The id of the note that replaced it.").optional(),
  keywords: texts("The other words by which search finds it. Only `list_project_notes` shows them.").optional(),
  may_replace: texts(
    "In a context, the decisions that this one may reverse. `settle_notes` says whether it does.",
  ).optional(),
  may_be_replaced_by: texts("In a context, the later decisions that may reverse this one.").optional(),
  replaced_on: text("The unmerged git branch on which it is replaced. It still holds here.").optional(),
  ...fields(Standing),
})).meta({ title: "Note" });
export type ShownNote = z.output<typeof ShownNote>;

/** What a search says of a match in a project. */
export const ProjectMatch = result(() => ({
  id: text("The id of the note or remark, or a commit's short hash."),
  text: text("Its text, or the passage of it that matches best."),
  project_id: text("The project that holds it.").optional(),
  kind: text("In a project, a note's kind, `summary`, `commit`, or `remark` for a part of a conversation about it."),
  status: fields(ShownNote).status,
  topic: fields(ShownNote).topic,
  private: fields(ShownNote).private,
  shared: fields(ShownNote).shared,
  ...fields(Standing),
  history: flag("It is no longer current."),
  replaced: flag("A later version has taken its place."),
  replaced_by: text("The id of that version.").optional(),
  replaced_on: fields(ShownNote).replaced_on,
  replaces: text("The id of an earlier note that this one has taken the place of, and whose words matched.").optional(),
  files: texts("The first of the files that a commit changed. A merge has none.").optional(),
  files_omitted: number("How many more it changed.").optional(),
  reverted: flag("A later commit has undone this one."),
  reverted_by: text("The short hash of that commit.").optional(),
}));
export type ProjectMatch = z.output<typeof ProjectMatch>;

const Remark = result(() => ({
  id: text("The message's id."),
  role: z.enum(["user", "assistant"]).describe("Who wrote it."),
  content: text("Its text."),
  model: text("The model that wrote a reply.").optional(),
  at: text("When it was written, in ISO 8601."),
  shortened: flag("`content` is only its beginning."),
}));
export type Remark = z.output<typeof Remark>;

export const TaskLine = result(() => ({
  id: text("The task's id."),
  note: text("Its first line."),
  status: text("Its status."),
  from: text("The project that holds it, if that is another.").optional(),
}));
export type TaskLine = z.output<typeof TaskLine>;

export const freedTasks = (): z.ZodOptional<z.ZodArray<typeof TaskLine>> =>
  list(TaskLine, "The tasks that are ready now that this one is closed, up to 20.").optional();

const OtherBranch = result(() => ({
  branch: text("The branch's name."),
  summary: text("The first line of its summary, or else of its latest note."),
  notes: number("How many of the latest notes were saved on it."),
  at: text("The day of the last one."),
  abandoned: flag("It was deleted without being merged. `throughline review` offers its notes."),
}));
export type OtherBranch = z.output<typeof OtherBranch>;

const ChildTask = result(() => ({
  id: text("The task's id."),
  note: text("Its first line."),
  status: text("Its status, unless that is `open`.").optional(),
}));
export type ChildTask = z.output<typeof ChildTask>;

const Child = result(() => ({
  project_id: text("The child's id."),
  summary: text("The first line of its summary, or else its title."),
  openTasks: number("How many open and blocked tasks it has."),
  tasks: list(ChildTask, "The most urgent of those tasks."),
}));
export type Child = z.output<typeof Child>;

const RecentWork = result(() => ({
  thread_id: text("The thread that holds the conversation. Pass it to `get_thread`."),
  at: text("When its last turn was, in ISO 8601."),
  host: text("The agent host in which it took place, such as `codex`."),
  branch: text("The git branch that it was last on.").optional(),
  asked: text("The beginning of what the person first asked."),
  ended: text("The beginning of the agent's last reply. Empty if there was none."),
  files: texts("The files that were edited, latest first."),
  files_omitted: number("How many more were edited than there was room for.").optional(),
}));
export type RecentWork = z.output<typeof RecentWork>;

const Omitted = result(() => ({
  summary: number("1 if there was no room for the summary.").optional(),
  pinned: number("How many pinned notes were left out.").optional(),
  decisions: number("How many decisions were left out.").optional(),
  tasks: number("How many open tasks were left out.").optional(),
  conflicts: number("How many conflicting notes were left out.").optional(),
  risks: number("How many risks were left out.").optional(),
  inherited: number("How many inherited notes were left out.").optional(),
  children: number("How many children were left out.").optional(),
  branches: number("How many other branches were left out.").optional(),
  warnings: number("How many warnings were left out.").optional(),
  memos: number("How many memos were left out.").optional(),
  work: number("How many of the last few captured conversations were left out.").optional(),
  private: number("How many private memos were left out.").optional(),
  conversation: number("How many recent messages were left out.").optional(),
  next: text("The calls that get what was left out or shortened.").optional(),
}));
export type SectionName = Exclude<keyof z.output<typeof Omitted>, "next">;

export const ProjectContext = result(() => ({
  project_id: projectId(),
  title: text("Its title, or else its id."),
  currentContext: text("Its summary: that of the branch in hand, if it has one. Empty if there is none."),
  sharedSummary: flag("That summary was read from the repository's `.throughline` folder."),
  latestDecisions: list(
    ShownNote,
    "The decisions that hold now. Those that do not fit whole come last, a few words of each.",
  ),
  openTasks: list(ShownNote, "The open and blocked tasks, by priority, and within one priority the ready ones first."),
  notes: list(ShownNote, "The current risks and memos."),
  recentConversation: list(Remark, "The latest messages of `continue_project_story`, oldest first."),
  recentWork: list(
    RecentWork,
    "The last few conversations that were captured from hosts, this branch's first. They are a record of what was said, which may no longer hold.",
  ),
  inherited: list(ShownNote, "The decisions and pinned notes of its hubs, and the caller's notes about the user."),
  children: list(Child, "The projects that have this one as their hub."),
  conflicts: list(ShownNote, "Versions of a note that two machines wrote at once. `settle_notes` settles it."),
  branches: list(OtherBranch, "The work on other branches that are not merged, latest first.").optional(),
  warnings: texts("What is wrong with the repository's `.throughline` folder, such as a damaged file.").optional(),
  omitted: Omitted.describe("What did not fit `max_tokens`. Empty if everything did."),
}));
export type ProjectContext = z.output<typeof ProjectContext>;

export const SavedNote = result(() => ({
  id: text("The note's id."),
  project_id: text("The project's id, or `@me` for a note about the user."),
  everywhere: flag("It is about the user, and holds in all their projects."),
  replaced: text("The id of the note that this one replaced.").optional(),
  also_replaced: texts("The ids of any other notes that it replaced.").optional(),
  duplicate: flag("The same note was already current, so nothing was written. `id` is that note's."),
  private: fields(ShownNote).private,
  matched: z
    .literal(false)
    .optional()
    .describe("The call closed no open task. It was saved as a closed task of its own."),
  nearest: list(TaskLine, "With `matched: false`, the open tasks that may have been meant.").optional(),
  freed: freedTasks(),
  ignored: fields(CommonFields).ignored,
  keywords_omitted: texts("The keywords after the eighth, which were not kept.").optional(),
  files_not_found: texts("Cited files that are not in the repository. The note was saved all the same.").optional(),
  similar: list(
    ShownNote,
    "Current decisions of this project or its hubs on the same subject, which the new one may contradict.",
  ).optional(),
}));
export type SavedNote = z.output<typeof SavedNote>;

export const Settled = result(() => ({
  project_id: projectId(),
  outcome: z.enum(OUTCOMES).describe("What was settled."),
  id: text("The first note's id. It is a new one if the note has replaced another of this project."),
  other: text("The second note's id. It is a new one if the two were in conflict, and both hold."),
  also_replaced: texts("Any further versions in the same conflict, which were replaced too.").optional(),
  overridden: flag("`other` is a hub's. It is no longer inherited here, and still holds in the hub."),
}));
export type Settled = z.output<typeof Settled>;

export const SavedSummary = result(() => ({
  id: text("The summary's id."),
  project_id: projectId(),
  branch: text("The branch whose summary it is, unless that is the default one.").optional(),
  duplicate: flag("The summary already read so, and nothing was written."),
}));
export type SavedSummary = z.output<typeof SavedSummary>;

export const NotePage = result(() => ({
  project_id: projectId(),
  notes: list(ShownNote, "The notes, latest first. With `id`, that one note, a page of its text at a time."),
  omitted: number("With `history_of`, how many versions come after this page.").optional(),
  next_cursor: fields(Paged).next_cursor,
}));
export type NotePage = z.output<typeof NotePage>;

export const ProjectSetup = result(() => ({
  project_id: projectId(),
  created: boolean("Whether this call made the project."),
  hub: hub(),
  related_paths: number("How many related folders it has now."),
}));
export type ProjectSetup = z.output<typeof ProjectSetup>;

const ListedProject = result(() => ({
  project_id: projectId(),
  title: text("Its title, or else its id."),
  hub: hub(),
  openTasks: number("How many open and blocked tasks it has."),
  updatedAt: text("When it last changed, in ISO 8601."),
}));
export type ListedProject = z.output<typeof ListedProject>;

export const ProjectPage = result(() => ({
  projects: list(ListedProject, "The projects, last changed first."),
  ...fields(Paged),
}));
export type ProjectPage = z.output<typeof ProjectPage>;

const StoryReply = result(() => ({
  project_id: projectId(),
  reply: text("The model's answer."),
  ...fields(Unsaved),
  ...fields(Provenance),
}));
export type StoryReply = z.output<typeof StoryReply>;
export const StoryResult = either(StoryReply, Running);

const WrittenSummary = result(() => ({
  project_id: projectId(),
  summary: text("The model's summary. With no model, a digest of the current notes, which is not saved."),
  id: text("The id under which the summary was saved.").optional(),
  saved: z
    .literal(false)
    .optional()
    .describe("The model was cut short or the store failed, so the earlier summary stays."),
  note: text("Says why it was not saved.").optional(),
  ...fields(Provenance),
  model: text("The model that wrote it, or null for a digest.").nullable(),
}));
export type WrittenSummary = z.output<typeof WrittenSummary>;
export const SummaryResult = either(WrittenSummary, Running);
