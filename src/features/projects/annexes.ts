import { derivedId } from "../../storage/log/entry.ts";
import { draftPlacement } from "../../storage/log/placement.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Reader, StreamPartitions, Writer } from "../../storage/log/transaction.ts";
import type { WritableStream } from "../../storage/log/writable-stream.ts";

/** An annex is a stream beside a project's own, for what only the local user may see. */
const VISIBILITY = { memory: "private", commits: "derived" } as const;
export type Annex = keyof typeof VISIBILITY;

export const annexStreamId = (projectStream: string, annex: Annex): string => derivedId(annex, projectStream);

/** Undefined before its first write, and for a caller who may not see it. */
export async function openAnnex(
  reader: Reader,
  projectStream: string,
  annex: Annex,
): Promise<StreamPartitions | undefined> {
  const stream = await reader.open(annexStreamId(projectStream, annex));
  return stream && { stream, partitions: stream.partitions() };
}

/** For each of these projects, its own stream and that of its private notes, as far as they exist. */
export async function openNoteStreams(reader: Reader, projectStreams: string[]): Promise<Stream[]> {
  const ids = projectStreams.flatMap((id) => [id, annexStreamId(id, "memory")]);
  return (await Promise.all(ids.map((id) => reader.open(id)))).flatMap((stream) => stream ?? []);
}

export async function editAnnex(writer: Writer, projectStream: string, annex: Annex): Promise<WritableStream> {
  const stream = await writer.edit({ id: annexStreamId(projectStream, annex), type: "project" });
  // It has no partitions when it is new, and again after its project was forgotten.
  if (stream.partitions().length === 0)
    await stream.append(draftPlacement({ parent: projectStream, visibility: VISIBILITY[annex] }));
  return stream;
}
