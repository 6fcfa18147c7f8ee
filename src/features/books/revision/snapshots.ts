import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { foldName, slugify } from "../../../lib/text/fold.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, toProse } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import {
  BibleEntry,
  ChapterPlan,
  ChapterRecord,
  Fact,
  Id,
  KeptPassage,
  Learning,
  PHASES,
  RevisionNote,
  Suggestion,
} from "../folder/formats.ts";
import type { ListedSnapshot, RestoredBook } from "../results/revision.ts";
import type { Undo } from "../results/shared.ts";

const FOLDER = "history/snapshots";
const MAX_LISTED = 100;

/** The bulky parts are kept by their hashes, so that snapshots share what has not changed. */
const Snapshot = z.object({
  name: z.string(),
  at: z.string(),
  automatic: z.boolean().optional(),
  chapters: z.array(z.object({ plan: ChapterPlan, version: Id, approved: Id.optional(), record: Id })),
  parts: z.record(z.string(), Id),
});
export type Snapshot = z.infer<typeof Snapshot>;

const LISTS = {
  entries: BibleEntry,
  learnings: Learning,
  facts: Fact,
  notes: RevisionNote,
  suggestions: Suggestion,
  keptPassages: KeptPassage,
} as const;
const LIST_NAMES = Object.keys(LISTS) as (keyof typeof LISTS)[];

const partPath = (hash: string): string => `${FOLDER}/parts/${hash}.json`;
const snapshotPath = (name: string): string =>
  `${FOLDER}/${slugify(name)}-${hashContent(foldName(name)).slice(0, 6)}.json`;

/** The book as it is now. Nothing is written until `save` is called. */
function capture(book: Book): { chapters: Snapshot["chapters"]; save(name: string, automatic?: true): Snapshot } {
  const contents = new Map<string, string>();
  const hold = (value: unknown): string => {
    const json = JSON.stringify(value);
    contents.set(hashContent(json), json);
    return hashContent(json);
  };
  const chapters = book.chapters.map((chapter) => {
    chapter.keepDraft();
    return {
      plan: { ...chapter.plan },
      version: chapter.draft.version,
      approved: chapter.approval?.version,
      record: hold({ ...chapter.record, versions: [] }),
    };
  });
  const parts = Object.fromEntries([
    ...LIST_NAMES.map((name) => [name, hold(book[name])]),
    ...PHASES.map((phase) => [`bible/${phase}.md`, hold(book.bible(phase))]),
  ]);
  const save = (name: string, automatic?: true): Snapshot => {
    for (const [hash, json] of contents) if (!book.folder.has(partPath(hash))) book.folder.write(partPath(hash), json);
    const snapshot = { name, at: new Date().toISOString(), automatic, chapters, parts };
    book.folder.writeJson(snapshotPath(name), snapshot);
    return snapshot;
  };
  return { chapters, save };
}

const describe = ({ name, at, automatic, chapters }: Snapshot): ListedSnapshot => ({
  name,
  at,
  automatic,
  chapters: chapters.length,
});

/** The latest first. */
export function listSnapshots({ folder }: Book): ListedSnapshot[] {
  const files = folder.list(FOLDER).filter((name) => name.endsWith(".json"));
  const all = files.flatMap((name) => folder.readJson(`${FOLDER}/${name}`, Snapshot) ?? []).map(describe);
  const latestFirst = all.sort((a, b) => b.at.localeCompare(a.at));
  return latestFirst.filter(({ automatic }, index) => !automatic || index < MAX_LISTED).slice(0, 2 * MAX_LISTED);
}

export const findSnapshot = ({ folder }: Book, name: string): Snapshot | undefined =>
  folder.readJson(snapshotPath(name), Snapshot);

export function openSnapshot(book: Book, name: string): Snapshot {
  const snapshot = findSnapshot(book, name);
  if (snapshot) return snapshot;
  const names = listSnapshots(book).map((known) => known.name);
  throw new InputError(`There is no snapshot "${name}".`, {
    next: names.length > 0 ? `The latest are: ${names.slice(0, 10).join(", ")}.` : "snapshot_book makes one.",
  });
}

