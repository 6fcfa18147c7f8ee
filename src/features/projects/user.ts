import type { Caller } from "../../storage/log/caller.ts";
import { derivedId } from "../../storage/log/entry.ts";
import { draftPlacement } from "../../storage/log/placement.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Reader, StreamPartitions, Writer } from "../../storage/log/transaction.ts";
import type { WritableStream } from "../../storage/log/writable-stream.ts";
import { annexStreamId, editAnnex } from "./annexes.ts";
import { newProject, type Project } from "./identity/profile.ts";
import { isLive, selectNotePartitions } from "./notes/notes.ts";

/*
 * Notes about the user are kept as a project that is in no catalogue. The local user's are in its private annex until
 * they are published. A token has one stream of its own.
 */

/** Stands for the caller's own notes wherever a project's id is given. */
export const USER_ID = "@me";
export const USER_TITLE = "About the user";

/** The same on every machine, whatever the user is called there. */
export const PUBLISHED_STREAM = derivedId("user");
const UNPUBLISHED_STREAM = annexStreamId(PUBLISHED_STREAM, "memory");

/** In the order in which they win on a topic. */
export function listUserStreams({ isOwner, account }: Caller): string[] {
  return isOwner ? [UNPUBLISHED_STREAM, PUBLISHED_STREAM] : [derivedId("user", account)];
}

export function isUserStream({ id, account }: Stream): boolean {
  return id === PUBLISHED_STREAM || id === UNPUBLISHED_STREAM || account !== undefined;
}

export function userProject(caller: Caller): Project {
  const streamId = listUserStreams(caller).at(-1) ?? PUBLISHED_STREAM;
  return { ...newProject(streamId, USER_ID, []), title: USER_TITLE, namedAt: new Date(0).toISOString() };
}

export const isUserProject = ({ streamId }: Project, caller: Caller): boolean =>
  listUserStreams(caller).includes(streamId);

export async function openUserStreams(reader: Reader): Promise<StreamPartitions[]> {
  const streams = await Promise.all(listUserStreams(reader.caller).map((id) => reader.open(id)));
  return streams.flatMap((stream) => (stream ? { stream, partitions: stream.partitions() } : []));
}

export async function findUserStreamWith(reader: Reader, typedId: string): Promise<Stream | undefined> {
  for (const { stream } of await openUserStreams(reader)) if (await stream.find(typedId)) return stream;
  return undefined;
}

/** Whether the caller has an open note about themselves. */
export async function hasUserNotes(reader: Reader): Promise<boolean> {
  return (await openUserStreams(reader)).some(
    ({ partitions }) => selectNotePartitions(partitions, ({ state }) => isLive(state)).length > 0,
  );
}

/** Where the caller's new notes go. */
export async function editUserStream(writer: Writer): Promise<WritableStream> {
  const { isOwner, account } = writer.caller;
  if (isOwner) return editAnnex(writer, PUBLISHED_STREAM, "memory");
  const stream = await writer.edit({ id: userProject(writer.caller).streamId, type: "project" });
  if (stream.account === undefined) await stream.append(draftPlacement({ visibility: "private", account }));
  return stream;
}

export async function editPublishedStream(writer: Writer): Promise<WritableStream> {
  const stream = await writer.edit({ id: PUBLISHED_STREAM, type: "project" });
  if (stream.visibility !== "roaming") await stream.append(draftPlacement({ visibility: "roaming" }));
  return stream;
}
