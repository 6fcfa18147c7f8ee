import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { readText } from "../../../../lib/files.ts";
import { folderKey, isInside } from "../../../../lib/paths.ts";
import { derivedId } from "../../../../storage/log/entry.ts";
import type { Stream } from "../../../../storage/log/stream.ts";
import { MAX_TEXT_BYTES } from "../../../../tool/limits.ts";
import { editAnnex, openAnnex } from "../../annexes.ts";
import { readDirectory } from "../../identity/directory.ts";
import { locateSite, realPath } from "../../identity/locate.ts";
import { listAncestorFolders } from "../../identity/repository.ts";
import type { Writing } from "../../projects.ts";
import type { ImportJob } from "../sourced.ts";
import { findMemoryHost, isPersonal } from "./files.ts";
import { listLoadingHosts } from "./loaded-by.ts";
import { type Mirroring, mirrorFile, type PointFile, readReceipts } from "./mirror.ts";
import { type Point, readInstructionPoints, readMemoryPoints } from "./points.ts";

const PROJECT_SCOPE = "points";

/** A file to import, and the folder by which it is known. */
interface Found extends Pick<PointFile, "scope" | "personal"> {
  file: string;
  root: string;
  /** Stands before its path in its memos. */
  prefix: string;
  split(text: string): Point[];
  listHosts(text: string): string[];
}

const scopeFor = (folder: string): string => `${PROJECT_SCOPE}:${derivedId(folderKey(folder))}`;

async function mirror(file: PointFile, { projects, projectId, tally }: ImportJob): Promise<void> {
  const write = async ({ writer, stream: own, project }: Writing): Promise<Mirroring> => {
    const stream = file.personal ? await editAnnex(writer, own.id, "memory") : own;
    const mirroring = await mirrorFile(stream, file, await readReceipts(stream, file.scope));
    await stream.appendAll(mirroring.drafts);
    tally.targets.add(project.id);
    return mirroring;
  };
  const { changed, unchanged, overruled } = await projects.write({ project_id: projectId }, write, true);
  tally.imported += changed;
  tally.unchanged += unchanged;
  for (const label of overruled)
    tally.warn(`${label}: an edited point was left out, since its memo has been replaced or published.`);
}

async function readPoints(found: Found, path: string, { tally, masker }: ImportJob): Promise<PointFile | undefined> {
  const { file, scope, personal, prefix } = found;
  const origin = { file, item: "the whole file" };
  const text = tally.attempt(origin, () => readText(file, MAX_TEXT_BYTES));
  const { size, mtimeMs } = statSync(file);
  tally.advance(size);
  if (text === undefined) return undefined;
  // As a whole, since a key or a private passage may span several points.
  const masked = await masker.text(text);
  const points = tally.attempt(origin, () => found.split(masked));
  if (!points) return undefined;
  const hosts = found.listHosts(text);
  // A checkout dates a repository's files anew, so only one's own tell when they were written.
  const at = personal ? new Date(Math.min(mtimeMs, Date.now())).toISOString() : undefined;
  return { scope, path, name: prefix + path, points, personal, at, hosts: hosts.length > 0 ? hosts : undefined };
}

/** The files that were once imported from the same folder, and are no longer there. */
function listDeleted({ root, scope, prefix }: Found, { projects, projectId }: ImportJob): Promise<PointFile[]> {
  const listIn = async (stream: Stream | undefined, personal?: true): Promise<PointFile[]> => {
    const paths = new Set((stream ? await readReceipts(stream, scope) : []).map(({ source }) => source.file));
    const present = new Set([...paths].flatMap((path) => (existsSync(join(root, path)) ? path.toLowerCase() : [])));
    const deleted = [...paths].filter((path) => !present.has(path.toLowerCase()));
    return deleted.map((path) => ({ scope, path, name: prefix + path, points: [], personal }));
  };
  return projects.read({ project_id: projectId }, async ({ reader, project: { streamId } }) => [
    ...(await listIn(await reader.open(streamId))),
    ...(await listIn((await openAnnex(reader, streamId, "memory"))?.stream, true)),
  ]);
}

async function importFound(files: Found[], job: ImportJob): Promise<void> {
  const imported = new Map<string, Found>();
  for (const found of files) {
    const path = relative(found.root, found.file).replaceAll("\\", "/").normalize("NFC");
    const identity = `${found.scope} ${path.toLowerCase()}`;
    const other = imported.get(identity)?.file;
    if (other && other !== found.file)
      job.tally.skip({ file: found.file, item: "the whole file" }, `It has the same name as ${other}.`);
    const file = other ? undefined : await readPoints(found, path, job);
    if (!file) continue;
    await mirror(file, job);
    imported.set(identity, found);
  }
  const folders = new Map([...imported.values()].map((found) => [found.scope, found]));
  for (const found of folders.values()) for (const file of await listDeleted(found, job)) await mirror(file, job);
}

/** The top of the project's folder or working tree that holds a folder. Undefined if none does. */
async function findProjectRoot(folder: string, { projects, projectId }: ImportJob): Promise<string | undefined> {
  const site = await projects.inspect(folder);
  return projects.write(
    { project_id: projectId },
    async ({ writer, project }) => {
      if (locateSite(await readDirectory(writer), site, false)?.project.streamId !== project.streamId) return undefined;
      const isHome = (each: string): boolean => project.locations.some((seen) => seen.folder === folderKey(each));
      return site.repository?.top ?? listAncestorFolders(folder).find(isHome);
    },
    true,
  );
}

function findMemory(host: string, path: string): Found {
  const file = realPath(resolve(path));
  const root = listAncestorFolders(dirname(file)).find((folder) => basename(folder) === "memory") ?? dirname(file);
  const reading = { split: readMemoryPoints, listHosts: () => [host] };
  return { ...reading, file, root, scope: scopeFor(root), prefix: `${host} memory/`, personal: true };
}

async function findInstructions(given: string, job: ImportJob): Promise<Found> {
  const folder = realPath(dirname(resolve(given)));
  const file = realPath(resolve(given));
  const own = await findProjectRoot(folder, job);
  const root = own ?? (await job.projects.inspect(folder)).repository?.top ?? folder;
  const personal =
    [join(folder, basename(given)), file].some((path) => isPersonal(path, own !== undefined)) || undefined;
  const listHosts = (text: string): string[] => (own ? listLoadingHosts(root, file, text) : []);
  const place = own ? { scope: PROJECT_SCOPE, prefix: "" } : { scope: scopeFor(root), prefix: `${basename(root)}/` };
  const named = isInside(root, file) ? file : join(folder, basename(given));
  return { ...place, file: named, root, personal, split: readInstructionPoints, listHosts };
}

/** Mirrors each point of these files as a memo, and retires the memos of files beside them that were deleted. */
export async function importInstructions(files: string[], job: ImportJob): Promise<void> {
  const found: Found[] = [];
  for (const file of files) {
    const host = findMemoryHost(realPath(resolve(file)));
    const each = host ? findMemory(host, file) : await findInstructions(file, job);
    // A cloned repository must not get one of the user's other files shared by linking to it.
    if (each.personal || isInside(each.root, realPath(each.file))) found.push(each);
    else job.tally.skip({ file, item: "the whole file" }, `It is a link to a file outside ${each.root}.`);
  }
  await importFound(found, job);
}

/** As `importInstructions`, into the memos that only the local user sees. */
export function importHostMemory(files: { host: string; file: string }[], job: ImportJob): Promise<void> {
  return importFound(
    files.map(({ host, file }) => findMemory(host, file)),
    job,
  );
}
