import { statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { InputError } from "../../../../lib/errors.ts";
import { readText } from "../../../../lib/files.ts";
import { MAX_TEXT_BYTES } from "../../../../tool/limits.ts";
import { type ImportJob, importSourced } from "../sourced.ts";
import { AbsentRecords } from "./absent.ts";
import { isTemplate, readNumber, toStem } from "./names.ts";
import { type DecisionRecord, readDecisionRecord } from "./record.ts";

interface RecordFile extends DecisionRecord {
  file: string;
  name: string;
  sourceId: string;
}

async function readRecordFile(file: string, name: string, { masker }: ImportJob): Promise<DecisionRecord> {
  if (isTemplate(name)) throw new InputError("It is a template, not a decision record.");
  // Masked whole, since a gist may begin inside private text, or end inside a credential.
  return readDecisionRecord(await masker.text(readText(file, MAX_TEXT_BYTES)), name);
}

async function readRecordFiles(folder: string, files: string[], job: ImportJob): Promise<RecordFile[]> {
  const records = new Map<string, RecordFile>();
  for (const file of files) {
    const name = basename(file).normalize("NFC").toLowerCase();
    const record = await readRecordFile(file, name, job).catch((error: unknown) =>
      job.tally.skipIfBad({ file, line: 1 }, error),
    );
    job.tally.advance(statSync(file).size);
    const path = relative(folder, file).replaceAll("\\", "/").toLowerCase();
    const sourceId = [name, path, file].map((id) => `adr:${id}`).find((id) => !records.has(id)) ?? file;
    for (const doubt of record?.doubts ?? []) job.tally.warn(`${file}: ${doubt}.`);
    if (record) records.set(sourceId, { ...record, file, name, sourceId });
  }
  return [...records.values()];
}

/** Each folder has its own numbers, so a reference leaves its folder only if nothing there fits. */
function findReferenced(records: RecordFile[], from: RecordFile, references: string[]): RecordFile | undefined {
  for (const reference of references) {
    const called = records.filter(
      (other) => other !== from && (toStem(other.name) === reference || readNumber(other.name) === reference),
    );
    const found = called.find(({ file }) => dirname(file) === dirname(from.file)) ?? (called.length === 1 && called[0]);
    if (found) return found;
  }
  return undefined;
}

/** Imports the decision records among some files. With `isWhole` they are all that the folder holds. */
export async function importDecisionRecords(
  folder: string,
  files: string[],
  job: ImportJob,
  isWhole = true,
): Promise<void> {
  const records = await readRecordFiles(folder, files, job);
  if (records.length === 0) return;
  const claimants = new Map(
    records.flatMap((record) => record.supersedes.map((named) => [findReferenced(records, record, named), record])),
  );
  const notes = records.map((record) => {
    const { file, sourceId, text, gist, at, label } = record;
    // People often mark only the new record. One that says how it stands itself is taken at its word.
    const claimant = label ? undefined : claimants.get(record);
    const successor = findReferenced(records, record, record.supersededBy) ?? claimant;
    const status = record.isHistory || claimant ? "dropped" : label;
    const body = { note: text, gist, status, successor: successor?.sourceId };
    return { sourceId, kind: "decision" as const, at, body, file, line: 1, chars: text.length };
  });
  const absent = await job.projects.write(
    { project_id: job.projectId },
    ({ stream }) => AbsentRecords.find(stream, folder, notes),
    true,
  );
  await importSourced(notes, job, absent.findFormerSelf);
  if (isWhole) await absent.markMissing(job);
}
