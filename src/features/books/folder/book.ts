import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { foldName, slugify } from "../../../lib/text/fold.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import { Chapter, type Numbering } from "./chapter.ts";
import { type Folder, looseName } from "./folder.ts";
import {
  type Anchor,
  BibleEntry,
  BOOK_FORMAT,
  CHARACTERS,
  type ChapterPlan,
  FACTS,
  Fact,
  KEPT_PASSAGES,
  KeptPassage,
  LEARNINGS,
  Learning,
  MANIFEST,
  Manifest,
  type Phase,
  REVISION_QUEUE,
  RevisionNote,
  SUGGESTIONS,
  Suggestion,
} from "./formats.ts";
import { followChapters } from "./references.ts";

export const MAX_CHAPTERS = 5000;
const CHAPTER_FOLDERS = ["manuscript", "reports", "briefs"];
/** The stem of a chapter's file, and the rest of its name. */
const CHAPTER_FILE = /^(chapter-\d+|section-[^-]+)(-.+)$/i;

export function numberChapters(plans: ChapterPlan[]): Numbering[] {
  const taken = new Map<string, number>();
  let number = 0;
  return plans.map(({ numbered, title }, index) => {
    if (numbered) return { label: ++number, stem: `chapter-${String(number).padStart(2, "0")}`, index };
    const slug = slugify(title).replaceAll("-", "_") || "untitled";
    const count = (taken.get(slug) ?? 0) + 1;
    taken.set(slug, count);
    // A title that is a number must not pass for a chapter's number.
    const label = count > 1 || /^(?:\d+|all)$/i.test(title) ? `${title} (${count})` : title;
    return { label, stem: `section-${slug}${count > 1 ? `~${count}` : ""}`, index };
  });
}

export function readManifest(folder: Folder): Manifest | undefined {
  const format = folder.readJson(MANIFEST, z.looseObject({ format: z.int() }))?.format ?? BOOK_FORMAT;
  if (format <= BOOK_FORMAT) return folder.readJson(MANIFEST, Manifest);
  throw new InputError(`${folder.path} has book format ${format}, from a newer release. Nothing was changed.`, {
    next: "Upgrade throughline-mcp.",
  });
}

/** Storywright's own shape is not documented, so a list under any key, or keyed by chapter, is understood too. */
export function notesIn(queue: unknown): (RevisionNote | undefined)[] {
  const listed: unknown[] = Array.isArray(queue)
    ? queue
    : Object.entries(queue instanceof Object ? queue : {}).flatMap(([chapter, notes]) =>
        [notes].flat().map((note) => (typeof note === "string" ? { chapter, notes: note } : { chapter, ...note })),
      );
  return listed.map((note) => RevisionNote.safeParse(note).data);
}

/** A book while its lock is held. Its parts are read when first used, and written back if they have changed. */
export class Book {
  readonly folder: Folder;
  /** What to pass as `book`. */
  readonly name: string;
  readonly manifest: Manifest;
  #chapters: Chapter[];
  readonly #stored: Chapter[];
  readonly #removed = new Map<ChapterPlan, Chapter>();
  readonly #lists = new Map<string, { value: unknown; asRead: string }>();
  #notes: RevisionNote[] | undefined;
  #previous: { follows: string; book: Book } | undefined;
  /** The library sets it, since only that knows where books are and who may open them. */
  openPrevious = (follows: string): Book => {
    throw new InputError(`The book "${follows}" cannot be opened from here.`);
  };

