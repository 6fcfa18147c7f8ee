import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { InputError } from "../../../../lib/errors.ts";
import { readBytes } from "../../../../lib/files.ts";
import { decode, MAX_SOURCE_BYTES, type Reading } from "../formats/index.ts";

const MAX_FILES = 20_000;

/** A project's files, on disk or in an archive. Only these can be read, whatever paths the project names. */
export class ProjectFiles {
  readonly root: string;
  readonly reading: Reading;
  readonly #paths: Map<string, string>;
  readonly #load: (path: string) => Uint8Array;

  constructor(root: string, paths: string[], load: (path: string) => Uint8Array, reading: Reading) {
    this.root = root;
    this.reading = { ...reading, isOneOfMany: true };
    this.#paths = new Map(paths.map((path) => [path, path]));
    for (const path of paths) if (!this.#paths.has(fold(path))) this.#paths.set(fold(path), path);
    this.#load = load;
  }

  /** Links are not followed. Editors leave lock files and backups beside their documents, which are left out too. */
  static inFolder(root: string, reading: Reading): ProjectFiles {
    const paths: string[] = [];
    const visit = (folder: string): void => {
      for (const item of readdirSync(folder, { withFileTypes: true }).filter(
        ({ name }) => !/^(?:\.|~\$)|\.prev\.md$/.test(name),
      )) {
        if (item.isDirectory()) visit(join(folder, item.name));
        else if (item.isFile()) paths.push(relative(root, join(folder, item.name)).replaceAll("\\", "/"));
        if (paths.length > MAX_FILES) throw new InputError(`${root} is over the limit of ${MAX_FILES} files.`);
      }
    };
    visit(root);
    return new ProjectFiles(root, paths, (path) => readBytes(join(root, path), MAX_SOURCE_BYTES), reading);
  }

  get paths(): string[] {
    return [...new Set(this.#paths.values())];
  }

  /** A path as it is spelled here. */
  find(path: string): string | undefined {
    return this.#paths.get(path) ?? this.#paths.get(fold(path));
  }

  bytes(path: string): Uint8Array {
    const found = this.find(path);
    if (!found) throw new InputError(`${this.root} has no file ${path}.`);
    return this.#load(found);
  }

  text(path: string): string {
    return decode(`${this.root}/${path}`, this.bytes(path), this.reading);
  }
}

const fold = (path: string): string => path.normalize("NFC").toLowerCase();
