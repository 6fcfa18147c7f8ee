import * as z from "zod";
import { boolean, fields, flag, list, number, Paged, result, text, texts } from "../../../tool/results.ts";
import { bookName, chapterLabel, Marker, Next, Standing, Strays, Undo } from "./shared.ts";

const BookHead = result(() => ({
  book: bookName(),
  title: text("The book's title."),
  path: text("Its folder."),
  chapters: number("How many chapters it has."),
}));
export type BookHead = z.output<typeof BookHead>;

export const LoadedBook = result(() => ({
  ...fields(BookHead),
  adopted: flag("The folder was not yet a Throughline book, and its files have been taken in."),
  not_understood: texts("The files of an adopted folder that were not read. They stay as they are.").optional(),
  omitted: number("How many more such files there are.").optional(),
  ...Next.unwrap().partial().shape,
  warning: text("Why the next step cannot be told, such as a broken file.").optional(),
}));
export type LoadedBook = z.output<typeof LoadedBook>;

export const CreatedBook = result(() => ({
  ...fields(LoadedBook),
  created: boolean("Whether this call made the book."),
}));
export type CreatedBook = z.output<typeof CreatedBook>;

const ListedBook = result(() => ({
  ...BookHead.unwrap().partial({ title: true, chapters: true }).shape,
  words: number("How many words its drafts have.").optional(),
  error: text("Why it cannot be read. It then has no title or counts.").optional(),
}));
export type ListedBook = z.output<typeof ListedBook>;

export const BookPage = result(() => ({ books: list(ListedBook, "The books."), ...fields(Paged) }));
export type BookPage = z.output<typeof BookPage>;

const ImportedChapter = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  words: number("How many words it has."),
  change: z.enum(["added", "unchanged", "updated", "conflict"]).optional().describe("What `update` did to it."),
  merged: flag("It was changed both here and in the file, in different paragraphs, and now has both."),
}));
export type ImportedChapter = z.output<typeof ImportedChapter>;

const SkippedMatter = result(() => ({
  title: text("Its heading, or the name of a file that was not read."),
  words: number("How many words it has.").optional(),
  file: text("Where in the book's folder it is kept.").optional(),
  note: text("Why the file was not read.").optional(),
}));
export type SkippedMatter = z.output<typeof SkippedMatter>;

const ImportConflict = result(() => ({
  chapter: chapterLabel(),
  version: text("The version under which the file's text is kept.").optional(),
}));
export type ImportConflict = z.output<typeof ImportConflict>;

const TrackedChanges = result(() => ({
  as: z.enum(["accepted", "suggestions"]).describe("How they were read."),
  changes: number("How many there are."),
  by: list(z.object({ author: text("Who made them."), changes: number("How many.") }), "Their authors."),
}));
export type TrackedChanges = z.output<typeof TrackedChanges>;

const SuggestedCharacter = result(() => ({ name: text("The name."), mentions: number("How often it occurs.") }));

export const ImportedBook = result(() => ({
  book: bookName(),
  path: text("The book's folder."),
  title: text("The book's title."),
  chapters: list(ImportedChapter, "The chapters that the manuscript was split into."),
  skipped: list(SkippedMatter, "What is in no chapter, such as a table of contents."),
  omitted: z
    .object({ chapters: number("Items left out of `chapters`."), skipped: number("Items left out of `skipped`.") })
    .optional()
    .describe("What did not fit the result. It was imported all the same."),
  conflicts: list(ImportConflict, "With `update`, the chapters that changed both here and in the file.").optional(),
  not_undone: list(
    ImportConflict,
    "The chapters that another copy of the export changed, each with a version that lacks those changes.",
  ).optional(),
  not_in_file: list(chapterLabel(), "With `update`, the book's chapters that the file lacks. They stay.").optional(),
  suggested_characters: list(SuggestedCharacter, "Names that recur, and are not yet characters."),
  tracked: TrackedChanges.optional().describe("The file's tracked changes."),
  suggestions: number("How many new suggestions its changes and comments made.").optional(),
  ...fields(Undo),
  note: text("What the author should check.").optional(),
  dry_run: flag("Nothing was written."),
  warning: text("In a dry run, says that the name is taken by another book.").optional(),
}));
export type ImportedBook = z.output<typeof ImportedBook>;

const LeftOut = result(() => ({
  chapter: chapterLabel(),
  title: text("Its title."),
  stage: fields(Standing).stage,
  reason: text("Why its present text was not used."),
}));
export type LeftOut = z.output<typeof LeftOut>;

export const ExportedBook = result(() => ({
  path: text("The file that was written."),
  export_id: text("Pass it as `changes_since` to a later export."),
  changed_chapters: number("With `changes_since`, how many chapters have tracked changes.").optional(),
  comments: number("With `changes_since`, how many comments are in the margin.").optional(),
  chapters: number("How many chapters it holds."),
  words: number("How many words they have."),
  left_out: list(LeftOut, "The chapters whose present text is not in it."),
  markers: list(Marker, "Notes such as TODO that are still in the exported text."),
  omitted: z
    .object({ left_out: number("Items left out of `left_out`."), markers: number("Items left out of `markers`.") })
    .optional()
    .describe("What did not fit the result."),
  ...fields(Strays),
  note: text("Says where an earlier export that had been edited is kept.").optional(),
}));
export type ExportedBook = z.output<typeof ExportedBook>;
