import { listPage, packPage, parseOffset, textPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { byClock, compareText, type StoredEntry, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader, StreamPartitions } from "../../../storage/log/transaction.ts";
import type { SortedEntry } from "../../../storage/projections/latest.ts";
import { annexStreamId, openAnnex } from "../annexes.ts";
import { countEntries } from "../context/candidates.ts";
import { readDirectory } from "../identity/directory.ts";
import type { Project } from "../identity/profile.ts";
import { openProject, type Reading, recentProjects } from "../projects.ts";
import type { ListedProject, NotePage, ProjectPage, ShownNote } from "../results.ts";
import { describeTasks, showQueueFields } from "../tasks/queue.ts";
import { listUserStreams, userProject } from "../user.ts";
import { type ListedNote, latestFirst, listDisplaced } from "./displaced.ts";
import {
  isLabel,
  isLive,
  labelKey,
  type Note,
  type NoteKind,
  type NotePartition,
  openTaskPartitions,
  parseNotes,
  SUMMARY,
  SUMMARY_KEY,
  selectNotePartitions,
  sourceKey,
  successorKey,
  topicKey,
  toState,
} from "./notes.ts";
import { showComments, showNote, truncatableNote, withFilesWithin } from "./show.ts";

const MAX_LISTED_NOTE_TOKENS = 1000;
const MIN_NOTE_TOKENS = 16;
const PROJECT_PAGE_TOKENS = 4000;

export interface Paging {
  cursor?: string | undefined;
  maxTokens: number;
}

export async function listProjects(reader: Reader, cursor: string | undefined): Promise<ProjectPage> {
  const directory = await readDirectory(reader);
  const rows = (await recentProjects(reader)).map(
    ({ project, stream, partitions }): ListedProject => ({
      project_id: project.id,
      title: project.title ?? project.id,
      hub: directory.listHubs(project)[0]?.id ?? null,
      openTasks: countEntries(openTaskPartitions(partitions)),
      updatedAt: stream.updatedAt,
    }),
  );
  return listPage(rows, { cursor, maxTokens: PROJECT_PAGE_TOKENS }, (projects): ProjectPage => ({ projects }));
}

/** Current notes, latest first: the open and blocked ones, unless `status` asks for others. */
export async function listNotes(
  reading: Reading,
  filter: { kind?: NoteKind | undefined; status?: string | undefined },
  paging: Paging,
): Promise<NotePage> {
  const { reader, project, findTree } = reading;
  const { cursor, maxTokens } = paging;
  const { kind, status } = filter;
  if (cursor && !/^\d{4}-\S{39}$/.test(cursor)) {
    throw new InputError("That cursor is not from this list.", { next: "Pass the last page's next_cursor, or none." });
  }
  const isAll = foldName(status ?? "") === "all";
  const isWanted = (partition: NotePartition): boolean =>
    (!kind || partition.kind === kind) &&
    (isAll || (status ? partition.state === toState(status) : isLive(partition.state)));
  const secondaryKey = status && !isAll && isLabel(status) ? labelKey(status) : undefined;
  const page = { limit: Math.ceil(maxTokens / MIN_NOTE_TOKENS), before: cursor, secondaryKey };
  const listLatest = async (part: StreamPartitions | undefined, holds = isWanted): Promise<SortedEntry[]> =>
    (await part?.stream.latest(selectNotePartitions(part.partitions, holds), page)) ?? [];
  const own = await openProject(reader, project);
  const tree = findTree?.(project);
  const inConflict = await listLatest(own, (partition) => partition.isConflict && isWanted(partition));
  const conflictIds = new Set(inConflict.map(({ id }) => id));
  const toListed = (entries: SortedEntry[], isPrivate?: true): ListedNote[] =>
    entries.flatMap((entry) =>
      parseNotes([entry]).map((note) => ({
        note,
        sortKey: entry.sortKey,
        fields: { private: isPrivate, conflict: conflictIds.has(entry.id) || undefined },
      })),
    );
  const hasStatus = (note: Note): boolean =>
    !status ||
    isAll ||
    foldName(note.status ?? "open") === foldName(status) ||
    toState(note.status) === foldName(status);
  const displaced = own && tree ? await listDisplaced(own, tree, { limit: page.limit, before: cursor }) : [];
  const annex = await openAnnex(reader, project.streamId, "memory");
  const listed = [
    ...displaced.filter(({ note }) => (!kind || note.entry.kind === kind) && hasStatus(note)),
    ...toListed(await listLatest(own)),
    ...toListed(await listLatest(annex), true),
  ].sort(latestFirst);
  const pick = (isPrivate: true | undefined): Note[] =>
    listed.flatMap(({ note, fields }) => (fields.private === isPrivate ? note : []));
  const queued = new Map([
    ...(await describeTasks(reading, own?.stream, pick(undefined))),
    ...(await describeTasks(reading, annex?.stream, pick(true))),
  ]);
  const items = listed.map(({ note, fields }) =>
    truncatableNote(note, {
      keywords: note.keywords,
      ...fields,
      ...showQueueFields(queued.get(note)),
      ...tree?.checkNote(note),
    }),
  );
  return packPage(items, { maxTokens, maxTextTokens: MAX_LISTED_NOTE_TOKENS }, (fitting): NotePage => {
    // Notes that share a place stay on one page, since a cursor cannot stand between them.
    const whole = listed.findIndex(({ sortKey }) => sortKey === listed[fitting.length]?.sortKey);
    const notes = whole > 0 ? fitting.slice(0, whole) : fitting;
    const next_cursor = notes.length < listed.length ? listed[notes.length - 1]?.sortKey : undefined;
    return { project_id: project.id, notes, next_cursor };
  });
}

/** A note of this project, its hubs or its children, by id or topic, or the summary by that word. */
async function findNote(
  { reader, directory, project }: Reading,
  name: string,
): Promise<{ stream: Stream; note: Note; owner: Project; from: string | undefined }> {
  const family = directory.listFamily(project);
  const streams = [
    ...family.map((member) => ({ member, id: member.streamId })),
    ...family.map((member) => ({ member, id: annexStreamId(member.streamId, "memory") })),
    ...listUserStreams(reader.caller).map((id) => ({ member: userProject(reader.caller), id })),
  ];
  for (const { member, id } of streams) {
    const stream = await reader.open(id);
    const entry = await stream?.find(name);
    const key = foldName(name) === SUMMARY ? [SUMMARY_KEY] : [];
    const [note] = parseNotes(entry ? [entry] : ((await stream?.current(topicKey(name), ...key)) ?? []));
    if (stream && note) return { stream, note, owner: member, from: member === project ? undefined : member.id };
  }
  throw new InputError(`${project.id} has no note "${name}".`, {
    next: "Pass the project_id that came with the id, or find the note with search_memory.",
  });
}

async function showVersions(stream: Stream, notes: Note[], from: string | undefined): Promise<Partial<ShownNote>[]> {
  const successors = await stream.successors(notes.map(({ entry }) => entry));
  return notes.map(({ entry, successor }): Partial<ShownNote> => {
    const id =
      successors.get(entry.id) ?? (successor && notes.find(({ source }) => source?.id === successor)?.entry.id);
    return { from, private: stream.visibility === "private" || undefined, replaced_by: id ? shortId(id) : undefined };
  });
}

/** One note whole, in pages. */
export async function readNote(reading: Reading, id: string, { cursor, maxTokens }: Paging): Promise<NotePage> {
  const { stream, note, from, owner } = await findNote(reading, id);
  const [fields] = await showVersions(stream, [note], from);
  const queued = await describeTasks(reading, stream, fields?.replaced_by ? [] : [note]);
  const ofTask = {
    ...showQueueFields(queued.get(note)),
    comments: cursor ? undefined : showComments(note, maxTokens / 3),
  };
  const shown = withFilesWithin(
    { ...showNote(note), keywords: note.keywords, ...fields, ...ofTask, ...reading.findTree?.(owner)?.checkNote(note) },
    maxTokens / 2,
  );
  return textPage(
    note.note,
    cursor,
    maxTokens,
    (text, next_cursor): NotePage => ({
      project_id: reading.project.id,
      notes: [cursor ? { ...shown, note: text, files: undefined, files_omitted: undefined } : { ...shown, note: text }],
      next_cursor,
    }),
  );
}

/** Every version before and after a note, and the imported records that it supersedes or is superseded by. */
async function collectVersions(stream: Stream, start: StoredEntry): Promise<Note[]> {
  const chain = new Map<string, StoredEntry>();
  for (let step = [start]; step.length > 0; ) {
    const versions = await stream.lineage(await stream.lineage(step, "later"), "earlier");
    for (const entry of versions) chain.set(entry.id, entry);
    const links = parseNotes(versions).flatMap(({ source, successor }) => [
      ...(source ? [successorKey(source.id)] : []),
      ...(successor ? [sourceKey(successor)] : []),
    ]);
    step = [...(await stream.findBySecondaryKeys(links)).values()].flat().filter(({ id }) => !chain.has(id));
  }
  const isLinked = parseNotes([...chain.values()]).some(({ successor }) => successor);
  // Imported records are written in file order, so only their dates say which came first.
  return parseNotes([...chain.values()].sort((a, b) => (isLinked && compareText(b.at, a.at)) || byClock(b, a)));
}

/** A note's chain of versions, latest first. */
export async function listHistory(reading: Reading, name: string, { cursor, maxTokens }: Paging): Promise<NotePage> {
  const { stream, note, from } = await findNote(reading, name);
  const chain = await collectVersions(stream, note.entry);
  const fields = await showVersions(stream, chain, from);
  const start = parseOffset(cursor);
  const items = chain.map((version, index) => truncatableNote(version, fields[index])).slice(start);
  return packPage(items, { maxTokens, maxTextTokens: MAX_LISTED_NOTE_TOKENS }, (notes): NotePage => {
    const omitted = items.length - notes.length;
    return {
      project_id: reading.project.id,
      notes,
      omitted: omitted || undefined,
      next_cursor: omitted > 0 ? String(start + notes.length) : undefined,
    };
  });
}
