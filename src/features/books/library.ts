import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { BookSettings } from "../../config/settings.ts";
import { InputError } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { jsonText, parseJsonFile } from "../../lib/json.ts";
import { resolvePath } from "../../lib/paths.ts";
import { slugify } from "../../lib/text/fold.ts";
import { nearest } from "../../lib/text/nearest.ts";
import { withFileLock } from "../../storage/db/file-lock.ts";
import type { Caller } from "../../storage/log/caller.ts";
import { derivedId, shortId } from "../../storage/log/entry.ts";
import { MAX_TEXT_BYTES } from "../../tool/limits.ts";
import { isConfined } from "./confinement.ts";
import { adopt, emptyManifest, looksLikeBook } from "./folder/adopt.ts";
import { Book, readManifest } from "./folder/book.ts";
import { finishChange, hasUnfinishedChange, WORK_FOLDER } from "./folder/commit.ts";
import { Folder } from "./folder/folder.ts";
import { MANIFEST } from "./folder/formats.ts";

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

/** `adopted` is given for a folder that has only now become a book, and names the files that were not understood. */
export type Work<Result> = (book: Book, adopted: string[] | undefined) => Result;

const isBook = (path: string): boolean => {
  const folder = new Folder(path);
  return (
    statSync(path, { throwIfNoEntry: false })?.isDirectory() === true && (folder.has(MANIFEST) || looksLikeBook(folder))
  );
};

/** Finds books, and runs work on one under its lock. */
export class Library {
  readonly root: string;
  readonly booksFolder: string;
  readonly priorWords: number;
  readonly priorCount: number;
  readonly #workingFolder: string;
  readonly #statePath: string;
  readonly #caller: Caller;
  /** Another host's server may load another book. That must not move this one's work. */
  #last: string | undefined;

  constructor(settings: BookSettings, workingFolder: string, caller: Caller) {
    this.root = settings.root;
    this.booksFolder = join(this.root, "book_projects");
    this.priorWords = settings.priorWords;
    this.priorCount = settings.priorCount;
    const owner = caller.isLocal ? "" : `.${shortId(derivedId(caller.account))}`;
    // Replicas share the books folder, and need share nothing else.
    const stateFolder = caller.isLocal ? settings.stateFolder : join(this.root, WORK_FOLDER);
    this.#statePath = join(stateFolder, `last_project${owner}.json`);
    this.#workingFolder = caller.isLocal ? workingFolder : this.root;
    this.#caller = caller;
  }

  /** A path that a caller has typed. */
  resolve(typed: string): string {
    return this.#confined(resolvePath(typed, this.#workingFolder));
  }

  /** Where the book of this name is, or would be. */
  pathFor(projectName: string): string {
    const slug = slugify(projectName) || `book-${shortId(derivedId(projectName))}`;
    return this.#confined(join(this.booksFolder, WINDOWS_DEVICE.test(slug) ? `${slug}-book` : slug));
  }

