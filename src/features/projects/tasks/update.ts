import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../lib/errors.ts";
import type { Holder } from "../../../storage/state/claims.ts";
import { isNone } from "../../../tool/arguments.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import type { Address } from "../identity/locate.ts";
import { isLive, isOpenTask, type Note, type NoteBody, parseNotes, storedStatus, toState } from "../notes/notes.ts";
import { draftRevision } from "../notes/save.ts";
import { type Projects, type Reading, readUser, type Writing } from "../projects.ts";
import { findUserStreamWith, listUserStreams, USER_ID } from "../user.ts";
import { finishClosing } from "./closing.ts";
import { getPriority, readClosingWord } from "./fields.ts";
import { findTask, type Held, linkTasks, refuseCycle } from "./links.ts";
import { describeTasks, findLiveClosing, findTreeOf, readClaims, showQueueFields } from "./queue.ts";
import type { UpdatedTask } from "./results.ts";
import { showTaskLine } from "./show.ts";

const KEPT_COMMENTS = 20;

type TaskWriting = Reading & Pick<Writing, "writer">;

export interface TaskUpdate extends Address {
  id: string;
  status?: string | undefined;
  priority?: number | undefined;
  blocked_by?: string[] | undefined;
  comment?: string | undefined;
  release?: boolean | undefined;
  agent?: string | undefined;
}

/** Only closing belongs to a branch, since the work is on it. Every other change is for the whole queue. */
function changeStatus(task: Note, typed: string, tree: WorkingTree | undefined): Partial<NoteBody> {
  const status = storedStatus(readClosingWord(typed) ?? typed);
  if (isLive(toState(status))) return { status, branch: isOpenTask(task) ? task.branch : undefined };
  return status === task.status && tree?.holds(task) !== false ? {} : { status, branch: tree?.observe().branch };
}

async function listChanges(
  writing: TaskWriting,
  { stream, note }: Held,
  update: TaskUpdate,
): Promise<Partial<NoteBody>> {
  const { status, priority, blocked_by, comment, agent } = update;
  const changes = status ? changeStatus(note, status, findTreeOf(writing, stream)) : {};
  if (priority !== undefined && priority !== getPriority(note)) changes.priority = priority;
  if (blocked_by) changes.blockedBy = omitEmpty(await linkTasks(writing, stream, blocked_by));
  if (comment) {
    const added = { at: new Date().toISOString(), by: agent ?? writing.writer.caller.name, text: comment };
    changes.comments = [...(note.comments ?? []), added].slice(-KEPT_COMMENTS);
  }
  return changes;
}

/** A person may free what one of their own agents has left behind. One agent may not free another's. */
async function release(writing: TaskWriting, { stream, note }: Held, holder: Holder, agent?: string): Promise<boolean> {
  const claim = (await readClaims(writing, stream)).get(note.entry.key);
  if (!claim) return false;
  const isOwn = claim.account === holder.account || writing.writer.caller.isOwner;
  if (claim.holder !== holder.holder && (agent || !isOwn)) {
    throw new InputError(`That task is claimed by ${claim.name}. Nothing was changed.`, {
      next: "Only they can release it. It lapses when they have been silent for 30 minutes.",
    });
  }
  writing.writer.claims.release(claim);
  return true;
}

/** The write must have the store to itself: the task, and what it waits for, may be in any project under the hub. */
async function changeTask(writing: TaskWriting, update: TaskUpdate, holder: Holder): Promise<UpdatedTask> {
  const { stream, note: head } = await findTask(writing, update.id);
  const tree = findTreeOf(writing, stream);
  const isReopened = tree?.isAbandoned(head) === true;
  const [before = head] =
    tree && (isReopened || !update.status) ? (await tree.displacedBy(stream, head)).filter(isOpenTask) : [];
  const isReleased = update.release && (await release(writing, { stream, note: head }, holder, update.agent));
  const changes = await listChanges(writing, { stream, note: before }, update);
  const draft = { ...draftRevision(before, changes), key: head.entry.key };
  const isChanged = Object.entries(changes).some(
    ([name, value]) => !isDeepStrictEqual(value, before.entry.body?.[name]),
  );
  const [note = before] = isChanged ? parseNotes([await (await writing.writer.edit(stream)).append(draft)]) : [];
  // It stays closed on the branch that has closed it, and keeps the change if that branch is deleted.
  const closing =
    isChanged && tree && before !== head && !update.status && (await findLiveClosing(stream, tree, head, before));
  if (closing)
    await (await writing.writer.edit(stream)).append({ ...draftRevision(closing, changes), key: head.entry.key });
  if (isChanged && update.blocked_by) await refuseCycle(writing, { stream, note }, false);
  const isClosed = isChanged && "status" in changes && !isOpenTask(note);
  const { from: project_id = writing.project.id, ...line } = showTaskLine(writing, { stream, note });
  return {
    ...line,
    project_id,
    priority: getPriority(note),
    ...showQueueFields((await describeTasks(writing, stream, [note])).get(note)),
    released: isReleased || undefined,
    unchanged: (!isChanged && !isReleased) || undefined,
    freed: isClosed ? await finishClosing(writing, { stream, note }) : undefined,
  };
}

/** A task about the user shows in every project's context, so its id is understood in each. */
export async function updateTask(projects: Projects, update: TaskUpdate, holder: Holder): Promise<UpdatedTask> {
  const { journal } = projects;
  if (!(await journal.read((reader) => findUserStreamWith(reader, update.id))))
    return projects.revise(update, (writing) => changeTask(writing, update, holder), { locksStore: true });
  if (update.blocked_by?.some((id) => !isNone(id)))
    throw new InputError("A task about the user is in no queue, so it cannot wait for another. Nothing was changed.");
  const changed = await journal.write(
    async (writer) => changeTask({ ...(await readUser(writer)), writer }, update, holder),
    listUserStreams(journal.caller),
  );
  return { ...changed, project_id: USER_ID };
}
