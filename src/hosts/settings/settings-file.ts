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
import { isDeepStrictEqual } from "node:util";
import { createPatch } from "diff";
import { stripComments } from "jsonc-parser";
import { realPath } from "../../features/projects/identity/locate.ts";
import { InputError } from "../../lib/errors.ts";
import * as json from "./json-edits.ts";
import * as toml from "./toml-edits.ts";
import { valueAt } from "./value-at.ts";

type Path = (string | number)[];

const OWNER_WRITES = 0o200;

/** A host's file, changed in memory until it is saved. It keeps its byte order mark and its line ends. */
export class SettingsFile {
  readonly path: string;
  readonly #format: typeof json;
  readonly #stored: string;
  readonly #before: string;
  #text: string;

  constructor(path: string) {
    this.path = path;
    this.#format = path.endsWith(".toml") ? toml : json;
    const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    this.#stored = bytes.toString();
    const text = this.#stored.replace(/^\ufeff/, "");
    const plain = this.#hasCrlf ? text.replaceAll("\r\n", "\n") : text;
    const isBlank = this.#format === json && stripComments(plain).trim() === "";
    this.#before = isBlank ? `${plain.trim() && `${plain.trimEnd()}\n`}{}\n` : plain;
    this.#text = this.#before;
    this.#explaining(() => {
      if (!bytes.equals(Buffer.from(this.#stored))) throw new InputError("it is not UTF-8");
      this.#format.read(this.#text);
    });
  }

  get isChanged(): boolean {
    return this.#text !== this.#before;
  }

  at(path: Path): unknown {
    return valueAt(this.#format.read(this.#text), path);
  }

  /** Empty unless the value there is a list. */
  listAt(path: Path): unknown[] {
    const value = this.at(path);
    return Array.isArray(value) ? value : [];
  }

  set(path: Path, value: unknown): void {
    const plain: unknown = JSON.parse(JSON.stringify(value));
    if (!isDeepStrictEqual(this.at(path), plain)) this.#change(() => this.#format.set(this.#text, path, plain));
  }

  remove(path: Path): void {
    if (this.at(path) !== undefined) this.#change(() => this.#format.remove(this.#text, path));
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

  #change(edited: () => string): void {
    this.#text = this.#explaining(() => {
      // Saving renames a new file over it, which neither of these would stop.
      const stat = statSync(this.path, { throwIfNoEntry: false });
      if (stat && !(stat.mode & OWNER_WRITES)) throw new InputError("it is read-only");
      if (!stat && lstatSync(this.path, { throwIfNoEntry: false })) throw new InputError("it is a broken link");
      return edited();
    });
  }

  #explaining<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${this.path} cannot be changed: ${error.message}.`, {
        next: "Nothing was written. Mend it, then try again.",
      });
    }
  }
}
