import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { decodeText, readBytes } from "../../../lib/files.ts";
import { jsonText, parseJsonFile } from "../../../lib/json.ts";
import { type Change, hashContent, makeChange, setAsideName, WORK_FOLDER } from "./commit.ts";

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const CACHED_BYTES = 12 * 1024 * 1024;
const GENERATED = `${WORK_FOLDER}/generated.json`;

// Comparing bytes costs far less than hashing and decoding them, and unlike a file's time it cannot mislead.
const lastReads = new LRUCache<string, { bytes: Buffer; digest: string; text: string }>({
  maxSize: CACHED_BYTES,
  sizeCalculation: ({ bytes }) => bytes.length + 1,
});

function readAfresh(path: string): { digest: string; text: string } {
  const bytes = readBytes(path, MAX_FILE_BYTES);
  const last = lastReads.get(path);
  if (last?.bytes.equals(bytes)) return last;
  const read = { bytes, digest: hashContent(bytes), text: decodeText(path, bytes) };
  lastReads.set(path, read);
  return read;
}

/** `Chapter-1-Draft.MD` is the file that is meant by `chapter-01-draft.md`. */
export const looseName = (name: string): string =>
  name
    .normalize("NFC")
    .toLowerCase()
    .replace(/^chapter-0+(?=\d)/, "chapter-");

/** The same for a text that git or an editor has given other line ends or a byte order mark. */
const hashLoosely = (content: string | Uint8Array): string =>
  hashContent(Buffer.from(content).toString().replaceAll("\r", "").trim());

/** A book's files while its lock is held. Changes are collected, and made together by `commit`. */
export class Folder {
  readonly path: string;
  readonly #listings = new Map<string, Map<string, string>>();
  /** The hash of each file as it was read. Only that may be overwritten. */
  readonly #seen = new Map<string, string>();
  readonly #writes = new Map<string, Change>();
  readonly #moves: Change[] = [];
  readonly #creations: Change[] = [];
  #generated: string[] | undefined;

  constructor(path: string) {
    this.path = path;
  }

  list(folder: string): string[] {
    return [...this.#listing(this.locate(folder)).values()];
  }

  /** A path as it is spelled on disk. */
  locate(path: string): string {
    if (path === ".") return path;
    const parent = this.locate(posix.dirname(path));
    const name = posix.basename(path);
    const listing = this.#listing(parent);
    return posix.join(parent, listing.get(looseName(name)) ?? name);
  }

  absolute(path: string): string {
    return join(this.path, this.locate(path));
  }

  has(path: string): boolean {
    return this.#listing(this.locate(posix.dirname(path))).has(looseName(posix.basename(path)));
  }

  /** As it will be after the writes so far. Moves do not show until they are made. */
  read(path: string): string | undefined {
    const written = this.#writes.get(this.locate(path))?.content;
    if (typeof written === "string") return written;
    if (!this.has(path)) return undefined;
    const { digest, text } = readAfresh(this.absolute(path));
    this.#seen.set(this.locate(path), digest);
    return text;
  }

  readJson<Value>(path: string, schema: z.ZodType<Value>): Value | undefined {
    const text = this.read(path);
    return text === undefined ? undefined : parseJsonFile(this.absolute(path), text, schema);
  }

  /** Replaces the file as it was read. If it has been saved since, and `yields`, it stays. */
  write(path: string, content: string | Uint8Array, yields = false): void {
    const to = this.locate(path);
    this.#writes.set(to, { to, content, replaces: this.#seen.get(to), yields });
  }

  /** A text with the byte order mark and line ends of the file that it is to replace. */
  spellLike(path: string, text: string): string {
    const old = this.has(path) ? readFileSync(this.absolute(path), "utf8") : "";
    const lines = /^[^\n]*\r\n/.test(old) ? text.replaceAll("\n", "\r\n") : text;
    return old.startsWith("\ufeff") ? `\ufeff${lines}` : lines;
  }

  writeJson(path: string, value: unknown): void {
    const text = jsonText(value);
    if (this.read(path) !== text) this.write(path, text);
  }

  /** Writes a file under a name that it has only after the moves. */
  create(path: string, content: string): void {
    this.#refuseTaken(path, new Set(this.#moves.map(({ from }) => from)));
    this.#creations.push({ to: this.#fresh(path), content });
  }

  /** Whether a file is as we generated it. */
  isGenerated(path: string): boolean {
    return this.has(path) && this.#generatedHashes().includes(hashLoosely(readFileSync(this.absolute(path))));
  }

  /** Writes a file that can be made again. If the one that is there is not ours, it is set aside. */
  generate(path: string, content: string | Uint8Array): void {
    const hashes = this.#generatedHashes();
    const before = this.has(path) ? readFileSync(this.absolute(path)) : undefined;
    const index = before ? hashes.indexOf(hashLoosely(before)) : -1;
    const replaces = before && index >= 0 ? hashContent(before) : undefined;
    hashes.splice(index, Number(index >= 0), hashLoosely(content));
    this.#writes.set(this.locate(path), { to: this.locate(path), content, replaces });
    this.write(GENERATED, JSON.stringify(hashes));
  }

  generateJson(path: string, value: unknown): void {
    // One that was broken by hand is never replaced.
    this.readJson(path, z.unknown());
    this.generate(path, jsonText(value));
  }

  /** Answers where it will be. */
  setAside(name: string, content: string): string {
    const path = setAsideName(name);
    this.write(path, content);
    return join(this.path, path);
  }

  /** Sets a text aside at once, whatever state the book is in. */
  rescue(name: string, content: string): string {
    const path = this.setAside(name, content);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Renames files all at once, so each may take another's name. */
  move(moves: { from: string; to: string }[]): void {
    const leaving = new Set(moves.map(({ from }) => this.locate(from)));
    for (const { to } of moves) this.#refuseTaken(to, leaving);
    this.#moves.push(...moves.map(({ from, to }) => ({ from: this.locate(from), to: this.#fresh(to) })));
  }

  /** What was written under a name that is moving follows the move. */
  commit(): void {
    const writes = [...this.#writes.values()].map((write) => ({
      ...write,
      to: this.#moves.find(({ from }) => from === write.to)?.to ?? write.to,
    }));
    makeChange(this.path, [...this.#moves, ...writes, ...this.#creations]);
  }

  #fresh(path: string): string {
    return posix.join(this.locate(posix.dirname(path)), posix.basename(path));
  }

  #refuseTaken(path: string, leaving: Set<string | undefined>): void {
    if (!this.has(path) || leaving.has(this.locate(path))) return;
    throw new InputError(`${this.absolute(path)} belongs to no chapter, and its name is needed.`, {
      next: "Move it away, or add a chapter at the end to adopt it.",
    });
  }

  #generatedHashes(): string[] {
    this.#generated ??= this.readJson(GENERATED, z.array(z.string())) ?? [];
    return this.#generated;
  }

  #listing(folder: string): Map<string, string> {
    let listing = this.#listings.get(folder);
    if (!listing) {
      const names = existsSync(join(this.path, folder)) ? readdirSync(join(this.path, folder)) : [];
      // Of two spellings, ours sorts last and wins.
      listing = new Map(
        names.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).map((name) => [looseName(name), name]),
      );
      this.#listings.set(folder, listing);
    }
    return listing;
  }
}
