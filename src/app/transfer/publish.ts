import { parseNotes } from "../../features/projects/notes/notes.ts";
import { draftRetirement } from "../../features/projects/notes/save.ts";
import { editPublishedStream, isUserStream } from "../../features/projects/user.ts";
import { findThread, type Thread } from "../../features/threads/thread.ts";
import { InputError } from "../../lib/errors.ts";
import { shortId } from "../../storage/log/entry.ts";
import { draftPlacement } from "../../storage/log/placement.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Writer } from "../../storage/log/transaction.ts";
import type { BaseContext } from "../context.ts";

async function publishThread(writer: Writer, { id, stream }: Thread): Promise<string> {
  if (stream.visibility === "shared") return `Thread ${id} is not private.`;
  await (await writer.edit(stream)).append(draftPlacement({ parent: stream.parent, visibility: "shared" }));
  return `Published thread ${id}, with any turns that are added to it later.`;
}

/** The note moves out of its annex. It keeps its id, by which `forget` finds the earlier versions that stay behind. */
async function publishNote(writer: Writer, stream: Stream, typedId: string): Promise<string | undefined> {
  const entry = await stream.find(typedId);
  const [memo] = parseNotes(entry ? [entry] : []);
  if (!memo) return undefined;
  const { id, kind, key, at, body } = memo.entry;
  if (stream.account)
    throw new InputError(`Note ${shortId(id)} was saved with a token, which only this store knows, so it stays here.`);
  if (stream.visibility === "shared" || !stream.parent) return `Note ${shortId(id)} is not private.`;
  if ((await stream.successors([memo.entry])).size > 0) throw new InputError(`Note ${shortId(id)} has been replaced.`);
  const isAboutUser = isUserStream(stream);
  const target = await (isAboutUser
    ? editPublishedStream(writer)
    : writer.edit({ id: stream.parent, type: "project" }));
  // Another machine may have published it, from a copy of this store.
  if ((await target.findPositions([id])).length === 0) await target.append({ id, kind, key, at, body: { ...body } });
  const annex = await writer.edit(stream);
  await annex.append(draftRetirement(memo));
  // A `forget` on another machine could not reach a copy here.
  await annex.forget([id]);
  return `Published note ${shortId(id)}${isAboutUser ? " for your other machines" : ""}, with any later versions of it.`;
}

/**
 * Lets remotes, tokens and models have a captured conversation or a private memo, or remotes a note about the user.
 * Answers what was done.
 */
export async function publish({ journal }: BaseContext, id: string): Promise<string> {
  const answer = await journal.write(async (writer) => {
    const thread = await findThread(writer, id.replace(/^thread:/, ""));
    if (thread) return publishThread(writer, thread);
    for (const stream of await writer.findStreamsWithEntry(id)) {
      const done = await publishNote(writer, stream, id);
      if (done) return done;
    }
    throw new InputError(`No thread or note has the id "${id}".`, {
      next: "A conversation's id is its thread_id, as throughline resume shows it.",
    });
  });
  await journal.scrub();
  return answer;
}
