import * as z from "zod";
import { explain, InputError } from "../../../lib/errors.ts";
import { inBatches, type Origin, readRecords, type Skip } from "../../../lib/importing.ts";
import { readDate } from "../../../lib/written-dates.ts";
import { type Draft, derivedId } from "../../../storage/log/entry.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import { Name, readArguments } from "../../../tool/arguments.ts";
import { editAnnex } from "../annexes.ts";
import { normaliseCitation } from "../code/cited-files.ts";
import {
  NOTE_KINDS,
  NOTE_TEXT_FIELDS,
  parseNotes,
  RECEIPT,
  readTopic,
  sourceKey,
  textKey,
  topicKey,
} from "../notes/notes.ts";
import { draftNote, type NoteInput, saveNote } from "../notes/save.ts";
import { NoteArguments } from "../tools.ts";
import { editUserStream, USER_ID } from "../user.ts";
import type { ImportJob } from "./sourced.ts";

const NoteLine = NoteArguments.extend({ at: Name.optional(), blocked_by: z.unknown().optional() });

interface PlainNote extends Origin {
  input: NoteInput & { source: { id: string } };
}

/**
 * What this import has written so far, by text and by topic. A later line about the same must be applied again; or,
 * if a note saved by hand had replaced that line, that note.
 */
type Touched = Map<string, NoteInput | undefined>;

const listSubjects = ({ kind, note, topic }: NoteInput): string[] => [
  textKey(kind, note),
  ...(topic ? [topicKey(topic)] : []),
];

async function saveLines(
  stream: WritableStream,
  lines: PlainNote[],
  touched: Touched,
): Promise<{ imported: number; skips: Skip[] }> {
  const known = await stream.findBySecondaryKeys(
    lines.flatMap(({ input }) => [sourceKey(input.source.id), textKey(input.kind, input.note)]),
  );
  const topics = await stream.current(...lines.flatMap(({ input }) => (input.topic ? [topicKey(input.topic)] : [])));
  const taken = new Set([...known.keys(), ...topics.map(({ key }) => key)]);
  const byHand = new Map<string, NoteInput>();
  for (const { entry, ...body } of parseNotes(topics).filter(({ source }) => !source)) {
    const kind = NOTE_KINDS.find((known) => known === entry.kind);
    if (kind) byHand.set(entry.key, { ...body, kind });
  }
  const outcome: { imported: number; skips: Skip[] } = { imported: 0, skips: [] };
  const waiting: Draft[] = [];

  for (const { input, file, line } of lines) {
    const subjects = listSubjects(input);
    const isTouched = subjects.some((subject) => touched.has(subject));
    const isKnown = known.has(sourceKey(input.source.id));
    if (isKnown && !isTouched) continue;
    const displaced = subjects.map((subject) => touched.get(subject)).find(Boolean);
    if (isKnown && displaced) {
      await saveNote(stream, displaced);
      continue;
    }
    if (isTouched || input.replaces || subjects.some((subject) => taken.has(subject))) {
      await stream.appendAll(waiting.splice(0));
      try {
        if ((await saveNote(stream, input)).isDuplicate) {
          if (!isKnown) waiting.push({ kind: RECEIPT, body: { source: input.source } });
          continue;
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcome.skips.push({ file, line, cause: error.message });
        continue;
      }
    } else {
      // A note that retires nothing needs no look-ups, and most are such: they are written together.
      waiting.push(draftNote(input));
    }
    outcome.imported++;
    for (const subject of subjects) touched.set(subject, touched.get(subject) ?? byHand.get(subject));
  }
  await stream.appendAll(waiting);
  return outcome;
}

/** Saves each line as `append_project_note` would, once: a line is known by its content and how often it has come up. */
export async function importPlainNotes(file: string, { projects, projectId, tally, masker }: ImportJob): Promise<void> {
  const repeats = new Map<string, number>();
  const read = async (record: Record<string, unknown>) => {
    const {
      project_id,
      path,
      files,
      everywhere,
      private: isPrivate,
      at: written,
      blocked_by,
      ...note
    } = await masker.fields(readArguments(NoteLine, record), NOTE_TEXT_FIELDS);
    const at = written && readDate(written);
    if (written && !at) throw new InputError(`at is not a date that can be read one way only: ${written}.`);
    const named = projectId ? { project_id: projectId } : { project_id, path };
    const address = everywhere ? undefined : { ...named, ...(isPrivate && { isPrivate }) };
    const content = derivedId(note.kind, note.note, note.status, note.topic, note.replaces, note.pinned, files, at);
    const repeat = `${JSON.stringify(address)}${content}`;
    repeats.set(repeat, (repeats.get(repeat) ?? 0) + 1);
    const source = { id: `note:${content}:${repeats.get(repeat)}` };
    return {
      address,
      namesBlockers: [blocked_by ?? []].flat().length > 0,
      input: {
        ...note,
        topic: readTopic(note.topic),
        at,
        source,
        files: files?.map((cited) => normaliseCitation(cited, undefined)),
      },
    };
  };

  const touched = new Map<string, Touched>();
  for await (const batch of inBatches(readRecords(file, tally, read))) {
    const byAddress = new Map<string, typeof batch>();
    for (const line of batch) {
      // A task has no id until it is imported, so a file cannot name its own.
      if (line.namesBlockers)
        tally.warn(`${file}, line ${line.line}: blocked_by is not imported. Set it with update_task.`);
      const key = JSON.stringify(line.address ?? USER_ID);
      byAddress.get(key)?.push(line) ?? byAddress.set(key, [line]);
    }
    for (const lines of byAddress.values()) {
      const save = (stream: WritableStream, target: string): ReturnType<typeof saveLines> => {
        tally.targets.add(target);
        const subjects = touched.get(stream.id) ?? new Map();
        touched.set(stream.id, subjects);
        return saveLines(stream, lines, subjects);
      };
      const address = lines[0]?.address;
      const writing = address
        ? projects.write(
            address,
            async ({ writer, stream, project }) =>
              save(address.isPrivate ? await editAnnex(writer, stream.id, "memory") : stream, project.id),
            true,
          )
        : projects.journal.write(async (writer) => save(await editUserStream(writer), USER_ID));
      const { imported, skips } = await writing.catch((error: unknown) => {
        // Other lines may name a project that exists.
        if (!(error instanceof InputError)) throw error;
        return { imported: 0, skips: lines.map(({ line }) => ({ file, line, cause: explain(error) })) };
      });
      for (const skip of skips) tally.skip(skip, skip.cause);
      tally.imported += imported;
      tally.unchanged += lines.length - imported - skips.length;
    }
  }
}
