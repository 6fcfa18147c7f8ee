import { type Dirent, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, InputError } from "../../../lib/errors.ts";
import { compareText } from "../../../storage/log/entry.ts";
import { realPath } from "../identity/locate.ts";
import { MAX_SHARED_FILES, readShortId, SHARED_FOLDER, SUBFOLDERS } from "./format.ts";

export interface Listing {
  /** From the shared folder, the earliest first. */
  files: { name: string; kind: string }[];
  warnings: string[];
}

const KINDS = new Map([...SUBFOLDERS].map(([kind, folder]) => [folder, kind]));

/** Quoted, since a file's name is text from the repository. */
export const warnOf = (name: string, cause: string): string =>
  `${JSON.stringify([SHARED_FOLDER, name].filter(Boolean).join("/"))} was passed over. ${cause}`;

/** One working tree's `.throughline`. No link in it is followed, for reading or for writing. */
export class SharedFolder {
  readonly top: string;
  readonly path: string;
  readonly #home: string;

  constructor(top: string, home: string) {
    this.top = top;
    this.path = join(top, SHARED_FOLDER);
    this.#home = home;
  }

  get exists(): boolean {
    return lstatSync(this.path, { throwIfNoEntry: false }) !== undefined && !this.#isDataFolder;
  }

  list(): Listing {
    const listing: Listing = { files: [], warnings: [] };
    const listPlain = (name: string): Dirent[] => {
      try {
        this.#refuseLink(name);
        return readdirSync(join(this.path, name), { withFileTypes: true });
      } catch (error) {
        listing.warnings.push(
          warnOf(name, error instanceof InputError ? "It is a link or a file, not a folder." : "It cannot be read."),
        );
        return [];
      }
    };
    for (const { name: folder } of this.exists ? listPlain("") : []) {
      const kind = KINDS.get(folder.toLowerCase());
      for (const item of kind ? listPlain(folder) : []) {
        const name = `${folder}/${item.name}`;
        if (!kind || !/^[^.].*\.md$/is.test(item.name)) continue;
        if (item.isFile()) listing.files.push({ name, kind });
        else listing.warnings.push(warnOf(name, "It is a link or a folder, not a file."));
      }
    }
    listing.files.sort((a, b) => compareText(basename(a.name), basename(b.name)));
    const excess = listing.files.splice(0, Math.max(0, listing.files.length - MAX_SHARED_FILES)).length;
    if (excess > 0)
      listing.warnings.push(
        `${SHARED_FOLDER} has over ${MAX_SHARED_FILES} files. The earliest ${excess} were passed over.`,
      );
    return listing;
  }

  /** The short ids that have a file, going by names alone. */
  listIds(): Set<string> {
    return new Set(this.list().files.flatMap(({ name }) => readShortId(name) ?? []));
  }

  /** Throws unless files can be put here. */
  check(): void {
    if (this.#isDataFolder)
      throw new InputError(`${this.path} is Throughline's data folder, so notes cannot be shared there.`);
    for (const name of ["", ...KINDS.keys()]) this.#refuseLink(name);
  }

  /** A file that is there already stays as it is. */
  add(name: string, text: string): void {
    const path = join(this.path, name);
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(path, text, { flag: "wx" });
    } catch (error) {
      if (errorCode(error) === "EEXIST") return;
      rmSync(path, { force: true });
      throw error;
    }
  }

  /** `name` is from `list`. */
  remove(name: string): void {
    rmSync(join(this.path, name), { force: true });
  }

  /** As where a home folder is kept in git. */
  get #isDataFolder(): boolean {
    return this.path === realPath(this.#home);
  }

  #refuseLink(name: string): void {
    if (lstatSync(join(this.path, name), { throwIfNoEntry: false })?.isDirectory() === false)
      throw new InputError(`${join(this.path, name)} is a link or a file.`, {
        next: "Remove it: only a plain folder is written to.",
      });
  }
}
