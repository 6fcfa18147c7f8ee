import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import * as v from "valibot";
import { readCacheFile, writeCacheFile } from "../../../lib/cache-file.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import { stampFiles } from "../identity/lineage.ts";
import { type SharedFolder, warnOf } from "./folder.ts";
import { SHARED_FORMAT, SharedNote } from "./format.ts";

const CACHED_FOLDERS = 8;
const CACHE_PREFIX = "shared-";

/** What each file said when it was last read: a note, or why it is none. */
const Parsed = v.array(v.object({ name: v.string(), stamp: v.string(), said: v.union([SharedNote, v.string()]) }));
type Parsed = v.InferOutput<typeof Parsed>;

export interface SharedFiles {
  /** By file. It is the same object for as long as no file changes. */
  notes: Map<string, SharedNote>;
  warnings: string[];
}

export interface ReadingAids {
  cacheFolder: string;
  redact(text: string): string;
}

const known = new LRUCache<string, { parsed: Parsed; files: SharedFiles }>({ max: CACHED_FOLDERS });

function collect(parsed: Parsed): SharedFiles {
  const files: SharedFiles = { notes: new Map(), warnings: [] };
  const ids = new Set<string>();
  for (const { name, said } of parsed) {
    if (typeof said === "string") files.warnings.push(warnOf(name, said));
    else if (ids.has(said.id)) files.warnings.push(warnOf(name, "Another file has the same id."));
    else files.notes.set(name, said);
    if (typeof said !== "string") ids.add(said.id);
  }
  return files;
}

/** Only files that have changed are parsed. A hook is a new process each time, so the rest is kept on disk too. */
export async function readSharedFiles(
  folder: SharedFolder,
  { cacheFolder, redact }: ReadingAids,
): Promise<SharedFiles> {
  const listing = folder.list();
  const cacheFile = join(cacheFolder, `${CACHE_PREFIX}${derivedId(folder.top, SHARED_FORMAT)}.json`);
  const last = known.get(cacheFile);
  const before = new Map((last?.parsed ?? readCacheFile(cacheFile, Parsed))?.map((file) => [file.name, file]));
  const parsed: Parsed = [];
  let parse: ((path: string, kind: string) => Promise<SharedNote | string>) | undefined;
  for (const { name, kind } of listing.files) {
    const stamp = stampFiles(folder.path, [name]);
    let said = before.get(name)?.stamp === stamp ? before.get(name)?.said : undefined;
    if (said === undefined) {
      parse ??= await (await import("./parse.ts")).createParser(redact);
      said = await parse(join(folder.path, name), kind);
    }
    parsed.push({ name, stamp, said });
  }
  const isChanged = parse !== undefined || parsed.length !== before.size;
  if (isChanged) writeCacheFile(cacheFile, parsed);
  const files = last && !isChanged ? last.files : collect(parsed);
  known.set(cacheFile, { parsed, files });
  return { notes: files.notes, warnings: [...listing.warnings, ...files.warnings] };
}

/** They hold the files' text. */
export function dropCachedFiles(cacheFolder: string): void {
  const names = existsSync(cacheFolder) ? readdirSync(cacheFolder) : [];
  for (const name of names) if (name.startsWith(CACHE_PREFIX)) rmSync(join(cacheFolder, name), { force: true });
}
