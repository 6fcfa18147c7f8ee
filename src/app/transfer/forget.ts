import { rmSync } from "node:fs";
import { cacheFolderIn } from "../../config/config.ts";
import { REMARK } from "../../features/projects/context/conversation.ts";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import { versionsToForget } from "../../features/projects/notes/forget.ts";
import { parseNotes } from "../../features/projects/notes/notes.ts";
import { findThread } from "../../features/threads/thread.ts";
import { InputError } from "../../lib/errors.ts";
import { nearest } from "../../lib/text/nearest.ts";
import { firstLine, shorten } from "../../lib/text/tokens.ts";
import { type StreamRef, shortId } from "../../storage/log/entry.ts";
import type { Reader } from "../../storage/log/transaction.ts";
import type { BaseContext } from "../context.ts";

const PREVIEW_TOKENS = 15;

interface Erasure {
  stream: StreamRef;
  ids: string[];
  /** For the person who is asked to confirm it. */
  description: string;
}

async function planErasure(reader: Reader, id: string): Promise<Erasure> {
  const directory = await readDirectory(reader);
  const project = directory.findByName(id.replace(/^project:/, ""));
  const thread = await findThread(reader, id.replace(/^thread:/, ""));
  if (project && thread)
    throw new InputError(`Both a project and a thread have the id "${id}".`, {
      next: `Use project:${id} or thread:${id}.`,
    });
  const whole = thread?.stream ?? (project && (await reader.open(project.streamId)));
  if (whole) {
    const ids = (await whole.contents()).map((entry) => entry.id);
    return { stream: whole, ids, description: `${whole.type} ${(thread ?? project)?.id} with all that is saved in it` };
  }
  for (const stream of await reader.findStreamsWithEntry(id)) {
    const entry = await stream.find(id);
    const [note] = parseNotes(entry ? [entry] : []);
    if (entry?.kind === REMARK) return { stream, ids: [entry.id], description: `remark ${shortId(entry.id)}` };
    if (!note) continue;
    const ids = (await versionsToForget(stream, note.entry)).map((version) => version.id);
    const others = ids.length > 1 ? ` and ${ids.length - 1} other version${ids.length > 2 ? "s" : ""}` : "";
    const preview = JSON.stringify(shorten(firstLine(note.note), PREVIEW_TOKENS));
    return { stream, ids, description: `${note.entry.kind} ${shortId(note.entry.id)} (${preview})${others}` };
  }
  const ids = nearest(
    id,
    directory.projects.map((known) => known.id),
    3,
  );
  throw new InputError(`No note, thread or project has the id "${id}".`, {
    next: ids.length > 0 ? `The nearest projects are ${ids.join(", ")}.` : undefined,
  });
}

/** Erases a note, thread or project for good, if `confirm` agrees. Answers how many entries went. */
export async function forget(
  { journal, config }: BaseContext,
  id: string,
  confirm: (description: string) => Promise<boolean>,
): Promise<number | undefined> {
  if (!(await confirm((await journal.read((reader) => planErasure(reader, id))).description))) return undefined;
  const count = await journal.write(async (writer) => {
    // Looked up again: more may have been written while the question was open.
    const { stream, ids } = await planErasure(writer, id);
    await (await writer.edit(stream)).forget(ids);
    return ids.length;
  });
  // It may name the origin of a project that is gone.
  rmSync(cacheFolderIn(config.home), { recursive: true, force: true });
  await journal.scrub();
  return count;
}
