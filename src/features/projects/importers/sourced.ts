import { existsSync } from "node:fs";
import { inBatches, type Origin, type Sized, type Tally } from "../../../lib/importing.ts";
import { type Draft, derivedId, type StoredEntry } from "../../../storage/log/entry.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import {
  isOpenTask,
  NOTE_TEXT_FIELDS,
  type Note,
  type NoteBody,
  type NoteKind,
  parseNotes,
  type Source,
  sourceKey,
  topicKey,
} from "../notes/notes.ts";
import { draftRevision } from "../notes/save.ts";
import type { Projects } from "../projects.ts";
import { inheritTaskFields, type TaskFields } from "../tasks/fields.ts";

/** A note that mirrors one item in another tool's files. */
export interface SourcedNote {
  sourceId: string;
  kind: NoteKind;
  at: string | undefined;
  body: Pick<NoteBody, "note" | "status" | "gist" | "successor">;
  /** Its text says as much, so these are no part of its digest. */
  task?: TaskFields;
}

export interface ImportJob {
  projects: Projects;
  /** Created if it is new. By default, the project of the working folder. */
  projectId: string | undefined;
  tally: Tally;
  masker: Masker;
}

const qualifySourceId = ({ sourceId, file }: SourcedNote & Origin): string => `${sourceId} ${file}`;

/** A record is known by its file's name, so that its folder can move. Another folder may use that name for another. */
function isNamesake({ file, body }: SourcedNote & Origin, last: Note | undefined): boolean {
  const earlier = last?.source?.file;
  return earlier !== undefined && earlier !== file && last?.gist !== body.gist && existsSync(earlier);
}

/** An item's next version, which keeps what the user has added to the current one. */
export function draftVersion(
  { kind, at, body, task }: Omit<SourcedNote, "sourceId">,
  source: Source,
  current?: Note,
): Draft {
  const { topic, pinned, files, keywords } = current ?? {};
  const key = topic ? topicKey(topic) : sourceKey(source.id);
  const ofTask = task && inheritTaskFields(task, current ? [current] : []);
  return { kind, at, key, body: { ...body, ...ofTask, topic, pinned, files, keywords, source } };
}

/** What the store holds of one item. */
interface Held {
  source: Source;
  /** As the last import wrote it. */
  imported?: Note | undefined;
  /** What has become of that since. */
  current?: Note | undefined;
  /** Its note has gone on under another name, and this one is free again. */
  isVacated?: boolean;
}

async function findHeld(
  stream: WritableStream,
  item: SourcedNote & Origin,
  known: Map<string, StoredEntry[]>,
): Promise<Held> {
  const listVersions = (id: string): Note[] => parseNotes(known.get(sourceKey(id)) ?? []);
  const isApart = listVersions(qualifySourceId(item))[0] || isNamesake(item, listVersions(item.sourceId)[0]);
  const id = isApart ? qualifySourceId(item) : item.sourceId;
  const source = { id, digest: derivedId(item.kind, item.at, item.body), file: item.body.gist && item.file };
  const versions = listVersions(id);
  const [last] = versions;
  if (!last) return { source };
  // A revision that was made here keeps the digest of the version that it revises.
  const other = versions.findIndex((version) => version.source?.digest !== last.source?.digest);
  const imported = versions.at(other < 0 ? -1 : other - 1);
  const isSettled =
    last.source?.digest === source.digest && (item.kind === "task" ? last.created : item.kind === "memo");
  const [current] = isSettled ? [last] : parseNotes(await stream.lineage([last.entry], "later"));
  const isVacated = current?.gist !== undefined && current.source !== undefined && current.source.id !== id;
  return isVacated ? { source, isVacated } : { source, imported, current };
}

/** Undefined while the source is as last imported, whatever has been done to its note since. */
function draftFor(item: SourcedNote, { source, imported, current, isVacated }: Held): Draft | undefined {
  const { kind, at, body, task } = item;
  if (imported?.source?.digest !== source.digest) {
    const isOverruled = imported && current && (current.note !== imported.note || current.status !== imported.status);
    // A release that reads the same text better is no reason to undo what the user has done with it.
    if (kind === "decision" && isOverruled && imported.note === body.note) return undefined;
    const draft = draftVersion(item, source, current);
    return { ...draft, key: current?.entry.key ?? (isVacated ? derivedId(draft.key, source.digest) : draft.key) };
  }
  if (current?.source?.missing) return { ...draftRevision(current, { source }), at };
  // An earlier release imported a task without its priority and its blockers.
  if (!task?.created || current?.entry.id !== imported?.entry.id || !current || current.created || !isOpenTask(current))
    return undefined;
  return { ...draftRevision(current, inheritTaskFields(task, [current])), at };
}

const isOutdated = ({ kind, at }: SourcedNote, { source, imported }: Held): boolean =>
  kind === "task" && at !== undefined && imported?.source?.digest !== source.digest && at < (imported?.entry.at ?? "");

/** Writes each item that is new or has changed since the last import. `findFormerSelf` knows which are renamed. */
export async function importSourced(
  items: AsyncIterable<SourcedNote & Origin & Sized> | Iterable<SourcedNote & Origin & Sized>,
  { projects, projectId, tally, masker }: ImportJob,
  findFormerSelf?: (item: SourcedNote & Origin) => Note | undefined,
): Promise<void> {
  for await (const batch of inBatches(items)) {
    const { written, outdated } = await projects.write(
      { project_id: projectId },
      async ({ stream, project }) => {
        tally.targets.add(project.id);
        const known = await stream.findBySecondaryKeys(
          batch.flatMap((item) => [item.sourceId, qualifySourceId(item)].map(sourceKey)),
        );
        const [drafts, outdated]: [Draft[], Origin[]] = [[], []];
        for (const read of batch) {
          const item = { ...read, body: await masker.fields(read.body, NOTE_TEXT_FIELDS) };
          const held = await findHeld(stream, item, known);
          const draft = draftFor(item, { ...held, current: held.imported ? held.current : findFormerSelf?.(item) });
          if (isOutdated(item, held)) outdated.push(item);
          else if (draft) drafts.push(draft);
        }
        return { written: (await stream.appendAll(drafts)).length, outdated };
      },
      true,
    );
    for (const item of outdated) tally.skip(item, "A later version of it has been imported.");
    tally.imported += written;
    tally.unchanged += batch.length - written - outdated.length;
  }
}
