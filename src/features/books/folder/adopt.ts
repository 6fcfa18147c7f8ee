import { readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { firstLine } from "../../../lib/text/tokens.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import { readHeading } from "../importers/headings.ts";
import { Book, MAX_CHAPTERS, notesIn } from "./book.ts";
import { toProse } from "./chapter.ts";
import type { Folder } from "./folder.ts";
import { BOOK_FORMAT, type Manifest, REVISION_QUEUE } from "./formats.ts";

const DRAFT = /^chapter-0*([1-9]\d*)-draft(?:\.prev)?\.md$/i;

export const emptyManifest = (title: string): Manifest => ({
  format: BOOK_FORMAT,
  title,
  third_agents: [],
  chapters: [],
  removed: [],
});

export const looksLikeBook = (folder: Folder): boolean => folder.has("manuscript") || folder.has(REVISION_QUEUE);

/** Makes a book of a folder that has no manifest, such as Storywright's. Its drafts stay where and as they are. */
export function adopt(folder: Folder, name: string): { book: Book; notUnderstood: string[] } {
  const drafts = folder
    .list("manuscript")
    .filter((file) => DRAFT.test(file) && Number(file.match(DRAFT)?.[1]) <= MAX_CHAPTERS);
  const count = Math.max(0, ...drafts.map((file) => Number(file.match(DRAFT)?.[1])));
  const manifest = emptyManifest(basename(folder.path));
  manifest.chapters = Array.from({ length: count }, (_, index) => ({
    id: shortId(randomId()),
    title: `Chapter ${index + 1}`,
    numbered: true,
  }));
  const book = new Book(folder, name, manifest);
  for (const chapter of book.chapters) {
    const line = firstLine(chapter.draft.text).match(/^#+\s+(.{1,200})$/)?.[1];
    const heading = line ? readHeading(line) : undefined;
    chapter.plan.title = (heading?.kind === "chapter" ? heading.title : line) ?? chapter.plan.title;
    chapter.keep(toProse(folder.read(chapter.previousPath) ?? ""), { by: "author" });
    chapter.keepDraft();
  }
  const understood = drafts.map((file) => folder.locate(`manuscript/${file}`));
  try {
    if (!notesIn(folder.readJson(REVISION_QUEUE, z.unknown())).includes(undefined))
      understood.push(folder.locate(REVISION_QUEUE));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  const notUnderstood = readdirSync(folder.path, { recursive: true, withFileTypes: true })
    .filter((item) => !item.isDirectory())
    .map((item) => relative(folder.path, join(item.parentPath, item.name)).replaceAll("\\", "/"))
    .filter((path) => !path.startsWith(".") && !understood.includes(path));
  return { book, notUnderstood: notUnderstood.sort() };
}
