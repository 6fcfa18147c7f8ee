import * as z from "zod";
import { listPage, textPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Toolbox } from "../../../models/prompt.ts";
import type { Journal } from "../../../storage/log/journal.ts";
import { Count, Cursor, maxTokens, Name, Path, readArguments, Text } from "../../../tool/arguments.ts";
import { type Answer, defineTool, type Tool, UNHURRIED_CALL } from "../../../tool/define.ts";
import { type Artifact, ArtifactBody, artifactDraft, artifactKey, parseBodies } from "../entries.ts";
import { changeThread, findThread, openThread } from "../thread.ts";
import { Artifacts } from "./artifacts.ts";

const LIST_TOKENS = 4000;

interface Context {
  journal: Journal;
}

const Saving = z.object({ title: Name, content: Text, kind: Name.toLowerCase().default("note") });
const Naming = z.object({ filename: Path.trim().describe("Or the title.") });
const Updating = Naming.extend({ content: Text });
const inThread = { thread_id: Name };

function change(
  { journal }: Context,
  threadId: string,
  open: typeof findThread,
  edit: (artifacts: Artifacts) => Artifact,
): Promise<Answer> {
  return journal.write(async (writer) => {
    const artifacts = await Artifacts.of(await open(writer, threadId));
    const { filename, content } = edit(artifacts);
    const { created } = await changeThread(writer, threadId, {
      drafts: artifacts.changes.map((made) => artifactDraft(made)),
    });
    return {
      thread_id: threadId,
      filename,
      ...(content === undefined && { deleted: true }),
      ...(created && { created }),
    };
  });
}

const saveArtifact = defineTool({
  name: "save_artifact",
  description: "Create or replace a note, decision or snippet that you and the thread's model share.",
  effect: "write",
  masked: ["title", "content"],
  input: z.object({ ...inThread, ...Saving.shape }),
  run: ({ thread_id, title, kind, content }, context: Context) =>
    change(context, thread_id, findThread, (artifacts) => artifacts.save(title, kind, content)),
});

const updateArtifact = defineTool({
  name: "update_artifact",
  description: "Replace an artifact's content.",
  effect: "write",
  masked: ["content"],
  input: z.object({ ...inThread, ...Updating.shape }),
  run: ({ thread_id, filename, content }, context: Context) =>
    change(context, thread_id, openThread, (artifacts) => artifacts.update(filename, content)),
});

const deleteArtifact = defineTool({
  name: "delete_artifact",
  description: "Delete an artifact. Its versions are kept.",
  effect: "destructive",
  input: z.object({ ...inThread, ...Naming.shape }),
  run: ({ thread_id, filename }, context: Context) =>
    change(context, thread_id, openThread, (artifacts) => artifacts.update(filename, undefined)),
});

const listArtifacts = defineTool({
  name: "list_artifacts",
  description: "List a thread's artifacts.",
  effect: "read",
  input: z.object({ ...inThread, cursor: Cursor.optional() }),
  run: ({ thread_id, cursor }, { journal }: Context) =>
    journal.read(async (reader) => {
      const { current } = await Artifacts.of(await openThread(reader, thread_id));
      const rows = current.map(({ filename, title, kind }) => ({ filename, title, kind }));
      return listPage(rows, { cursor, maxTokens: LIST_TOKENS }, (artifacts) => ({ artifacts }));
    }),
});

const getArtifact = defineTool({
  name: "get_artifact",
  description: "Read an artifact, or an earlier version of it.",
  effect: "read",
  input: z.object({
    ...inThread,
    ...Naming.shape,
    version: Count.optional(),
    cursor: Cursor.optional(),
    max_tokens: maxTokens(8000),
  }),
  run: (input, { journal }: Context) =>
    journal.read(async (reader) => {
      const thread = await openThread(reader, input.thread_id);
      const { filename } = (await Artifacts.of(thread)).find(input.filename, input.version !== undefined);
      const lineage = await thread.stream.lineage(await thread.stream.current(artifactKey(filename)), "earlier");
      const versions = parseBodies(ArtifactBody, lineage.reverse()).filter(({ content }) => content !== undefined);
      const version = input.version ?? versions.length;
      const found = versions[version - 1];
      if (!found) throw new InputError(`${filename} has versions 1 to ${versions.length}.`);
      return textPage(found.content ?? "", input.cursor, input.max_tokens, (content, next_cursor) => ({
        ...found,
        content,
        version,
        versions: versions.length,
        next_cursor,
      }));
    }),
});

export const artifactTools: Tool<Context>[] = [
  saveArtifact,
  listArtifacts,
  getArtifact,
  updateArtifact,
  deleteArtifact,
];

const modelTools: Tool<ArtifactToolbox>[] = [
  defineTool({
    name: "save_artifact",
    description: "Create or replace a shared note, decision or snippet.",
    effect: "write",
    input: Saving,
    run: async ({ title, kind, content }, { artifacts }: ArtifactToolbox) => ({
      filename: artifacts.save(title, kind, content).filename,
    }),
  }),
  defineTool({
    name: "get_artifact",
    description: "Read an artifact.",
    effect: "read",
    input: Naming.extend({ cursor: Cursor.optional() }),
    run: async ({ filename, cursor }, { artifacts, pageTokens }: ArtifactToolbox) => {
      const found = artifacts.find(filename);
      return textPage(found.content ?? "", cursor, pageTokens, (content, next_cursor) => ({
        filename: found.filename,
        content,
        next_cursor,
      }));
    },
  }),
  defineTool({
    name: "update_artifact",
    description: "Replace an artifact's whole content.",
    effect: "write",
    input: Updating,
    run: async ({ filename, content }, { artifacts }: ArtifactToolbox) => ({
      filename: artifacts.update(filename, content).filename,
    }),
  }),
  defineTool({
    name: "delete_artifact",
    description: "Delete an artifact.",
    effect: "destructive",
    input: Naming,
    run: async ({ filename }, { artifacts }: ArtifactToolbox) => ({
      filename: artifacts.update(filename, undefined).filename,
    }),
  }),
];

/** The chat model's own tools. They work on a copy, whose changes are stored with the reply or not at all. */
export class ArtifactToolbox implements Toolbox {
  readonly tools = modelTools;
  readonly calls: { tool: string; filename: unknown }[] = [];
  readonly artifacts: Artifacts;
  readonly pageTokens: number;

  constructor(artifacts: Artifacts, pageTokens: number) {
    this.artifacts = artifacts.copy();
    this.pageTokens = pageTokens;
  }

  async call(name: string, input: unknown): Promise<Answer> {
    const tool = this.tools.find((known) => known.name === name);
    if (!tool) throw new InputError(`There is no tool "${name}".`);
    const answer = await tool.run(
      readArguments(tool.input, input, { next: `Correct that and call ${name} again.` }),
      this,
      UNHURRIED_CALL,
    );
    this.calls.push({ tool: name, filename: answer.filename });
    return answer;
  }
}