  constructor(folder: Folder, name: string, manifest: Manifest) {
    this.folder = folder;
    this.name = name;
    this.manifest = manifest;
    const numberings = numberChapters(manifest.chapters);
    this.#stored = manifest.chapters.flatMap((plan, index) =>
      numberings[index] ? new Chapter(folder, plan, numberings[index], true) : [],
    );
    this.#chapters = this.#stored;
    this.#watch(MANIFEST, manifest, folder.has(MANIFEST));
  }

  get chapters(): readonly Chapter[] {
    return this.#chapters;
  }

  /** Its own characters, places, things and groups. */
  get entries(): BibleEntry[] {
    return this.#list(CHARACTERS, BibleEntry);
  }

  get facts(): Fact[] {
    return this.#list(FACTS, Fact);
  }

  get learnings(): Learning[] {
    return this.#list(LEARNINGS, Learning);
  }

  /** The book that this one follows. It is only read. */
  get previous(): Book | undefined {
    const { follows } = this.manifest;
    if (follows && this.#previous?.follows !== follows) this.#previous = { follows, book: this.openPrevious(follows) };
    return follows ? this.#previous?.book : undefined;
  }

  /** The books of its series before it, from the first. */
  get earlier(): Book[] {
    const books: Book[] = [];
    for (let book = this.previous; book; book = book.previous) {
      const { path } = book.folder;
      if ([this, ...books].some(({ folder }) => folder.path === path))
        throw new InputError(`${book.manifest.title} would follow itself.`, {
          next: 'Call create_book_project with follows="none".',
        });
      books.unshift(book);
    }
    return books;
  }

  get suggestions(): Suggestion[] {
    return this.#list(SUGGESTIONS, Suggestion);
  }

  get keptPassages(): Anchor[] {
    return this.#list(KEPT_PASSAGES, KeptPassage);
  }

  get notes(): RevisionNote[] {
    if (!this.#notes) {
      const queue = this.folder.readJson(REVISION_QUEUE, z.unknown());
      const notes = notesIn(queue);
      // A queue that we have never written is Storywright's, and was named when the book was adopted.
      if (notes.includes(undefined) && JSON.stringify(queue).includes('"chapter_id"'))
        this.folder.readJson(REVISION_QUEUE, z.array(RevisionNote));
      this.#notes = this.#watch(
        REVISION_QUEUE,
        notes.flatMap((note) => note ?? []),
        this.folder.has(REVISION_QUEUE),
      );
      const asRead = JSON.stringify(this.#notes);
      for (const note of this.#notes) note.chapter_id ??= this.find(String(note.chapter))?.plan.id;
      // Naming their chapters is no reason to write them, until chapters move.
      if (asRead !== JSON.stringify(this.#notes)) this.#watch(REVISION_QUEUE, this.#notes);
    }
    return this.#notes;
  }

  openNotes({ plan }: Chapter): RevisionNote[] {
    return this.notes.filter(
      ({ chapter_id, status }) => chapter_id === plan.id && !/^(?:done|closed|resolved)$/i.test(status),
    );
  }

  bible(phase: Phase): string {
    return this.folder.read(`bible/${phase}.md`)?.trim() ?? "";
  }

  byId(id: string): Chapter | undefined {
    return this.#chapters.find(({ plan }) => plan.id === id);
  }

  /** By its number, its title or its id. */
  find(typed: string): Chapter | undefined {
    const wanted = foldName(typed).replace(/^(?:chapter[ -]?)?0*(?=\d+$)/, "");
    const titled = this.#chapters.filter(({ plan }) => foldName(plan.title) === wanted);
    return (
      this.#chapters.find(({ label }) => foldName(String(label)) === wanted) ??
      (titled.length === 1 ? titled[0] : this.byId(typed))
    );
  }

  chapter(typed: string): Chapter {
    const chapter = this.find(typed);
    if (chapter?.fault) throw chapter.fault;
    if (chapter) return chapter;
    const count = this.#chapters.filter(({ plan }) => plan.numbered).length;
    const others = this.#chapters.filter(({ plan }) => !plan.numbered).map(({ name }) => name);
    const known = [...(count > 0 ? [`chapters 1 to ${count}`] : []), ...others.slice(0, 10)].join(", ");
    throw new InputError(`${this.manifest.title} has no chapter "${typed}".`, {
      next: known ? `It has ${known}.` : "Call add_chapter or plan_book.",
    });
  }

  removedChapters(): Chapter[] {
    return this.manifest.removed.map((plan) => {
      const chapter = this.#removed.get(plan) ?? this.newChapter(plan);
      this.#removed.set(plan, chapter);
      return chapter;
    });
  }

  /** Drafts that someone has put in the folder, and that belong to no chapter. */
  strayDrafts(): string[] {
    const owned = new Set(this.#chapters.map(({ stem }) => looseName(`${stem}-draft.md`)));
    return this.folder
      .list("manuscript")
      .filter((name) => /^[^.].*(?<!\.prev)\.(?:md|txt|docx)$/i.test(name) && !owned.has(looseName(name)))
      .slice(0, 50);
  }

  /** Keeps the author's earlier words for a field that is about to be replaced. */
  keepReplaced(name: string, before: string | undefined, after: string | undefined): void {
    if (before && after !== undefined && after !== before) this.folder.setAside(`${slugify(name)}.md`, `${before}\n`);
  }

  /** A chapter that has no number until it is passed to `arrange`. */
  newChapter(plan: Omit<ChapterPlan, "id"> & Pick<ChapterPlan, "title" | "numbered">): Chapter {
    return new Chapter(
      this.folder,
      { id: shortId(randomId()), ...plan },
      { label: plan.title, stem: "", index: 0 },
      false,
    );
  }

  /** Sets which chapters the book has, and their order. Numbers and file names follow. */
  arrange(chapters: Chapter[]): void {
    if (chapters.length > MAX_CHAPTERS) throw new InputError(`That is over the limit of ${MAX_CHAPTERS} chapters.`);
    // Notes that were added by hand name their chapter by its present number.
    const { notes } = this;
    if (notes.length > 0) this.#watch(REVISION_QUEUE, notes, false);
    for (const gone of this.#chapters.filter((chapter) => !chapters.includes(chapter))) {
      gone.keepDraft();
      this.manifest.removed.push(gone.plan);
    }
    followChapters(this.entries, this.#chapters, chapters);
    this.#chapters = chapters;
    this.manifest.removed = this.manifest.removed.filter(({ id }) => !this.byId(id));
    this.manifest.chapters = chapters.map(({ plan }) => plan);
    for (const numbering of numberChapters(this.manifest.chapters))
      Object.assign(chapters[numbering.index] ?? {}, { numbering });
    // A chapter that has no title goes by its number.
    for (const { plan, name } of chapters) if (plan.numbered && /^Chapter \d+$/.test(plan.title)) plan.title = name;
    for (const note of notes) note.chapter = this.byId(note.chapter_id ?? "")?.label ?? note.chapter;
  }

  save(): void {
    this.#moveFiles();
    for (const { plan, numbering } of this.#chapters) plan.file = numbering.stem;
    for (const chapter of new Set([...this.#removed.values(), ...this.#stored, ...this.#chapters])) chapter.save();
    for (const [path, { value, asRead }] of this.#lists) {
      if (JSON.stringify(value) === asRead) continue;
      if (path === REVISION_QUEUE) this.folder.generateJson(path, value);
      else this.folder.writeJson(path, value);
    }
    this.folder.commit();
  }

  #list<Item>(path: string, item: z.ZodType<Item>): Item[] {
    const known = this.#lists.get(path)?.value as Item[] | undefined;
    return known ?? this.#watch(path, this.folder.readJson(path, z.array(item)) ?? []);
  }

  #watch<Value>(path: string, value: Value, isAsStored = true): Value {
    this.#lists.set(path, { value, asRead: isAsStored ? JSON.stringify(value) : "" });
    return value;
  }

  /** A chapter that was restored can be removed again. */
  #listRemovals({ plan }: Chapter): string[] {
    return this.folder.list("removed").filter((name) => name.includes(`-${plan.id}`));
  }

  #nameRemoval(chapter: Chapter): string {
    const { title, id } = chapter.plan;
    const earlier = this.#listRemovals(chapter).length;
    return `removed/${slugify(title)}-${id}${earlier > 0 ? `-${earlier + 1}` : ""}`;
  }

  /** A restored chapter's text comes from its history. Its brief, which the author may have edited, has none. */
  #findRemovedBrief(chapter: Chapter): string | undefined {
    const removals = this.#listRemovals(chapter);
    const ending = `-${chapter.plan.id}${removals.length > 1 ? `-${removals.length}` : ""}`;
    const latest = removals.find((name) => name.endsWith(ending));
    const brief = latest && this.folder.list(`removed/${latest}`).find((name) => /-brief\.md$/i.test(name));
    return brief && `removed/${latest}/${brief}`;
  }

  #moveFiles(): void {
    const moving = this.#stored.filter(
      (chapter) => !this.#chapters.includes(chapter) || chapter.storedStem !== chapter.numbering.stem,
    );
    const byStem = new Map(moving.map((chapter) => [looseName(chapter.storedStem ?? ""), chapter]));
    const moves = (moving.length > 0 ? CHAPTER_FOLDERS : []).flatMap((folder) =>
      this.folder.list(folder).flatMap((name) => {
        const [, stem, rest] = name.match(CHAPTER_FILE) ?? [];
        const chapter = byStem.get(looseName(stem ?? ""));
        if (!chapter) return [];
        const to = this.#chapters.includes(chapter)
          ? `${folder}/${chapter.numbering.stem}${rest}`
          : `${this.#nameRemoval(chapter)}/${name}`;
        return { from: `${folder}/${name}`, to };
      }),
    );
    const returning = this.#chapters.flatMap((chapter) => {
      const from = chapter.storedStem ? undefined : this.#findRemovedBrief(chapter);
      return from ? { from, to: chapter.briefPath } : [];
    });
    this.folder.move([...moves, ...returning]);
  }
}
