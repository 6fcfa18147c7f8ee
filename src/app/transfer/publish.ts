import { parseNotes, RECEIPT } from "../../features/projects/notes/notes.ts";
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

/** The memo moves to its project. A receipt stays behind, so that the next import of its file passes over it. */
async function publishMemo(writer: Writer, stream: Stream, typedId: string): Promise<string | undefined> {
  const entry = await stream.find(typedId);
  const [memo] = parseNotes(entry ? [entry] : []);
  if (!memo) return undefined;
  const { id, kind, key, at, body } = memo.entry;
  if (stream.visibility === "shared" || !stream.parent) return `Note ${shortId(id)} is not private.`;
  if ((await stream.successors([memo.entry])).size > 0)
    throw new InputError(`Note ${shortId(id)} has been replaced, or published already.`);
  const project = await writer.edit({ id: stream.parent, type: "project" });
  const copy = await project.append({ kind, key, at, body: { ...body } });
  await (await writer.edit(stream)).append({ kind: RECEIPT, key, body: { source: memo.source } });
  return `Published it as note ${shortId(copy.id)}.`;
}

/** Lets remotes, tokens and models have a captured conversation or a private memo. Answers what was done. */
export function publish({ journal }: BaseContext, id: string): Promise<string> {
  return journal.write(async (writer) => {
    const thread = await findThread(writer, id.replace(/^thread:/, ""));
    if (thread) return publishThread(writer, thread);
    for (const stream of await writer.findStreamsWithEntry(id)) {
      const done = await publishMemo(writer, stream, id);
      if (done) return done;
    }
    throw new InputError(`No thread or note has the id "${id}".`, {
      next: "A conversation's id is its thread_id, as throughline resume shows it.",
    });
  });
}
