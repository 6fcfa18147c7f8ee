import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Origin } from "../../../../lib/importing.ts";
import { isInside } from "../../../../lib/paths.ts";
import type { Stream } from "../../../../storage/log/stream.ts";
import { listCurrent } from "../../notes/current.ts";
import { isLive, type Note, toState } from "../../notes/notes.ts";
import { draftRevision } from "../../notes/save.ts";
import type { ImportJob, SourcedNote } from "../sourced.ts";
import { readNumber, toStem } from "./names.ts";

/** A number may be used again for another matter, so a renamed record must also have kept this share of its words. */
const MIN_SHARED_WORDS = 0.5;

type Found = SourcedNote & Origin;

const getFile = ({ source }: Note): string => source?.file ?? "";
const withoutNumber = (gist = ""): string => gist.replace(/^\D{0,20}\d+\W*/, "");

function measureOverlap(a: string, b: string): number {
  const [first, second] = [new Set(a.toLowerCase().match(/\p{L}+/gu)), new Set(b.toLowerCase().match(/\p{L}+/gu))];
  return [...first].filter((word) => second.has(word)).length / Math.max(first.size, second.size, 1);
}

function isRenamed(note: Note, { file, body }: Found): boolean {
  if (note.note === body.note || withoutNumber(note.gist) === withoutNumber(body.gist)) return true;
  const [before, now] = [basename(getFile(note)), basename(file)];
  const isSameName =
    toStem(before) === toStem(now) || (readNumber(now) !== undefined && readNumber(now) === readNumber(before));
  return isSameName && measureOverlap(note.note, body.note) >= MIN_SHARED_WORDS;
}

/** The records that an earlier import found in a folder, and whose files are no longer there. */
export class AbsentRecords {
  readonly #notes: Set<Note>;
  readonly #renamed = new Map<string, Note>();

  constructor(notes: Note[]) {
    this.#notes = new Set(notes);
  }

  static async find(stream: Stream, folder: string, found: Found[]): Promise<AbsentRecords> {
    const ids = new Set(found.map(({ sourceId }) => sourceId));
    const records = (await listCurrent(stream, ({ kind }) => kind === "decision")).filter(
      ({ source }) => source?.id.startsWith("adr:") && source.file,
    );
    // The folder may have been somewhere else when they were imported.
    const formerFolders = new Set(
      records.filter(({ source }) => ids.has(source?.id ?? "")).map((note) => dirname(getFile(note))),
    );
    const isOfFolder = (file: string): boolean => isInside(folder, file) || formerFolders.has(dirname(file));
    const isFound = ({ source }: Note): boolean => ids.has(source?.id ?? "");
    return new AbsentRecords(
      records.filter((note) => !isFound(note) && isOfFolder(getFile(note)) && !existsSync(getFile(note))),
    );
  }

  readonly findFormerSelf = (record: Found): Note | undefined => {
    const note = this.#renamed.get(record.sourceId) ?? [...this.#notes].find((absent) => isRenamed(absent, record));
    if (note && this.#notes.delete(note)) this.#renamed.set(record.sourceId, note);
    return note;
  };

  /** Deleting a file is no decision, so the rest stay current, marked for a person to look at. */
  async markMissing({ projects, projectId, tally }: ImportJob): Promise<void> {
    const missing = [...this.#notes].filter(({ status }) => isLive(toState(status)));
    const unmarked = missing.filter(({ source }) => !source?.missing);
    if (unmarked.length > 0) {
      await projects.write({ project_id: projectId }, async ({ stream }) => {
        const replaced = await stream.successors(unmarked.map(({ entry }) => entry));
        const drafts = unmarked.flatMap((note) =>
          note.source && !replaced.has(note.entry.id)
            ? { ...draftRevision(note, { source: { ...note.source, missing: true } }), at: note.entry.at }
            : [],
        );
        await stream.appendAll(drafts);
      });
    }
    for (const note of missing)
      tally.warn(
        `${getFile(note)} is missing. Its decision stays current, and is marked stale. Keep or drop it with throughline review.`,
      );
  }
}
