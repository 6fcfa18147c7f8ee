import * as z from "zod";
import type { Embeddings } from "../../models/embeddings/embeddings.ts";
import { type Models, WaitSeconds } from "../../models/models.ts";
import { shortId } from "../../storage/log/entry.ts";
import { Cursor, commaSeparated, limitedList, maxTokens, Name, Path, Query, Text } from "../../tool/arguments.ts";
import { defineTool, type Resource, type Tool } from "../../tool/define.ts";
import { CONTEXT_TOKENS } from "../../tool/limits.ts";
import { address, BlockedBy, briefAddress, Priority } from "./arguments.ts";
import { contextMarkdown, renderNotes } from "./context/markdown.ts";
import { resume } from "./context/resume.ts";
import { continueStory, writeSummary } from "./context/story.ts";
import { readDirectory } from "./identity/directory.ts";
import { setUpProject } from "./identity/setup.ts";
import { appendNote } from "./notes/append.ts";
import { listHistory, listNotes, listProjects, readNote } from "./notes/listing.ts";
import { NOTE_KINDS } from "./notes/notes.ts";
import { OUTCOMES } from "./notes/reversals.ts";
import { settleNotes } from "./notes/settle.ts";
import { saveSummary } from "./notes/summaries.ts";
import { type Reading, readUser } from "./projects.ts";
import {
  NotePage,
  ProjectContext,
  ProjectPage,
  ProjectSetup,
  SavedNote,
  SavedSummary,
  Settled,
  StoryResult,
  SummaryResult,
  type WrittenSummary,
} from "./results.ts";
import { nextTask, type TasksContext, updateTaskTool } from "./tasks/tools.ts";
import { openUserStreams } from "./user.ts";

export interface ProjectsContext extends TasksContext {
  models: Models;
  embeddings: Embeddings;
}

export const NoteArguments = z.object({
  ...address,
  kind: z.enum(NOTE_KINDS).meta({ doc: "What sort of note it is." }),
  note: Text.describe("One fact that stands alone, with its reason."),
  status: Name.optional().describe("open, blocked, done or dropped. The last two close a note."),
  replaces: Name.optional().describe("Id of the note that this one retires."),
  topic: Name.optional().describe("Short subject. Retires the current note with the same topic."),
  pinned: z.boolean().optional().describe("Shown first, and inherited by a hub's children."),
  files: limitedList(Path).optional().describe("Files that the note is about."),
  keywords: limitedList(Name)
    .optional()
    .describe(
      "Up to 8 other words that someone might use when asking about this: its general subject, synonyms, abbreviations.",
    ),
  everywhere: z.boolean().optional().describe("About the user: holds in all their projects."),
  private: z
    .boolean()
    .optional()
    .describe("Never shared or synced.")
    .meta({ doc: "Only for the local user: it goes to no remote, token, model or shared folder." }),
  priority: Priority.describe("0 (urgent) to 4."),
  blocked_by: BlockedBy.describe("Task ids."),
});

const createProjectContext = defineTool({
  name: "create_project_context",
  description: "Create a project, or update what you name. Needed only for a title, a hub, or work outside git.",
  effect: "write",
  paths: ["path", "related_paths", "remove_paths"],
  masked: ["title", "initial_summary"],
  input: z.object({
    ...address,
    title: Name.optional().meta({ doc: "A name for people to read." }),
    related_paths: commaSeparated(
      Path,
      "Comma-separated folders. Their projects inherit this one's decisions.",
    ).optional(),
    remove_paths: commaSeparated(Path, "Folders to take out of related_paths.").optional(),
    initial_summary: Text.optional().meta({
      doc: "Saved as the summary, unless the project has had this very one before.",
    }),
    hub: Name.optional().describe('The project to inherit from, or "none".'),
  }),
  output: ProjectSetup,
  run: (setup, { projects }: ProjectsContext) => setUpProject(projects, setup),
});

export const listProjectContexts = defineTool({
  name: "list_project_contexts",
  description: "List projects, last changed first.",
  effect: "read",
  input: z.object({ cursor: Cursor.optional() }),
  output: ProjectPage,
  run: ({ cursor }, { projects }: ProjectsContext) => projects.journal.read((reader) => listProjects(reader, cursor)),
});

export const getProjectContext = defineTool({
  name: "get_project_context",
  description: "Resume work: a project's summary, current decisions, open tasks, risks and memos. Call it first.",
  effect: "read",
  paths: ["path", "files"],
  input: z.object({
    ...address,
    focus: Query.optional().describe("The task at hand. Ranks notes by relevance, not recency."),
    files: limitedList(Path).optional().describe("The files at hand.").meta({
      doc: "The files at hand. Notes that cite them, or a folder above them, come first.",
    }),
    max_tokens: maxTokens(CONTEXT_TOKENS),
  }),
  output: ProjectContext,
  run: async (input, { projects, embeddings }: ProjectsContext) => {
    const meaning = await embeddings.interpret(input.focus);
    return projects.read(input, (reading) =>
      resume({ ...reading, meaning }, input.focus, input.max_tokens, input.files),
    );
  },
});

