import { importBeads, isBeadsMemory } from "./beads.ts";
import { importPlainNotes } from "./plain-notes.ts";
import { importServerMemory } from "./server-memory.ts";
import type { ImportJob } from "./sourced.ts";

export { isBeadsWorkingFile } from "./discover.ts";
export { findMemoryHost, isInstructionFile } from "./instructions/files.ts";
export { importHostMemory, importInstructions } from "./instructions/import.ts";
export { importDecisionRecords } from "./records/import.ts";
export { RECORD_EXTENSION } from "./records/names.ts";
export type { ImportJob };

export interface LineFormat {
  /** Tells the format by one of its records, whose field names are given in lower case. */
  recognises(fields: ReadonlyMap<string, unknown>): boolean;
  /** Its lines can say which projects they belong to. */
  namesProjects?: boolean;
  /** Refuses a file that cannot be imported at all. */
  check?(file: string, firstRecord: Record<string, unknown>): void;
  run(file: string, job: ImportJob): Promise<void>;
}

export const projectLineFormats: LineFormat[] = [
  { recognises: (fields) => fields.has("note") && fields.has("kind"), namesProjects: true, run: importPlainNotes },
  { recognises: (fields) => /^(?:entity|relation)$/i.test(String(fields.get("type"))), run: importServerMemory },
  {
    recognises: (fields) =>
      fields.has("id") && fields.has("title") && ["status", "issue_type", "priority"].some((name) => fields.has(name)),
    run: importBeads,
  },
  { recognises: (fields) => isBeadsMemory(fields.get("_type")), run: importBeads },
];
