import * as z from "zod";
import { isUsable } from "../../models/catalogue.ts";
import { WaitSeconds } from "../../models/models.ts";
import { atMostChars, Count, Cursor, limitedList, maxTokens, Name, Path, Query, Text } from "../../tool/arguments.ts";
import { defineTool, type Resource, type Tool } from "../../tool/define.ts";
import { inThread } from "./arguments.ts";
import { artifactTools } from "./artifacts/tools.ts";
import { chat } from "./chat/chat.ts";
import { askModels } from "./chat/panel.ts";
import type { ThreadsContext } from "./context.ts";
import { forkThread } from "./fork.ts";
import { listThreads } from "./listing.ts";
import { threadDigest } from "./markdown.ts";
import { readThread } from "./reading.ts";
import { ChatResult, Fork, ModelPreference, PanelResult, ThreadList, ThreadPage } from "./results.ts";
import { changeThread, loadThreads, openThread, recentStreams } from "./thread.ts";

const RESOURCE_TOKENS = 8000;
const LISTED_RESOURCES = 100;

const showing = {
  files: limitedList(Path)
    .optional()
    .describe('Paths, folders, globs or path:10-40, read by the server. Remembered. "none" clears them.'),
  diff: Name.optional().describe("working, staged or a git range."),
  path: Path.optional().meta({
    doc: "The repository or project that the files are in. By default, the server's working folder.",
  }),
};

const chatTool = defineTool({
  name: "chat",
  description: "Talk to another model in a thread that remembers every turn. Without thread_id it starts one.",
  effect: "write",
  isOpenWorld: true,
  masked: ["message", "system_prompt"],
  paths: ["path", "files"],
  input: z.object({
    message: Text.meta({ doc: "What to say to the model." }),
    thread_id: Name.optional().meta({
      doc: "The thread to go on with. An id that is new begins a thread of that name.",
    }),
    model: Name.optional()
      .describe("provider:id, for this call.")
      .meta({ doc: "The model to try first for this call, as `provider:id`." }),
    system_prompt: Text.optional()
      .describe('Remembered. "none" clears it.')
      .meta({ doc: "Instructions for the model, remembered for later turns. `none` clears them." }),
    project_id: Name.optional().describe('Gives the model this project\'s context. Remembered. "none" clears it.'),
    ...showing,
    wait_seconds: WaitSeconds,
  }),
  output: ChatResult,
  run: (input, context: ThreadsContext, call) => chat(context, input, call),
});

const askModelsTool = defineTool({
  name: "ask_models",
  description: "Ask up to five models at once, by default one of each provider. They do not see each other.",
  effect: "write",
  isOpenWorld: true,
  masked: ["message", "stances"],
  paths: ["path", "files"],
  input: z.object({
    message: Text.meta({ doc: "What to ask them." }),
    models: limitedList(Name)
      .optional()
      .meta({ doc: "The models, each as `provider:id`. None of these is swapped for another." }),
    stances: limitedList(atMostChars(2000)).optional().describe("A side for each to argue."),
    synthesize: z.boolean().optional().describe("Add where they agree and differ."),
    files: limitedList(Path).optional().describe("As for chat."),
    diff: Name.optional().meta({ doc: "As for `chat`." }),
    path: showing.path,
    thread_id: Name.optional().meta({ doc: "The thread to ask in. Without one, a new thread keeps the answers." }),
    project_id: Name.optional().meta({ doc: "As for `chat`." }),
    wait_seconds: WaitSeconds,
  }),
  output: PanelResult,
  run: (input, context: ThreadsContext, call) => askModels(context, input, call),
});

export const listThreadsTool = defineTool({
  name: "list_threads",
  description: "List threads, newest first, or find them by topic.",
  effect: "read",
  input: z.object({
    limit: Count.default(20).meta({ doc: "The most threads on one page." }),
    query: Query.optional().meta({ doc: "Words to look for in the threads." }),
    cursor: Cursor.optional(),
  }),
  output: ThreadList,
  run: async (input, { journal, embeddings }: ThreadsContext) => {
    const meaning = await embeddings.interpret(input.query);
    return journal.read((reader) => listThreads(reader, input, meaning));
  },
});

const getThread = defineTool({
  name: "get_thread",
  description: "Read a thread's summary and latest messages.",
  effect: "read",
  input: z.object({
    ...inThread,
    full: z.boolean().default(false).describe("Every message whole, from the first, in pages."),
    turn: Count.optional().describe("The messages around this turn."),
    cursor: Cursor.optional(),
    max_tokens: maxTokens(8000),
  }),
  output: ThreadPage,
  run: (input, { journal, projectLinks }: ThreadsContext) =>
    journal.read(async (reader) => {
      const thread = await openThread(reader, input.thread_id);
      const { project } = thread.settings;
      return readThread(thread, project && (await projectLinks.findId(reader, project)), input);
    }),
});

const setModelPreference = defineTool({
  name: "set_model_preference",
  description: "Set the model that a thread tries first. Without model, clears it.",
  effect: "write",
  input: z.object({ ...inThread, model: Name.optional().meta({ doc: "The model, as `provider:id`." }) }),
  output: ModelPreference,
  run: ({ thread_id, model: typed }, { journal, models }: ThreadsContext) =>
    journal.write(async (writer): Promise<ModelPreference> => {
      const model = typed?.toLowerCase() === "none" ? undefined : typed;
      const { created } = await changeThread(writer, thread_id, { settings: { model } });
      const resolved = model ? models.catalogue.resolve(model) : undefined;
      const warning = resolved && !isUsable(resolved) ? `It will be passed over. ${resolved.reason}` : undefined;
      return { thread_id, model_preference: model ?? null, warning, created: created || undefined };
    }),
});

const forkThreadTool = defineTool({
  name: "fork_thread",
  description: "Copy a thread up to a turn, to try another direction.",
  effect: "write",
  input: z.object({ ...inThread, turn: Count.optional().meta({ doc: "The last turn to copy. By default, all." }) }),
  output: Fork,
  run: ({ thread_id, turn }, { journal }: ThreadsContext) => forkThread(journal, thread_id, turn),
});

export const threadTools: Tool<ThreadsContext>[] = [
  chatTool,
  askModelsTool,
  listThreadsTool,
  getThread,
  setModelPreference,
  forkThreadTool,
  ...artifactTools,
];

export const threadResource: Resource<ThreadsContext> = {
  name: "thread",
  description: "A thread's summary, artifacts and latest turns.",
  uriTemplate: "throughline://threads/{id}",
  list: ({ journal }) =>
    journal.read(async (reader) => {
      const listed = [];
      for (const thread of await loadThreads((await recentStreams(reader)).slice(0, LISTED_RESOURCES))) {
        listed.push({ id: thread.id, title: await thread.title() });
      }
      return listed;
    }),
  read: (id, { journal }) =>
    journal.read(async (reader) => threadDigest(await openThread(reader, id), RESOURCE_TOKENS)),
};