export const appendProjectNote = defineTool({
  name: "append_project_note",
  description:
    "Save a decision, task, risk or memo. " +
    "similar[] lists current decisions that a new one may contradict: call settle_notes for each.",
  effect: "write",
  paths: ["path", "files"],
  masked: ["note", "topic", "status", "files", "keywords"],
  input: NoteArguments,
  output: SavedNote,
  run: (input, { projects }: ProjectsContext) => appendNote(projects, input),
});

const settleNotesTool = defineTool({
  name: "settle_notes",
  description: "Settle a likely reversal or a conflict: say that note id replaces other, or that both hold.",
  effect: "write",
  paths: ["path"],
  input: z.object({
    ...briefAddress,
    id: Name.meta({ doc: "The id of a note that holds." }),
    other: Name.meta({ doc: "The id of the note that it may contradict, in this project or a hub." }),
    outcome: z
      .enum(OUTCOMES)
      .meta({ doc: "`replaces` retires `other`. After `both_hold`, the pair is not raised again." }),
  }),
  output: Settled,
  run: (input, { projects }: ProjectsContext) => settleNotes(projects, input),
});

const updateProjectSummary = defineTool({
  name: "update_project_summary",
  description: "Replace the summary that opens a project's context: what it is and where the work stands.",
  effect: "write",
  paths: ["path"],
  masked: ["summary"],
  input: z.object({ ...briefAddress, summary: Text.meta({ doc: "What the project is, and where the work stands." }) }),
  output: SavedSummary,
  run: (input, { projects }: ProjectsContext) =>
    projects.revise(input, async ({ stream, project, findTree }): Promise<SavedSummary> => {
      const branch = findTree(project)?.observe().branch;
      const { entry, isDuplicate } = await saveSummary(stream, input.summary, branch);
      return {
        id: shortId(entry.id),
        project_id: project.id,
        branch: branch?.name,
        duplicate: isDuplicate || undefined,
      };
    }),
});

const continueProjectStory = defineTool({
  name: "continue_project_story",
  description: "Ask a model about the project. The exchange is kept.",
  effect: "write",
  isOpenWorld: true,
  paths: ["path"],
  masked: ["message"],
  input: z.object({
    ...briefAddress,
    message: Text.meta({ doc: "What to ask the model." }),
    wait_seconds: WaitSeconds,
  }),
  output: StoryResult,
  run: (input, context: ProjectsContext, call) => continueStory(context, input, call),
});

const summarizeProjectContext = defineTool({
  name: "summarize_project_context",
  description: "Have a model write and save the summary. With no model, digests the notes.",
  effect: "write",
  isOpenWorld: true,
  paths: ["path"],
  input: z.object({ ...briefAddress, wait_seconds: WaitSeconds }),
  output: SummaryResult,
  run: (input, context: ProjectsContext, call) =>
    context.models.catalogue.isConfigured || context.models.catalogue.workspace
      ? writeSummary(context, input, call)
      : context.projects.read(input, async (reading): Promise<WrittenSummary> => {
          const digest = renderNotes(await resume(reading, undefined, CONTEXT_TOKENS));
          return { project_id: reading.project.id, summary: digest || "There are no current notes.", model: null };
        }),
});

export const listProjectNotes = defineTool({
  name: "list_project_notes",
  description: "Page through a project's current notes, read one whole, or see how one changed.",
  effect: "read",
  paths: ["path"],
  input: z.object({
    ...briefAddress,
    kind: z.enum(NOTE_KINDS).optional().meta({ doc: "List only notes of this kind." }),
    status: Name.optional().describe('One status, or "all". Default: open and blocked.'),
    id: Name.optional().describe("Read this note whole."),
    history_of: Name.optional().describe("An id or topic. Lists its versions, latest first."),
    everywhere: z.boolean().optional().meta({ doc: "List the notes about the user, and not a project's." }),
    cursor: Cursor.optional(),
    max_tokens: maxTokens(8000),
  }),
  output: NotePage,
  run: (input, { projects }: ProjectsContext) => {
    const list = (reading: Reading): Promise<NotePage> => {
      const paging = { cursor: input.cursor, maxTokens: input.max_tokens };
      if (input.history_of) return listHistory(reading, input.history_of, paging);
      return input.id ? readNote(reading, input.id, paging) : listNotes(reading, input, paging);
    };
    if (input.everywhere) return projects.journal.read(async (reader) => list(await readUser(reader)));
    return projects.read(input, list, async (reader) =>
      !input.path && (await openUserStreams(reader)).length > 0 ? list(await readUser(reader)) : undefined,
    );
  },
});

export const projectTools: Tool<ProjectsContext>[] = [
  getProjectContext,
  appendProjectNote,
  settleNotesTool,
  nextTask,
  updateTaskTool,
  updateProjectSummary,
  listProjectNotes,
  createProjectContext,
  listProjectContexts,
  continueProjectStory,
  summarizeProjectContext,
];

export const projectResource: Resource<ProjectsContext> = {
  name: "project",
  description: "A project's current context.",
  uriTemplate: "throughline://projects/{id}",
  list: ({ projects }) =>
    projects.journal.read(async (reader) =>
      (await readDirectory(reader)).projects.map(({ id, title }) => ({ id, title: title ?? id })),
    ),
  read: async (id, { projects }) =>
    contextMarkdown(await projects.read({ project_id: id }, (reading) => resume(reading, undefined, CONTEXT_TOKENS))),
};
