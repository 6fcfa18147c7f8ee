import type * as z from "zod";
import { type Fields, fields, flag, list, number, Paged, result, text } from "../../../tool/results.ts";
import type { Artifact } from "../entries.ts";

const ListedArtifact = result(() => ({
  filename: text("The artifact's file name, by which the other tools know it."),
  title: text("Its title."),
  kind: text("What sort it is, such as `note`, `decision` or `snippet`."),
}));
export type ListedArtifact = z.output<typeof ListedArtifact>;

export const ArtifactList = result(() => ({
  artifacts: list(ListedArtifact, "The thread's artifacts."),
  ...fields(Paged),
}));
export type ArtifactList = z.output<typeof ArtifactList>;

export const ChangedArtifact = result(() => ({
  thread_id: text("The thread's id."),
  filename: fields(ListedArtifact).filename,
  deleted: flag("This call deleted the artifact."),
  created: flag("This call began the thread."),
}));
export type ChangedArtifact = z.output<typeof ChangedArtifact>;

export const ArtifactPage = result(() => ({
  ...({
    ...fields(ListedArtifact),
    content: text("One page of its text. The pages join to exactly the whole."),
    model: text("The model that wrote this version, if one did.").optional(),
  } satisfies Fields<Artifact>),
  version: number("The version that is shown, from 1."),
  versions: number("How many versions it has."),
  next_cursor: fields(Paged).next_cursor,
}));
export type ArtifactPage = z.output<typeof ArtifactPage>;

/** What the chat model's own tools answer. */
export const ToolboxResult = result(() => ({
  filename: fields(ListedArtifact).filename,
  content: fields(ArtifactPage).content.optional(),
  next_cursor: fields(Paged).next_cursor,
}));
export type ToolboxResult = z.output<typeof ToolboxResult>;
