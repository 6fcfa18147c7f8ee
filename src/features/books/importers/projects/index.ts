import { existsSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { readBytes } from "../../../../lib/files.ts";
import { MAX_SOURCE_BYTES, READABLE, type Reading } from "../formats/index.ts";
import { unpack } from "../formats/zip.ts";
import type { Binder } from "./binder.ts";
import { ProjectFiles } from "./files.ts";
import { readFolder } from "./folder.ts";
import { readLeanpub } from "./leanpub.ts";
import { readManuskript } from "./manuskript.ts";
import { readNovelWriter } from "./novelwriter.ts";
import { readScrivener } from "./scrivener.ts";

interface ProjectKind {
  /** The path of the file by which it is known. */
  index: RegExp;
  confirms?(files: ProjectFiles, index: string): boolean;
  read(files: ProjectFiles, index: string): Promise<Binder>;
}

/** A whole novel may be called book.txt too. */
function listsFiles(files: ProjectFiles, index: string): boolean {
  const lines = Buffer.from(files.bytes(index).subarray(0, 2000))
    .toString()
    .split(/[\r\n]/)
    .map((line) => line.trim());
  const named = lines.filter((line) => /^[^#]/.test(line) && !line.endsWith(":"));
  return named.filter((line) => READABLE.test(line)).length > named.length / 2;
}

const KINDS: ProjectKind[] = [
  { index: /^[^/]+\.scrivx$/i, read: readScrivener },
  { index: /^[^/]+\.nwx$/i, read: readNovelWriter },
  { index: /^MANUSKRIPT$/, read: readManuskript },
  { index: /^(?:manuscript\/)?book\.txt$/i, confirms: listsFiles, read: readLeanpub },
];

function openFiles(path: string, reading: Reading, confine: (path: string) => string): ProjectFiles | undefined {
  if (statSync(path).isDirectory()) return ProjectFiles.inFolder(path, reading);
  if (/\.msk$/i.test(path)) {
    // Manuskript saves a folder beside this file, or else all of it in the file.
    const [folder, bytes] = [path.slice(0, -4), readBytes(path, MAX_SOURCE_BYTES)];
    if (bytes.length < 100 && existsSync(folder)) return ProjectFiles.inFolder(confine(folder), reading);
    const entries = unpack(path, bytes);
    return new ProjectFiles(
      path,
      Object.keys(entries).filter((name) => !name.endsWith("/")),
      (name) => entries[name] ?? bytes,
      reading,
    );
  }
  const alone = new ProjectFiles(dirname(path), [basename(path)], () => readBytes(path, MAX_SOURCE_BYTES), reading);
  return findKind(alone) && ProjectFiles.inFolder(confine(dirname(path)), reading);
}

function findKind(files: ProjectFiles): { kind: ProjectKind; index: string } | undefined {
  // Of a project's file and a sync service's "conflicted copy" of it, the shorter name is its own.
  const paths = files.paths.sort((a, b) => a.length - b.length);
  for (const kind of KINDS) {
    const index = paths.find((path) => kind.index.test(path) && kind.confirms?.(files, path) !== false);
    if (index) return { kind, index };
  }
  return undefined;
}

/** A writing program's project, named by its folder or its main file, or any other folder. Undefined for a lone document. */
export async function readProject(
  path: string,
  reading: Reading,
  confine: (path: string) => string,
): Promise<Binder | undefined> {
  const files = openFiles(path, reading, confine);
  const found = files && findKind(files);
  return files && (found ? found.kind.read(files, found.index) : readFolder(files));
}
