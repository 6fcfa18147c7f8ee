import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import * as z from "zod";
import { parseOffset, slicePage } from "../../context/pages.ts";
import { differences } from "../../features/books/chapters/differences.ts";
import { replaceParagraph } from "../../features/books/chapters/editing.ts";
import { listLengths } from "../../features/books/chapters/progress.ts";
import { readProof } from "../../features/books/chapters/proof.ts";
import { chooseVersions } from "../../features/books/chapters/reading.ts";
import { listChangesSince } from "../../features/books/chapters/since-snapshot.ts";
import { parseLanguageTag } from "../../features/books/export/edition.ts";
import { listExports } from "../../features/books/export/records.ts";
import { WORK_FOLDER } from "../../features/books/folder/commit.ts";
import { Id } from "../../features/books/folder/formats.ts";
import { approveChapter } from "../../features/books/pipeline/approval.ts";
import type { ImportedBook } from "../../features/books/results/library.ts";
import { keepPassage, listKept } from "../../features/books/revision/kept.ts";
import { listSnapshots } from "../../features/books/revision/snapshots.ts";
import { importManuscriptTool } from "../../features/books/tools/library.ts";
import { inBook, ofChapter } from "../../features/books/tools/shared.ts";
import { InputError } from "../../lib/errors.ts";
import { lineAt } from "../../lib/text/quotation.ts";
import { refuseReadOnly } from "../../storage/log/caller.ts";
import { Cursor, Name, Verbatim } from "../../tool/arguments.ts";
import { callTool } from "../chain.ts";
import type { Context } from "../context.ts";
import { defineOperation } from "./operation.ts";

const CHANGED_CHAPTERS = 15;
export const RETURNED_FORMATS = [".docx", ".odt", ".rtf", ".epub", ".md", ".txt"];

export const describeBook = defineOperation({
  effect: "read",
  input: z.object(inBook),
  run: (input, { library }: Context) =>
    library.read(input.book, ({ name, manifest: { title, author, language } }) => ({
      book: name,
      title,
      author,
      language: language && parseLanguageTag(language),
    })),
});
export type DescribedBook = Awaited<ReturnType<typeof describeBook>>;

export const readLengths = defineOperation({
  effect: "read",
  input: z.object(inBook),
  run: (input, { library }: Context) => library.read(input.book, listLengths),
});

export const readChapterProof = defineOperation({
  effect: "read",
  input: z.object({ ...ofChapter, version: Name.optional() }),
  run: (input, { library }: Context) =>
    library.look(input.book, (book) => readProof(book, book.chapter(input.chapter), input.version)),
});

export const compareVersions = defineOperation({
  effect: "read",
  input: z.object({ ...ofChapter, from: Name.optional(), to: Name.optional() }),
  run: (input, { library }: Context) =>
    library.look(input.book, (book) => {
      const chapter = book.chapter(input.chapter);
      const { before, version } = chooseVersions(chapter, input);
      const { versions } = chapter.record;
      const isNamed = (number: number): boolean => String(number) === input.to;
      const after =
        versions.find((_, index) => isNamed(index + 1)) ?? versions.findLast((each) => each.version === version);
      const [from, to] = [before, after].map((each) => each && { ...each, number: versions.indexOf(each) + 1 });
      const parts = before ? differences(chapter.prose(before.version).text, chapter.prose(version).text) : [];
      return { from, to, parts };
    }),
});

export const readSnapshots = defineOperation({
  effect: "read",
  input: z.object(inBook),
  run: (input, { library }: Context) => library.read(input.book, listSnapshots),
});

export const compareWithSnapshot = defineOperation({
  effect: "read",
  input: z.object({ ...inBook, name: Name, cursor: Cursor.optional() }),
  run: (input, { library }: Context) =>
    library.read(input.book, (book) => {
      const all = listChangesSince(book, input.name);
      const { items, next_cursor } = slicePage(all, parseOffset(input.cursor), CHANGED_CHAPTERS);
      const changes = items.map(({ compare, ...change }) => ({ ...change, parts: compare?.() }));
      return { total: all.length, changes, next_cursor };
    }),
});

/** `before` is the paragraph as it stood at `start` in that version. Answers where it now begins. */
export const editParagraph = defineOperation({
  effect: "write",
  input: z.object({
    ...ofChapter,
    version: Id,
    start: z.int().min(0),
    before: Verbatim.min(1),
    text: Verbatim.default(""),
    keeping: z.enum(["keep", "release"]).optional(),
  }),
  run: ({ version, start, before, text, keeping, ...named }, { library }: Context) =>
    library.write(named.book, (book) => {
      const chapter = book.chapter(named.chapter);
      if (!chapter.prose(version).text.startsWith(before, start))
        throw new InputError("That paragraph has changed since the page was shown, so yours was not saved.");
      const span = replaceParagraph(chapter, version, { start, end: start + before.length }, text.trimEnd());
      const isKept = listKept(book, chapter, span).length > 0;
      if (span.end > span.start && (keeping === "keep" || (keeping && isKept)))
        keepPassage(book, chapter, span, keeping === "release");
      return { chapter: chapter.label, line: lineAt(chapter.draft.text, span.start) };
    }),
});

/** Approves the text that the author has read and no other, with its reviews if they suffice. */
export const approveVersion = defineOperation({
  effect: "write",
  input: z.object({ ...ofChapter, version: Name }),
  run: (input, { library }: Context) =>
    library.write(input.book, (book) => {
      const chapter = book.chapter(input.chapter);
      if (chapter.draft.version !== input.version)
        throw new InputError(`${chapter.name} has changed since the page was shown, so it was not approved.`);
      try {
        return approveChapter(book, chapter, { minor_edit: true, force: false });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return approveChapter(book, chapter, { minor_edit: false, force: true });
      }
    }),
});

export const readExports = defineOperation({
  effect: "read",
  input: z.object(inBook),
  run: (input, { library }: Context) => library.read(input.book, listExports),
});

export const readExportedFile = defineOperation({
  effect: "read",
  input: z.object({ ...inBook, file: Name.regex(/^EXPORT-manuscript(?:\.new)?\.(?:md|epub|docx)$/, "is no export") }),
  run: ({ book, file }, { library }: Context) =>
    library.read(book, ({ folder, manifest }) => {
      if (!folder.has(file)) throw new InputError("There is no such export yet.");
      return { name: manifest.title + extname(file), bytes: readFileSync(folder.absolute(file)) };
    }),
});

/** Merges a file that has come back from an editor. It is read from the book's folder, where any caller may read. */
export async function importUpload(context: Context, book: string | undefined, file: File): Promise<ImportedBook> {
  refuseReadOnly(context.journal.caller);
  const extension = extname(file.name).toLowerCase();
  if (!RETURNED_FORMATS.includes(extension))
    throw new InputError(
      `${file.name} is not a manuscript. Choose a file that ends in ${RETURNED_FORMATS.join(", ")}.`,
    );
  const home = context.library.find(book);
  mkdirSync(join(home, WORK_FOLDER), { recursive: true });
  const folder = mkdtempSync(join(home, WORK_FOLDER, "upload-"));
  const path = join(folder, `manuscript${extension}`);
  try {
    writeFileSync(path, Buffer.from(await file.arrayBuffer()));
    return await callTool(importManuscriptTool, { book: home, path, update: true }, context);
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replaceAll(path, () => file.name)) : error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
