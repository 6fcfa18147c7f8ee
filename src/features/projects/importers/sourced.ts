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

/** Undefined while the source is as last imported, whatever has been done to its note since. */
async function draftFor(
  stream: WritableStream,
  item: SourcedNote & Origin,
  known: Map<string, StoredEntry[]>,
): Promise<Draft | undefined> {
  const { kind, at, body } = item;
  const findLatest = (id: string): Note | undefined => parseNotes(known.get(sourceKey(id)) ?? [])[0];
  const isApart = findLatest(qualifySourceId(item)) || isNamesake(item, findLatest(item.sourceId));
  const sourceId = isApart ? qualifySourceId(item) : item.sourceId;
  const source = { id: sourceId, digest: derivedId(kind, at, body), file: body.gist && item.file };
  const last = findLatest(sourceId);
  const isUnchanged = last?.source?.digest === source.digest;
  // An earlier release imported a task without its priority and its blockers.
  if (isUnchanged && (!item.task?.created || last?.created)) return undefined;
  const [current] = last ? parseNotes(await stream.lineage([last.entry], "later")) : [];
  if (!isUnchanged) return draftVersion(item, source, current);
  if (!current || current.entry.id !== last?.entry.id || !isOpenTask(current)) return undefined;
  return { ...draftRevision(current, inheritTaskFields(item.task ?? {}, [current])), at };
}

/** Writes each item that is new or has changed since the last import. */
export async function importSourced(
  items: AsyncIterable<SourcedNote & Origin & Sized> | Iterable<SourcedNote & Origin & Sized>,
  { projects, projectId, tally, masker }: ImportJob,
): Promise<void> {
  const firstSeen = new Map<string, number>();
  for await (const batch of inBatches(items)) {
    const fresh = batch.filter((item) => {
      const line = firstSeen.get(item.sourceId);
      if (line === undefined) firstSeen.set(item.sourceId, item.line);
      else tally.skip(item, `It repeats the item on line ${line}.`);
      return line === undefined;
    });
    const written = await projects.write(
      { project_id: projectId },
      async ({ stream, project }) => {
        tally.targets.add(project.id);
        const known = await stream.findBySecondaryKeys(
          fresh.flatMap((item) => [item.sourceId, qualifySourceId(item)].map(sourceKey)),
        );
        const drafts: Draft[] = [];
        for (const item of fresh) {
          const draft = await draftFor(
            stream,
            { ...item, body: await masker.fields(item.body, NOTE_TEXT_FIELDS) },
            known,
          );
          if (draft) drafts.push(draft);
        }
        return (await stream.appendAll(drafts)).length;
      },
      true,
    );
    tally.imported += written;
    tally.unchanged += fresh.length - written;
  }
}
