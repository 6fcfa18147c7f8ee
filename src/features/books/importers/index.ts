import { existsSync } from "node:fs";
import { basename, extname } from "node:path";
import { pack } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { slugify } from "../../../lib/text/fold.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { countWords } from "../../../lib/text/words.ts";
import { recurringNames } from "../bible/names.ts";
import { emptyManifest } from "../folder/adopt.ts";
import { Book, readManifest } from "../folder/book.ts";
import { wordsIn } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import { Folder } from "../folder/folder.ts";
import { MANIFEST } from "../folder/formats.ts";
import type { Library } from "../library.ts";
import type { ImportConflict, ImportedBook, ImportedChapter, SkippedMatter } from "../results/library.ts";
import { type Manuscript, readManuscript } from "./read.ts";
import { applyManuscript } from "./update.ts";

export interface Importing {
  path: string;
  book?: string | undefined;
  project_name?: string | undefined;
  encoding?: string | undefined;
  dry_run: boolean;
  update: boolean;
}

function keepSkipped({ folder }: Book, { skipped, unread }: Manuscript): SkippedMatter[] {
  const kept = skipped.map(({ title, text }): SkippedMatter => {
    const file = `imported/${slugify(title) || "matter"}-${hashContent(text).slice(0, 6)}.md`;
    if (!folder.has(file)) folder.write(file, text);
    return { title, words: countWords(text), file };
  });
  const list = (isFailure: boolean): SkippedMatter[] =>
    unread.filter((each) => Boolean(each.isFailure) === isFailure).map(({ title, note }) => ({ title, note }));
  return [...list(true), ...kept, ...list(false)];
}

function apply(book: Book, manuscript: Manuscript, isUpdate: boolean): ImportedBook {
  const { changes, missing, setAside } = applyManuscript(book, manuscript.chapters);
  const rows = [...changes].map(
    ([chapter, change]): ImportedChapter => ({
      chapter: chapter.label,
      title: chapter.plan.title,
      words: wordsIn(chapter.draft),
      change: isUpdate ? change : undefined,
    }),
  );
  const conflicts = [...changes]
    .filter(([, change]) => change === "conflict")
    .map(([{ label, record }]): ImportConflict => ({ chapter: label, version: record.imported }));
  const [chapters, skipped] = [
    pack(rows, 12_000, countJsonTokens),
    pack(keepSkipped(book, manuscript), 2000, countJsonTokens),
  ];
  const known = new Set(
    book.characters.flatMap(({ name, aliases }) => [name, ...aliases].flatMap((each) => each.split(" "))),
  );
  const failed = manuscript.unread.filter(({ isFailure }) => isFailure).map(({ title }) => title);
  const notes = [
    failed.length > 0 &&
      `${failed.slice(0, 5).join(", ")} could not be read, and skipped says why. Once that is mended, import again with update=true.`,
    setAside.length > 0 &&
      `The file has changed chapters that were removed or merged here. Its text of them is in ${setAside.slice(0, 5).join(", ")}.`,
    !manuscript.hasHeadings &&
      "No chapter headings were found, so the whole text is one chapter. edit_chapter's split_at divides it.",
    conflicts.length > 0 &&
      "The conflicts were changed both here and in the file. The text here stays, and the file's is a version beside it: see diff_chapter and edit_chapter's restore.",
  ];
  return {
    book: book.name,
    path: book.folder.path,
    title: book.manifest.title,
    chapters: chapters.kept,
    skipped: skipped.kept,
    omitted:
      chapters.omitted + skipped.omitted > 0 ? { chapters: chapters.omitted, skipped: skipped.omitted } : undefined,
    conflicts: isUpdate ? conflicts.slice(0, 200) : undefined,
    not_in_file: isUpdate ? missing.slice(0, 200).map(({ label }) => label) : undefined,
    suggested_characters: recurringNames(book.chapters.map(({ draft }) => draft)).filter(
      ({ name }) => !known.has(name),
    ),
    note: notes.filter(Boolean).join(" ") || undefined,
  };
}

export async function importManuscript(library: Library, input: Importing): Promise<ImportedBook> {
  const source = library.resolve(input.path);
  const manuscript = await readManuscript(source, input, (path) => library.resolve(path));
  const name = input.project_name ?? input.book ?? basename(source, extname(source));
  const dry_run = input.dry_run || undefined;
  if (input.update) {
    const isNamed = input.project_name ?? input.book ?? (existsSync(library.pathFor(name)) || undefined);
    const update = (book: Book): ImportedBook => ({ ...apply(book, manuscript, true), dry_run });
    return library[input.dry_run ? "read" : "write"](isNamed ? name : undefined, update);
  }

  const path = library.pathFor(name);
  const taken = new InputError(`There is a book at ${path} already.`, {
    next: "Pass another project_name, or update=true to bring it up to date.",
  });
  const { title = name, author, language } = manuscript;
  const create = (book: Book): ImportedBook => {
    if (book.chapters.length > 0) throw taken;
    if (!book.folder.has(MANIFEST)) Object.assign(book.manifest, { title, author, language });
    return { ...apply(book, manuscript, false), dry_run };
  };
  if (!input.dry_run) return { ...(await library.create(path, create)), path };
  const warning =
    (readManifest(new Folder(path))?.chapters.length ?? 0) > 0 ? `${taken.message} ${taken.next}` : undefined;
  return {
    ...create(new Book(new Folder(path), library.nameBook(path), { ...emptyManifest(title), author, language })),
    warning,
  };
}
