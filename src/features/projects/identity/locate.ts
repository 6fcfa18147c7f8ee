import { existsSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { InputError } from "../../../lib/errors.ts";
import { folderKey, resolvePath } from "../../../lib/paths.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { nearest } from "../../../lib/text/nearest.ts";
import { derivedId, randomId } from "../../../storage/log/entry.ts";
import type { Directory } from "./directory.ts";
import { type Location, locationKey, newProject, type Project } from "./profile.ts";
import {
  findRepository,
  findSuperprojects,
  listAncestorFolders,
  parseRepositoryUrl,
  type Repository,
} from "./repository.ts";

/** How a call says which project it means. */
export interface Address {
  project_id?: string | undefined;
  path?: string | undefined;
}

/** What the file system says of the folder that a call comes from. */
export interface Site {
  path: string;
  isNamed: boolean;
  /** False for a URL, and for any path from another machine: this one's disk is then never looked at. */
  isOnDisk: boolean;
  repository: Repository | undefined;
  /** Where that is a submodule: the repositories that hold it, nearest first. */
  superprojects?: Repository[];
  /** Where what git says of it may be kept. */
  cacheFolder?: string | undefined;
}

export interface Located {
  project: Project;
  /** False until its first write. */
  exists: boolean;
  /** A location that the project has not been seen in before. */
  newLocation?: Location | undefined;
}

export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

/** Where desktop hosts start servers. */
function isHomeOrRoot(folder: string): boolean {
  return folder === dirname(folder) || folder === realPath(resolvePath("~", folder));
}

/** A caller on another machine has no `workingFolder`. */
export async function inspectSite(
  typed: string | undefined,
  workingFolder: string | undefined,
  cacheFolder?: string,
): Promise<Site> {
  const isNamed = typed !== undefined;
  const named = typed ? parseRepositoryUrl(typed) : undefined;
  if (named || workingFolder === undefined) return { path: "", isNamed, isOnDisk: false, repository: named };
  const path = realPath(resolvePath(typed ?? ".", workingFolder));
  const found = existsSync(path) ? await findRepository(path, cacheFolder) : undefined;
  // A home folder kept in git would otherwise claim every loose folder in it.
  const repository = found && isHomeOrRoot(found.top) && !(typed && path === found.top) ? undefined : found;
  const superprojects = repository ? await findSuperprojects(repository.top, cacheFolder) : [];
  return { path, isNamed, isOnDisk: true, repository, superprojects, cacheFolder };
}

function planProject(directory: Directory, name: string, location?: Location): Located {
  const usualId = derivedId("project", location?.origin ?? location?.root ?? foldName(name));
  const streamId = directory.findByStream(usualId) ? derivedId(usualId, location?.checkout ?? randomId()) : usualId;
  return { project: newProject(streamId, directory.freeId(name, streamId), location ? [location] : []), exists: false };
}

function projectAt(directory: Directory, location: Location, name: string): Located {
  const project = directory.findByLocation(location, name);
  if (!project) return planProject(directory, name, location);
  const isFamiliar = project.locations.some((seen) => locationKey(seen) === locationKey(location));
  return { project, exists: true, newLocation: isFamiliar ? undefined : location };
}

/** The project of the folder that a call comes from, if that is in a repository or a known project's folder. */
export function locateSite(directory: Directory, site: Site, mayCreate: boolean): Located | undefined {
  if (site.repository) return projectAt(directory, site.repository.location, site.repository.name);
  if (!site.isOnDisk) return undefined;
  const known = new Set(
    directory.projects.flatMap(({ locations, related }) => [...locations, ...related].map(({ folder }) => folder)),
  );
  // A path that is missing from a folder that is here is a slip.
  const isCandidate = (folder: string): boolean =>
    existsSync(folder) === existsSync(site.path) && !isHomeOrRoot(folder);
  const folders = listAncestorFolders(site.path).filter(isCandidate);
  const isNewHome = mayCreate && site.isNamed && existsSync(site.path) && folders[0] === site.path;
  const folder = folders.find((candidate) => known.has(folderKey(candidate))) ?? (isNewHome ? site.path : undefined);
  return folder ? projectAt(directory, { folder: folderKey(folder) }, basename(folder)) : undefined;
}

/** Whether a call comes from a working tree of this project. */
export function isCheckoutOf(directory: Directory, site: Site, { streamId }: Project): boolean {
  return Boolean(site.repository?.top) && locateSite(directory, site, false)?.project.streamId === streamId;
}

/**
 * The directory as it looks from a project's checkout, where a submodule inherits from what holds it. That is not
 * stored: another repository may hold the same submodule.
 */
export function viewFromCheckout(directory: Directory, site: Site, project: Project): Directory {
  const holders = site.superprojects?.flatMap(({ location, name }) => directory.findByLocation(location, name) ?? []);
  return holders?.length || !project.namedAt ? directory.withCheckout(project, holders ?? []) : directory;
}

/** The project with an id. Naming one never binds the caller's folder to it, unless it is that folder's own name. */
export function locateName(directory: Directory, id: string, site: Site, mayCreate: boolean): Located {
  const here = locateSite(directory, site, mayCreate);
  const project = directory.findByName(id);
  if (here && foldName(here.project.id) === foldName(id)) return here;
  // Setting up under the folder's name must not overwrite another repository that had the name first.
  const isOwnName = foldName(site.repository?.name ?? "") === foldName(id);
  if (here && mayCreate && isOwnName && project) return here;
  if (project) return { project, exists: true };

  const related = directory.projects.flatMap((hub) => hub.related).find(({ name }) => foldName(name) === foldName(id));
  const member = related && directory.findMember(related);
  if (member) return { project: member, exists: true };
  if (related) {
    const { folder, origin, root, checkout } = related;
    const isHere = checkout || origin || (site.isOnDisk && existsSync(resolvePath(folder, site.path)));
    return planProject(directory, related.name, isHere ? { folder, origin, root, checkout } : undefined);
  }
  if (mayCreate) return planProject(directory, id);

  const ids = nearest(
    id,
    directory.projects.map((known) => known.id),
    5,
  );
  const choose = ids.length > 0 ? `The nearest ids are ${ids.join(", ")}. Pass one as project_id, or call` : "Call";
  throw new InputError(`There is no project "${id}".`, { next: `${choose} create_project_context to start it.` });
}
