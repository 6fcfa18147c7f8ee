import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { createPatch } from "diff";
import { realPath } from "../../features/projects/identity/locate.ts";
import { InputError } from "../../lib/errors.ts";

const OWNER_WRITES = 0o200;

/** A host's file, changed in memory until it is saved. It keeps its byte order mark and its line ends. */
export class TextFile {
  readonly path: string;
  readonly #stored: string;
  readonly #before: string;
  #text: string;

  /** `complete` adds what a blank or absent file needs before it can be edited. */
  constructor(path: string, complete = (text: string): string => text) {
    this.path = path;
    const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    this.#stored = bytes.toString();
    const text = this.#stored.replace(/^\ufeff/, "");
    this.#before = complete(this.#hasCrlf ? text.replaceAll("\r\n", "\n") : text);
    this.#text = this.#before;
    this.explaining(() => {
      if (!bytes.equals(Buffer.from(this.#stored))) throw new InputError("it is not UTF-8");
    });
  }

  get text(): string {
    return this.#text;
  }

  get isChanged(): boolean {
    return this.#text !== this.#before;
  }

  change(edit: (text: string) => string): void {
    this.explaining(() => {
      const edited = edit(this.#text);
      if (edited === this.#text) return;
      // Saving renames a new file over it, which neither of these would stop.
      const stat = statSync(this.path, { throwIfNoEntry: false });
      if (stat && !(stat.mode & OWNER_WRITES)) throw new InputError("it is read-only");
      if (!stat && lstatSync(this.path, { throwIfNoEntry: false })) throw new InputError("it is a broken link");
      this.#text = edited;
    });
  }

  /** The lines that change and no others, since those may hold keys. */
  difference(): string {
    const lines = createPatch("", this.#before, this.#text, "", "", { context: 0 }).split("\n").slice(4);
    return lines.filter((line) => /^[+-]/.test(line)).join("\n");
  }

  save(): void {
    const target = realPath(this.path);
    const isEmpty = /^\s*(?:\{\})?\s*$/.test(this.#text);
    // A link belongs to someone's dotfiles, and stays.
    if (isEmpty && target === this.path) {
      rmSync(target, { force: true });
      return;
    }
    const text = this.#hasCrlf ? this.#text.replaceAll("\n", "\r\n") : this.#text;
    const partial = `${target}.${process.pid}`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(partial, (this.#stored.startsWith("\ufeff") ? "\ufeff" : "") + text, { mode: 0o600 });
    chmodSync(partial, statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600);
    renameSync(partial, target);
  }

  get #hasCrlf(): boolean {
    return this.#stored.includes("\r\n") && !/(?<!\r)\n/.test(this.#stored);
  }

  protected explaining(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${this.path} cannot be changed: ${error.message}.`, {
        next: "Nothing was written. Mend it, then try again.",
      });
    }
  }
}
