import * as z from "zod";
import { InputError } from "../../lib/errors.ts";
import { inBatches, readRecords, type Tally } from "../../lib/importing.ts";
import { STREAM_TYPES, type StreamRef } from "../../storage/log/entry.ts";
import { EntrySchema, Id } from "../../storage/log/entry-schema.ts";
import type { Journal } from "../../storage/log/journal.ts";

const ARCHIVE_VERSION = 2;
const PRIVATE_VERSION = 2;

/** The first line of an exported stream. Each line after it is an entry. */
const Header = z.object({ throughline: z.int(), stream: Id, type: z.enum(STREAM_TYPES), entries: z.int() });

/** Only a private stream needs format 2: a release that knows nothing of privacy must refuse it. */
export function createHeader({ id, type }: StreamRef, entries: number, isPrivate: boolean): z.infer<typeof Header> {
  return { throughline: isPrivate ? PRIVATE_VERSION : 1, stream: id, type, entries };
}

export function readHeader(file: string, record: Record<string, unknown>): z.infer<typeof Header> {
  if (Number(record.throughline) > ARCHIVE_VERSION) {
    throw new InputError(
      `${file} has export format ${record.throughline}, from a newer release. Nothing in it was imported.`,
      {
        next: "Upgrade throughline-mcp.",
      },
    );
  }
  const header = Header.safeParse(record).data;
  if (!header) throw new InputError(`The first line of ${file} is not the header of a Throughline export.`);
  return header;
}

/** Merges an exported stream into the store. */
export async function importArchive(file: string, journal: Journal, tally: Tally): Promise<void> {
  const skippedBefore = tally.skipped;
  const records = readRecords(file, tally, (record) => ({ record }));
  const first = await records.next();
  const header = readHeader(file, first.value?.record ?? {});
  let last = { file, line: 1 };
  let count = 0;
  for await (const batch of inBatches(records)) {
    const entries = batch.flatMap(({ record, line }) => {
      last = { file, line };
      const { data, error } = EntrySchema.safeParse(record);
      if (error) tally.skip(last, `It is not a journal entry: ${error.issues[0]?.path.join(".")} is missing or wrong.`);
      if (!data || !journal.isDamaged(data)) return data ?? [];
      tally.skip(last, `Its body is not that of a ${data.kind}.`);
      return [];
    });
    const merged = await journal.write(async (writer) => {
      const isNew = !(await writer.open(header.stream));
      const stream = await writer.edit({ id: header.stream, type: header.type });
      const added = await stream.merge(entries);
      if (isNew && header.throughline === PRIVATE_VERSION) await stream.keepPrivate();
      return added;
    });
    tally.imported += merged.length;
    tally.unchanged += entries.length - merged.length;
    count += entries.length;
  }
  const missing = header.entries - count - (tally.skipped - skippedBefore);
  if (missing > 0) tally.skip(last, `The file is cut short: ${missing} of its ${header.entries} entries are missing.`);
}
