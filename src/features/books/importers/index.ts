import { existsSync } from "node:fs";
import { basename, extname } from "node:path";
import { pack } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { slugify } from "../../../lib/text/fold.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { countWords } from "../../../lib/text/words.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { recurringNames } from "../bible/names.ts";
import { emptyManifest } from "../folder/adopt.ts";
import { Book, readManifest } from "../folder/book.ts";
import { type Chapter, wordsIn } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import { Folder } from "../folder/folder.ts";
import { MANIFEST } from "../folder/formats.ts";
import type { Library } from "../library.ts";
import type { ImportConflict, ImportedBook, ImportedChapter, SkippedMatter } from "../results/library.ts";
import { withUndo } from "../revision/snapshots.ts";
import { countChanges, takeMarks } from "./marks.ts";
import { type Manuscript, type MarkedManuscript, readManuscript } from "./read.ts";
import { type Applied, applyManuscript } from "./update.ts";

export interface Importing {
  path: string;
  book?: string | undefined;
  project_name?: string | undefined;
  encoding?: string | undefined;
  tracked?: "suggest" | "accept" | undefined;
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

function applyMarkup(
  book: Book,
  { markups, chapters: pieces }: MarkedManuscript,
  applied: Applied,
  { update, tracked }: Importing,
  heldBack: number,
): Pick<ImportedBook, "tracked" | "suggestions" | "note"> {
  const blocks = pieces.map((piece) => piece.blocks);
  const marks = update || tracked === "suggest" ? markups.flatMap(({ listMarks }) => listMarks?.(blocks) ?? []) : [];
  const { changes, comments, headings, homeless } = takeMarks(book, marks, pieces, applied);
  const counted = countChanges(
    markups.flatMap(({ changesBy }) => changesBy),
    tracked === "suggest" ? "suggestions" : "accepted",
  );
  const authors = counted?.by.map(({ author }) => author).join(", ");
  const notes = [
    counted?.as === "accepted" &&
      `${counted.changes} tracked changes by ${authors} were read as accepted. With tracked="suggest", they become suggestions.`,
    changes + comments > 0 && `${changes} tracked changes and ${comments} comments wait in list_suggestions.`,
    headings > 0 && `${headings} of the comments ask for a new chapter, and say where to split.`,
    heldBack > 0 && `${heldBack} untracked changes are to a kept passage, and wait as suggestions.`,
    homeless.length > 0 &&
      `${homeless.length} changes and comments are in chapters that were removed here, and were not taken.`,
  ];
  return {
    tracked: counted,
    suggestions: marks.length + heldBack > 0 ? changes + comments + heldBack : undefined,
    note: notes.filter(Boolean).join(" "),
  };
}

const listVersions = (versions: Map<Chapter, string>): ImportConflict[] =>
  [...versions].slice(0, 200).map(([{ label }, version]) => ({ chapter: label, version }));

function explainUpdate({ setAside, conflicts, joined, leftApart, takenBack, notUndone }: Applied): (string | false)[] {
  const name = (chapters: Chapter[]): string =>
    chapters
      .slice(0, 5)
      .map((chapter) => chapter.name)
      .join(", ");
  return [
    setAside.length > 0 &&
      `The file has changed chapters that were removed here. Its text of them is in ${setAside.slice(0, 5).join(", ")}.`,
    joined.length > 0 && `The file has no heading after ${name(joined)}, so the next chapter was joined to it.`,
    leftApart.length > 0 &&
      `The file joins ${name(leftApart)} with another chapter. They stay apart, since they are not both approved, unlocked and side by side. To follow the file, use edit_chapter's merge_next and import it again.`,
    conflicts.size > leftApart.length &&
      "The conflicts were changed both here and in the file. The text here stays, and the file's is a version beside it: see diff_chapter and edit_chapter's restore.",
    takenBack > 0 && `This copy came back before, and now takes back or alters ${takenBack} of its own changes.`,
    notUndone.size > 0 &&
      "Another copy of this export brought changes that this one lacks. They stay. If this file means to undo them, pass each version in not_undone to edit_chapter's restore.",
  ];
}

function apply(book: Book, manuscript: MarkedManuscript, input: Importing): ImportedBook {
  const isUpdate = input.update;
  const exportId = manuscript.markups.length === 1 ? manuscript.markups[0]?.exportId : undefined;
  const suggested = book.suggestions.length;
  const applied = applyManuscript(book, manuscript.chapters, exportId);
  const { changes, missing } = applied;
  const { note: markupNote, ...markup } = applyMarkup(
    book,
    manuscript,
    applied,
    input,
    book.suggestions.length - suggested,
  );
  const rows = [...changes].map(
    ([chapter, change]): ImportedChapter => ({
      chapter: chapter.label,
      title: chapter.plan.title,
      words: wordsIn(chapter.draft),
      change: !isUpdate ? undefined : change === "merged" ? "updated" : change,
      merged: change === "merged" || undefined,
    }),
  );
  const [chapters, skipped] = [
    pack(rows, 12_000, countJsonTokens),
    pack(keepSkipped(book, manuscript), 2000, countJsonTokens),
  ];
  const known = new Set(
    book.entries.flatMap(({ name, aliases }) => [name, ...aliases].flatMap((each) => each.split(" "))),
  );
  const failed = manuscript.unread.filter(({ isFailure }) => isFailure).map(({ title }) => title);
  const notes = [
    markupNote,
    failed.length > 0 &&
      `${failed.slice(0, 5).join(", ")} could not be read, and skipped says why. Once that is mended, import again with update=true.`,
    !manuscript.hasHeadings &&
      "No chapter headings were found, so the whole text is one chapter. edit_chapter's split_at divides it.",
    ...explainUpdate(applied),
  ];
  return {
    book: book.name,
    path: book.folder.path,
    title: book.manifest.title,
    chapters: chapters.kept,
    skipped: skipped.kept,
    omitted:
      chapters.omitted + skipped.omitted > 0 ? { chapters: chapters.omitted, skipped: skipped.omitted } : undefined,
    conflicts: isUpdate ? listVersions(applied.conflicts) : undefined,
    not_undone: omitEmpty(listVersions(applied.notUndone)),
    not_in_file: isUpdate ? missing.slice(0, 200).map(({ label }) => label) : undefined,
    suggested_characters: recurringNames(book.chapters.map(({ draft }) => draft)).filter(
      ({ name }) => !known.has(name),
    ),
    ...markup,
    note: notes.filter(Boolean).join(" ") || undefined,
  };
}

export async function importManuscript(library: Library, given: Importing): Promise<ImportedBook> {
  const input = { ...given, tracked: given.tracked ?? (given.update ? "suggest" : "accept") };
  const source = library.resolve(input.path);
  const manuscript = await readManuscript(source, input, (path) => library.resolve(path));
  const name = input.project_name ?? input.book ?? basename(source, extname(source));
  const dry_run = input.dry_run || undefined;
  if (input.update) {
    const isNamed = input.project_name ?? input.book ?? (existsSync(library.pathFor(name)) || undefined);
    const update = (book: Book): ImportedBook =>
      dry_run
        ? { ...apply(book, manuscript, input), dry_run }
        : withUndo(book, "import", () => apply(book, manuscript, input));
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
    return { ...apply(book, manuscript, input), dry_run };
  };
  if (!input.dry_run) return { ...(await library.create(path, create)), path };
  const warning =
    (readManifest(new Folder(path))?.chapters.length ?? 0) > 0 ? `${taken.message} ${taken.next}` : undefined;
  return {
    ...create(new Book(new Folder(path), library.nameBook(path), { ...emptyManifest(title), author, language })),
    warning,
  };
}
