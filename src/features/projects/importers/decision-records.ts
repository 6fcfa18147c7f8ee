import { statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { InputError } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { MAX_TEXT_BYTES } from "../../../tool/limits.ts";
import { type DecisionRecord, readDecisionRecord } from "./decision-record.ts";
import { type ImportJob, importSourced } from "./sourced.ts";

interface RecordFile extends DecisionRecord {
  file: string;
  name: string;
  sourceId: string;
}

async function readRecordFile(file: string, name: string, { masker }: ImportJob): Promise<DecisionRecord> {
  if (/^(?:(?:adr|0+|x+|n+)[-_])*template\./.test(name))
    throw new InputError("It is a template, not a decision record.");
  // Masked whole, since a gist may begin inside private text, or end inside a credential.
  return readDecisionRecord(await masker.text(readText(file, MAX_TEXT_BYTES)), name);
}

/** Imports the decision records among some Markdown files. A record is known by its file's name. */
export async function importDecisionRecords(folder: string, files: string[], job: ImportJob): Promise<void> {
  const records: RecordFile[] = [];
  for (const file of files) {
    const name = basename(file).normalize("NFC").toLowerCase();
    const record = await readRecordFile(file, name, job).catch((error: unknown) =>
      job.tally.skipIfBad({ file, line: 1 }, error),
    );
    job.tally.advance(statSync(file).size);
    const isTaken = records.some((other) => other.name === name);
    const sourceId = `adr:${isTaken ? relative(folder, file).replaceAll("\\", "/").toLowerCase() : name}`;
    if (record?.unreadDate) {
      job.tally.warn(
        `${file}: the date "${record.unreadDate}" cannot be read one way only, so today's is used. Write it as YYYY-MM-DD.`,
      );
    }
    if (record) records.push({ ...record, file, name, sourceId });
  }

  /** Each folder has its own numbers, so a reference leaves its folder only if nothing there fits. */
  const findReferenced = (from: RecordFile, reference: string | undefined): RecordFile | undefined => {
    if (reference === undefined) return undefined;
    const called = records.filter(
      (other) =>
        other !== from && (other.name === reference || other.name.match(/^(?:adr[-_ ]?)?0*(\d+)/)?.[1] === reference),
    );
    return (
      called.find(({ file }) => dirname(file) === dirname(from.file)) ?? (called.length === 1 ? called[0] : undefined)
    );
  };
  const claimants = new Map(
    records.flatMap((record) => record.supersedes.map((reference) => [findReferenced(record, reference), record])),
  );
  const notes = records.map((record) => {
    const { file, sourceId, text, gist, at, label } = record;
    // People often mark only the new record. One that says how it stands itself is taken at its word.
    const claimant = label ? undefined : claimants.get(record);
    const successor = findReferenced(record, record.supersededBy) ?? claimant;
    const status = record.isHistory || claimant ? "dropped" : label;
    const body = { note: text, gist, status, successor: successor?.sourceId };
    return { sourceId, kind: "decision" as const, at, body, file, line: 1, chars: text.length };
  });
  await importSourced(notes, job);
}