export function takeSnapshot(book: Book, name: string): ListedSnapshot {
  const taken = findSnapshot(book, name);
  if (taken)
    throw new InputError(`There is a snapshot "${taken.name}" already, of ${taken.at.slice(0, 10)}.`, {
      next: "Choose another name.",
    });
  return describe(capture(book).save(name));
}

function countChanged(book: Book, before: Snapshot["chapters"]): number {
  const isSame = ({ plan, version, record }: Snapshot["chapters"][number], index: number): boolean => {
    const chapter = book.byId(plan.id);
    if (chapter?.numbering.index !== index || chapter.draft.version !== version) return false;
    return (
      chapter.plan.title === plan.title && hashContent(JSON.stringify({ ...chapter.record, versions: [] })) === record
    );
  };
  const added = book.chapters.filter(({ plan }) => !before.some((old) => old.plan.id === plan.id));
  return added.length + before.filter((chapter, index) => !isSame(chapter, index)).length;
}

/** Does some work. If it changes at least `least` chapters, the book as it was is kept as a snapshot. */
export function withUndo<Result extends object>(
  book: Book,
  cause: string,
  work: () => Result,
  least = 2,
): Result & Undo {
  const before = capture(book);
  const result = work();
  if (countChanged(book, before.chapters) < least) return result;
  let number = book.folder.list(FOLDER).filter((name) => name.startsWith(`before-${cause}-`)).length + 1;
  while (findSnapshot(book, `before-${cause}-${number}`)) number++;
  const { name } = before.save(`before-${cause}-${number}`, true);
  return { ...result, snapshot: name, undo: `To undo this, call restore_book with name ${name}.` };
}

function readPart<Value>({ folder }: Book, hash: string | undefined, schema: z.ZodType<Value>): Value {
  const value = folder.readJson(partPath(hash ?? ""), schema);
  if (value !== undefined) return value;
  throw new InputError(`${folder.absolute(partPath(hash ?? ""))} is missing. It is a part of that snapshot.`);
}

const replaceFields = (target: object, source: object, spared: string): void => {
  for (const key of Object.keys(target)) if (key !== spared) Reflect.deleteProperty(target, key);
  Object.assign(target, { ...source, [spared]: Reflect.get(target, spared) });
};

/** Its versions stay, so nothing that was written since is lost. */
function restoreChapter(book: Book, { plan, version, record }: Snapshot["chapters"][number]): Chapter {
  const chapter = book.byId(plan.id) ?? book.newChapter({ ...plan });
  const { by = "author", model, partial } = chapter.record.versions.findLast((kept) => kept.version === version) ?? {};
  chapter.replaceDraft(toProse(chapter.prose(version).text), { by, model, partial, cause: "restore" });
  replaceFields(chapter.plan, plan, "file");
  replaceFields(chapter.record, readPart(book, record, ChapterRecord), "versions");
  return chapter;
}

export function restoreBook(book: Book, name: string): RestoredBook {
  const { chapters, parts, ...snapshot } = openSnapshot(book, name);
  const restore = (): RestoredBook => {
    const changed = countChanged(book, chapters);
    for (const list of LIST_NAMES) {
      const items: object[] = book[list];
      items.length = 0;
      for (const item of readPart(book, parts[list], z.array(LISTS[list]))) items.push(item);
    }
    for (const phase of PHASES) {
      const text = readPart(book, parts[`bible/${phase}.md`], z.string());
      if (text !== book.bible(phase)) book.folder.write(`bible/${phase}.md`, `${text}\n`);
    }
    book.arrange(chapters.map((chapter) => restoreChapter(book, chapter)));
    return { restored: snapshot.name, at: snapshot.at, chapters: chapters.length, changed };
  };
  return withUndo(book, "restore", restore, 0);
}
