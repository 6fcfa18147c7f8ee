import * as z from "zod";
import type { Book } from "../folder/book.ts";
import { Id } from "../folder/formats.ts";

const FOLDER = "history/exports";

/** Follows the author's name on the tracked changes that an export writes. They are the book's own text. */
export const OWN_CHANGES = " (Throughline)";
/** The custom property by which a DOCX says which export it is. */
export const EXPORT_PROPERTY = "ThroughlineExport";

/** The paragraph style of a DOCX's title page and its front and back matter, which are no chapters. */
export const MATTER_STYLE = "Book Matter";

/** What went out. It is the base for tracked changes, and for merging the file when it comes back. */
const ExportRecord = z.object({
  id: Id,
  at: z.string(),
  format: z.string(),
  /** Its quotation marks were set for print. */
  typeset: z.boolean().optional(),
  /** The text of each page of its front and back matter. */
  matter: z.array(z.string()).optional(),
  chapters: z.array(z.object({ id: Id, version: Id, title: z.string(), heading: z.string() })),
  /** For each copy that has come back, the versions of the chapters that it had changed, by their ids. */
  returns: z.array(z.record(Id, Id)).optional(),
});
export type ExportRecord = z.infer<typeof ExportRecord>;

export const saveExport = ({ folder }: Book, record: ExportRecord): void =>
  folder.writeJson(`${FOLDER}/${record.id}.json`, record);

export const findExport = ({ folder }: Book, id: string): ExportRecord | undefined =>
  Id.safeParse(id).success ? folder.readJson(`${FOLDER}/${id}.json`, ExportRecord) : undefined;

/** The latest first. */
export function listExports(book: Book): ExportRecord[] {
  const records = book.folder.list(FOLDER).flatMap((name) => findExport(book, name.replace(/\.json$/, "")) ?? []);
  return records.sort((a, b) => b.at.localeCompare(a.at));
}
