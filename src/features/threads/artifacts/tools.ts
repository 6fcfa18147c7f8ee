import * as z from "zod";
import { listPage, textPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Journal } from "../../../storage/log/journal.ts";
import { Count, Cursor, maxTokens } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import { inThread, Naming, Saving, Updating } from "../arguments.ts";
import { type Artifact, ArtifactBody, artifactDraft, artifactKey, parseBodies } from "../entries.ts";
import { changeThread, findThread, locateThreadAhead, openThread } from "../thread.ts";
import { Artifacts } from "./artifacts.ts";
import { ArtifactList, ArtifactPage, ChangedArtifact, type ListedArtifact } from "./results.ts";

const LIST_TOKENS = 4000;

interface Context {
  journal: Journal;
}

async function change(
  { journal }: Context,
  threadId: string,
  open: typeof findThread,
  edit: (artifacts: Artifacts) => Artifact,
): Promise<ChangedArtifact> {
  return journal.write(
    async (writer): Promise<ChangedArtifact> => {
      const artifacts = await Artifacts.of(await open(writer, threadId));
      const { filename, content } = edit(artifacts);
      const { created } = await changeThread(writer, threadId, {
        drafts: artifacts.changes.map((made) => artifactDraft(made)),
      });
      return {
        thread_id: threadId,
        filename,
        deleted: content === undefined || undefined,
        created: created || undefined,
      };
    },
    [await locateThreadAhead(journal, threadId)],
  );
}

const saveArtifact = defineTool({
  name: "save_artifact",
  description: "Create or replace a note, decision or snippet that you and the thread's model share.",
  effect: "write",
  masked: ["title", "content"],
  input: z.object({ ...inThread, ...Saving.shape }),
  output: ChangedArtifact,
  run: ({ thread_id, title, kind, content }, context: Context) =>
    change(context, thread_id, findThread, (artifacts) => artifacts.save(title, kind, content)),
});

const updateArtifact = defineTool({
  name: "update_artifact",
  description: "Replace an artifact's content.",
  effect: "write",
  masked: ["content"],
  input: z.object({ ...inThread, ...Updating.shape }),
  output: ChangedArtifact,
  run: ({ thread_id, filename, content }, context: Context) =>
    change(context, thread_id, openThread, (artifacts) => artifacts.update(filename, content)),
});

const deleteArtifact = defineTool({
  name: "delete_artifact",
  description: "Delete an artifact. Its versions are kept.",
  effect: "destructive",
  input: z.object({ ...inThread, ...Naming.shape }),
  output: ChangedArtifact,
  run: ({ thread_id, filename }, context: Context) =>
    change(context, thread_id, openThread, (artifacts) => artifacts.update(filename, undefined)),
});

export const listArtifacts = defineTool({
  name: "list_artifacts",
  description: "List a thread's artifacts.",
  effect: "read",
  input: z.object({ ...inThread, cursor: Cursor.optional() }),
  output: ArtifactList,
  run: ({ thread_id, cursor }, { journal }: Context) =>
    journal.read(async (reader) => {
      const { current } = await Artifacts.of(await openThread(reader, thread_id));
      const rows = current.map(({ filename, title, kind }): ListedArtifact => ({ filename, title, kind }));
      return listPage(rows, { cursor, maxTokens: LIST_TOKENS }, (artifacts): ArtifactList => ({ artifacts }));
    }),
});

export const getArtifact = defineTool({
  name: "get_artifact",
  description: "Read an artifact, or an earlier version of it.",
  effect: "read",
  input: z.object({
    ...inThread,
    ...Naming.shape,
    version: Count.optional().meta({ doc: "The version to read, from 1. By default, the latest." }),
    cursor: Cursor.optional(),
    max_tokens: maxTokens(8000),
  }),
  output: ArtifactPage,
  run: (input, { journal }: Context) =>
    journal.read(async (reader) => {
      const thread = await openThread(reader, input.thread_id);
      const { filename } = (await Artifacts.of(thread)).find(input.filename, input.version !== undefined);
      const lineage = await thread.stream.lineage(await thread.stream.current(artifactKey(filename)), "earlier");
      const versions = parseBodies(ArtifactBody, lineage.reverse()).filter(({ content }) => content !== undefined);
      const version = input.version ?? versions.length;
      const found = versions[version - 1];
      if (!found) throw new InputError(`${filename} has versions 1 to ${versions.length}.`);
      return textPage(
        found.content ?? "",
        input.cursor,
        input.max_tokens,
        (content, next_cursor): ArtifactPage => ({
          ...found,
          content,
          version,
          versions: versions.length,
          next_cursor,
        }),
      );
    }),
});

export const artifactTools: Tool<Context>[] = [
  saveArtifact,
  listArtifacts,
  getArtifact,
  updateArtifact,
  deleteArtifact,
];