  paths(): string[] {
    const listed = existsSync(this.booksFolder)
      ? readdirSync(this.booksFolder)
          .sort()
          .map((name) => join(this.booksFolder, name))
      : [];
    return [...new Set([...listed, this.#last ?? this.#remembered() ?? []].flat())].filter(
      (path) => this.#mayOpen(path) && isBook(path),
    );
  }

  nameBook(path: string): string {
    return dirname(path) === this.booksFolder ? basename(path) : path;
  }

  /** The folder of a book, by slug or path; without either, of the last one. */
  find(typed: string | undefined): string {
    const last = typed === undefined ? (this.#last ?? this.#remembered()) : undefined;
    const isName = typed !== undefined && !/[\\/]|^\.+$/.test(typed);
    const candidates =
      typed === undefined
        ? [last ?? []].flat()
        : [
            ...(isName ? [this.#confined(join(this.booksFolder, typed)), this.pathFor(typed)] : []),
            this.resolve(typed),
          ];
    const found = candidates.map((path) => (basename(path) === MANIFEST ? dirname(path) : path)).find(isBook);
    if (found) return found;
    const known = nearest(
      typed ?? "",
      this.paths().map((path) => this.nameBook(path)),
      5,
    );
    throw new InputError(
      (typed ?? last) ? `There is no book at "${typed ?? last}".` : "No book has been created or loaded.",
      {
        next: `Call create_book_project or load_book_project${known.length > 0 ? `, or pass one of these as book: ${known.join(", ")}` : ""}.`,
      },
    );
  }

  /** The last book of any process. */
  findLast(): string {
    this.#last = undefined;
    return this.find(undefined);
  }

  /** Changes that `work` makes are dropped. */
  read<Result>(typed: string | undefined, work: Work<Result>): Promise<Result> {
    return this.#open(this.find(typed), work, false);
  }

  /** A read that may come upon a text for the first time, and keeps it as a version. */
  look<Result>(typed: string | undefined, work: Work<Result>): Promise<Result> {
    return this.#open(this.find(typed), work, this.#caller.canWrite);
  }

  write<Result>(typed: string | undefined, work: Work<Result>): Promise<Result> {
    return this.#open(this.find(typed), work, true);
  }

  /** Writes to a folder that need not exist yet, and makes it the last book. */
  async load<Result>(path: string, work: Work<Result>): Promise<Result> {
    const state = this.#state();
    const result = await this.#open(path, work, true);
    // An author may want to start writing by hand.
    if (!new Folder(path).has("manuscript")) mkdirSync(join(path, "manuscript"), { recursive: true });
    if (this.#caller.isLocal) this.#last = path;
    mkdirSync(dirname(this.#statePath), { recursive: true });
    const partial = `${this.#statePath}.${process.pid}`;
    writeFileSync(partial, jsonText({ ...state, path }));
    renameSync(partial, this.#statePath);
    return result;
  }

  /** As `load`. A new book is made out of sight and then moved into place, so that a kill cannot leave half of it. */
  async create<Result>(path: string, work: Work<Result>): Promise<Result> {
    const workFolder = this.#confined(join(this.booksFolder, WORK_FOLDER));
    mkdirSync(workFolder, { recursive: true });
    const made = await withFileLock(join(workFolder, "lock"), () => {
      if (existsSync(path)) return undefined;
      const staging = join(workFolder, "new");
      rmSync(staging, { recursive: true, force: true });
      const book = new Book(new Folder(staging), this.nameBook(path), emptyManifest(basename(path)));
      const result = work(book, []);
      book.save();
      renameSync(staging, path);
      return { result };
    });
    return this.load(path, made ? () => made.result : work);
  }

  #mayOpen(path: string): boolean {
    const { isLocal, restriction } = this.#caller;
    return isLocal || (!restriction && isConfined(path, this.root));
  }

  #confined(path: string): string {
    if (this.#mayOpen(path)) return path;
    throw new InputError("That path leads outside the server's books folder.", {
      next: "Name a book by its slug, or a file by its path from that folder.",
    });
  }

  async #open<Result>(path: string, work: Work<Result>, saves: boolean): Promise<Result> {
    this.#confined(path);
    const { canWrite } = this.#caller;
    const lock = join(path, WORK_FOLDER, "lock");
    if (canWrite) mkdirSync(dirname(lock), { recursive: true });
    const run = (): Result => {
      if (canWrite) finishChange(path);
      else if (hasUnfinishedChange(path))
        throw new InputError("A change to this book was interrupted, and a read-only token cannot finish it.", {
          next: "Open the book once with a token that may write.",
        });
      const folder = new Folder(path);
      const manifest = readManifest(folder);
      const name = this.nameBook(path);
      const { book, notUnderstood } = manifest
        ? { book: new Book(folder, name, manifest), notUnderstood: undefined }
        : adopt(folder, name);
      book.openPrevious = (follows) => this.#openPrevious(follows);
      const result = work(book, notUnderstood);
      if (saves) book.save();
      return result;
    };
    // A book with no lock file has never been opened for writing.
    return canWrite || existsSync(lock) ? withFileLock(lock, run) : run();
  }

  /** Without its lock, which would let two books wait for each other. Each of its files is replaced whole. */
  #openPrevious(follows: string): Book {
    const path = this.#confined(/[\\/]/.test(follows) ? follows : join(this.booksFolder, follows));
    const folder = new Folder(path);
    const manifest = readManifest(folder);
    if (!manifest)
      throw new InputError(`This book follows "${follows}", which is not there.`, {
        next: 'Call create_book_project with follows set to where it now is, or to "none".',
      });
    const book = new Book(folder, this.nameBook(path), manifest);
    book.openPrevious = (earlier) => this.#openPrevious(earlier);
    return book;
  }

  #state(): Record<string, unknown> {
    if (!existsSync(this.#statePath)) return {};
    return parseJsonFile(this.#statePath, readText(this.#statePath, MAX_TEXT_BYTES), z.record(z.string(), z.unknown()));
  }

  /** Storywright's name for the field is not documented, so any path will do. */
  #remembered(): string | undefined {
    const state = this.#state();
    const path = [state.path, ...Object.values(state)].find(
      (value) => typeof value === "string" && /[\\/]/.test(value),
    );
    return typeof path === "string" ? resolvePath(path, this.#workingFolder) : undefined;
  }
}
