import { rmSync } from "node:fs";
import { cacheFolderIn } from "../../config/config.ts";
import { openAnnex } from "../../features/projects/annexes.ts";
import { REMARK } from "../../features/projects/context/conversation.ts";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import type { Project } from "../../features/projects/identity/profile.ts";
import { versionsToForget } from "../../features/projects/notes/forget.ts";
import { parseNotes } from "../../features/projects/notes/notes.ts";
import type { Reading } from "../../features/projects/projects.ts";
import { endSharing, type ForgottenFiles, removeSharedFiles } from "../../features/projects/sharing/forget.ts";
import { dropCachedFiles } from "../../features/projects/sharing/read.ts";
import { forgetFiles } from "../../features/threads/chat/remembered-files.ts";
import { entriesToForget } from "../../features/threads/forget.ts";
import { findThread, loadThreads, openThread } from "../../features/threads/thread.ts";
import { InputError } from "../../lib/errors.ts";
import { nearest } from "../../lib/text/nearest.ts";
import { firstLine, shorten } from "../../lib/text/tokens.ts";
import { type StoredEntry, type StreamRef, shortId } from "../../storage/log/entry.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Reader, Writer } from "../../storage/log/transaction.ts";
import type { BaseContext } from "../context.ts";
import { conversationsFolderIn } from "../recall/conversation-state.ts";

const PREVIEW_TOKENS = 15;

interface Erasure {
  parts: { stream: StreamRef; ids: string[] }[];
  /** For the person who is asked to confirm it. */
  description: string;
  isProject?: boolean;
  /** Some of it may be in the working folder's shared files alone. */
  isShared?: boolean;
}

export interface Target {
  id: string;
  /** One turn of the thread that `id` names. */
  turn?: number | undefined;
}

const preview = (text: string): string => JSON.stringify(shorten(firstLine(text), PREVIEW_TOKENS));

async function planTurn(reader: Reader, id: string, turn: number): Promise<Erasure> {
  const thread = await openThread(reader, id.replace(/^thread:/, ""));
  const ids = (await entriesToForget(thread, turn)).map((entry) => entry.id);
  const [message] = await thread.messages([turn]);
  const description = `turn ${turn} of thread ${thread.id} (${preview(message?.content ?? "")})`;
  return { parts: [{ stream: thread.stream, ids }], description };
}

/** A project takes its conversations, its private memos and its index of commits along. */
async function planWhole(reader: Reader, whole: Stream, name: string): Promise<Erasure> {
  // A chat that was only started there is the user's own.
  const conversations = (await loadThreads(await reader.placedIn(whole.id, "thread"))).filter(
    ({ settings }) => settings.host,
  );
  const placed = [...conversations, ...(await reader.placedIn(whole.id, "project"))].map(({ stream }) => stream);
  const parts = await Promise.all(
    [whole, ...placed].map(async (stream) => ({ stream, ids: (await stream.contents()).map((entry) => entry.id) })),
  );
  const captured = conversations.length > 0 ? ", and the conversations that were captured there" : "";
  return {
    parts,
    isProject: whole.type === "project",
    description: `${whole.type} ${name} with all that is saved in it${captured}`,
  };
}

/** A note that was published has left its earlier versions in the annex that it came from. */
async function planVersions(reader: Reader, stream: Stream, entry: StoredEntry): Promise<Erasure["parts"]> {
  const ids = (await versionsToForget(stream, entry)).map(({ id }) => id);
  const annex = (await openAnnex(reader, stream.id, "memory"))?.stream;
  const earlier = await annex?.lineage(await annex.at(await annex.findPositions(ids)), "earlier");
  const left = parseNotes(earlier ?? []).map((version) => version.entry.id);
  return [{ stream, ids }, ...(annex && left.length > 0 ? [{ stream: annex, ids: left }] : [])];
}

/** `here` is the project of the working folder, whose notes may be in its files alone. */
async function planErasure(reader: Reader, { id, turn }: Target, here?: Project): Promise<Erasure> {
  if (turn !== undefined) return planTurn(reader, id, turn);
  const directory = await readDirectory(reader);
  const project = directory.findByName(id.replace(/^project:/, ""));
  const thread = await findThread(reader, id.replace(/^thread:/, ""));
  if (project && thread)
    throw new InputError(`Both a project and a thread have the id "${id}".`, {
      next: `Use project:${id} or thread:${id}.`,
    });
  const whole = thread?.stream ?? (project && (await reader.open(project.streamId)));
  if (whole) return planWhole(reader, whole, (thread ?? project)?.id ?? id);
  const own = here && (await reader.open(here.streamId));
  for (const stream of [...(await reader.findStreamsWithEntry(id)), ...(own ? [own] : [])]) {
    const entry = await stream.find(id);
    const [note] = parseNotes(entry ? [entry] : []);
    if (entry?.kind === REMARK)
      return { parts: [{ stream, ids: [entry.id] }], description: `remark ${shortId(entry.id)}` };
    if (!note) continue;
    const parts = await planVersions(reader, stream, note.entry);
    const count = parts.flatMap(({ ids }) => ids).length - 1;
    const others = count > 0 ? ` and ${count} other version${count > 1 ? "s" : ""}` : "";
    const description = `${note.entry.kind} ${shortId(note.entry.id)} (${preview(note.note)})${others}`;
    return { parts, description, isShared: stream.scope.overlay !== undefined };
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

export interface Forgotten {
  entries: number;
  files: ForgottenFiles;
  /** Too damaged to be changed, so they may still hold the text. */
  missedBackups: string[];
}

/** Erases a note, turn, thread or project for good, if `confirm` agrees. */
export async function forget(
  { journal, config, projects }: BaseContext,
  target: Target,
  confirm: (description: string) => Promise<boolean>,
): Promise<Forgotten | undefined> {
  const { repository } = await projects.inspect(undefined);
  const hasFiles = repository?.top !== undefined && projects.openSharedFolder(repository.top).exists;
  const planHere = ({ reader, project }: Reading): Promise<Erasure> => planErasure(reader, target, project);
  const { description, isProject, isShared } = await (hasFiles
    ? projects.read({}, planHere)
    : journal.read((reader) => planErasure(reader, target)));
  if (!(await confirm(description))) return undefined;

  const erase = async (writer: Writer, here?: Project) => {
    // Looked up again: more may have been written while the question was open.
    const { parts } = await planErasure(writer, target, here);
    const project = (await readDirectory(writer)).findByStream(parts[0]?.stream.id ?? "");
    for (const { stream, ids } of parts) await (await writer.edit(stream)).forget(ids);
    for (const { stream } of target.turn === undefined ? parts : [])
      if (stream.type === "thread") forgetFiles(writer, stream.id);
    if (project && isProject) await endSharing(writer, project);
    return { project, ids: parts.flatMap(({ ids }) => ids) };
  };
  const { project, ids } = await (isShared
    ? projects.revise({}, (writing) => erase(writing.writer, writing.project), { locksStore: true })
    : journal.write(erase));
  const files = project ? await removeSharedFiles(projects, project, ids) : { removed: [], left: [] };
  dropCachedFiles(cacheFolderIn(config.home));
  // These may name the origin and the files of a project that is gone.
  const leftovers = isProject ? [cacheFolderIn(config.home), conversationsFolderIn(config.home)] : [];
  for (const folder of leftovers) rmSync(folder, { recursive: true, force: true });
  await journal.scrub();
  return { entries: ids.length, files, missedBackups: await journal.updateBackups() };
}
