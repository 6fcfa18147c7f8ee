import { existsSync } from "node:fs";
import { type Config, cacheFolderIn } from "../../config/config.ts";
import { InputError, StoreError } from "../../lib/errors.ts";
import { foldName } from "../../lib/text/fold.ts";
import type { Meaning } from "../../search/signals/closeness.ts";
import type { Caller } from "../../storage/log/caller.ts";
import { compareText } from "../../storage/log/entry.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Reader, StreamPartitions, Writer } from "../../storage/log/transaction.ts";
import type { WritableStream } from "../../storage/log/writable-stream.ts";
import { createTreeFinder, type FindTree } from "./code/working-tree.ts";
import { type RecallCounts, readRecallCounts } from "./context/recall-counts.ts";
import { type Directory, readDirectory } from "./identity/directory.ts";
import {
  type Address,
  inspectSite,
  isCheckoutOf,
  type Located,
  locateName,
  locateSite,
  type Site,
  viewFromCheckout,
} from "./identity/locate.ts";
import { draftFact, type Fact, type Location, type Project } from "./identity/profile.ts";
import type { RecentWork } from "./results.ts";
import { SharedFolder } from "./sharing/folder.ts";
import { listSharingWarnings, overlayFiles } from "./sharing/overlay.ts";
import { readSharedFiles, type SharedFiles } from "./sharing/read.ts";
import { type Checkout, shareNewNotes } from "./sharing/write.ts";
import { isUserProject, USER_ID, userProject } from "./user.ts";

const RECENT_PROJECTS = 8;

export interface WorkRequest {
  project: string;
  limit: number;
  /** The thread of the conversation in hand, which is left out. */
  except: string | undefined;
  /** Conversations on this branch come first. */
  findBranch(): string | undefined;
}

/** All that projects know of captured conversations. */
export type FindWork = (reader: Reader, request: WorkRequest) => Promise<RecentWork[]>;

export interface Reading {
  reader: Reader;
  directory: Directory;
  project: Project;
  /** The caller's clone, if the call comes from a working tree of this project. */
  clone?: Location;
  findTree?: FindTree;
  /** The caller's checkout has a `.throughline` folder. */
  hasSharedFiles?: boolean;
  listWarnings?: (() => Promise<string[]>) | undefined;
  /** What the focus means, where embeddings are on. */
  meaning?: Meaning | undefined;
  findWork?: FindWork | undefined;
  readRecalls?: () => RecallCounts;
  /** The agent host that will read the answer, if a hook asks. */
  host?: string | undefined;
  /** The thread into which that host's conversation is captured. */
  conversation?: string | undefined;
}

export interface Writing extends Reading {
  writer: Writer;
  stream: WritableStream;
  created: boolean;
  site: Site;
  findTree: FindTree;
}

/** A project's stream and partitions. Undefined before its first write. */
export async function openProject(reader: Reader, project: Project): Promise<StreamPartitions | undefined> {
  const stream = await reader.open(project.streamId);
  return stream && { stream, partitions: stream.partitions() };
}

/** The caller's notes about themselves, to be read as a project's are. */
export async function readUser(reader: Reader): Promise<Reading> {
  return { reader, directory: await readDirectory(reader), project: userProject(reader.caller) };
}

/** The streams of a project's hubs, nearest first. */
export async function openHubs({ reader, directory, project }: Reading): Promise<Stream[]> {
  const opened = await Promise.all(directory.listAncestors(project).map(({ streamId }) => reader.open(streamId)));
  return opened.flatMap((stream) => stream ?? []);
}

/** Opens a project for writing, and records its name if it is new, and any new location. */
export async function editProject(
  writer: Writer,
  project: Project,
  exists: boolean,
  newLocation?: Location,
): Promise<WritableStream> {
  if (isUserProject(project, writer.caller))
    throw new InputError(`${USER_ID} holds only notes about the user.`, { next: "Name a project." });
  if (!exists) refuseUnlisted(writer.caller, project.id);
  const stream = await writer.edit({ id: project.streamId, type: "project" });
  const locations = exists ? (newLocation ? [newLocation] : []) : project.locations;
  const facts = locations.map((body): Fact => ({ kind: "place", body }));
  if (!exists) facts.push({ kind: "name", body: { name: project.id } });
  if (facts.length > 0) await stream.appendAll(facts.map(draftFact));
  return stream;
}

/** Every project with its stream, the last changed first. */
export async function recentProjects(reader: Reader): Promise<(StreamPartitions & { project: Project })[]> {
  const projects = new Map((await readDirectory(reader)).projects.map((project) => [project.streamId, project]));
  return (await reader.streams("project"))
    .flatMap((opened) => {
      const project = projects.get(opened.stream.id);
      return project ? [{ ...opened, project }] : [];
    })
    .sort((a, b) => compareText(b.stream.updatedAt, a.stream.updatedAt) || compareText(b.stream.id, a.stream.id));
}

async function noProjectAt(reader: Reader, { path, isOnDisk }: Site): Promise<InputError> {
  const ids = (await recentProjects(reader)).slice(0, RECENT_PROJECTS).map(({ project }) => project.id);
  const choice =
    ids.length > 0 ? `or a project_id (recent: ${ids.join(", ")})` : "or call create_project_context with a project_id";
  if (!isOnDisk) {
    return new InputError("No project is named, and this server cannot see your folders.", {
      next: `Pass the repository's origin URL as path, ${choice}.`,
    });
  }
  const cause = existsSync(path) ? "is not in a git repository or a known project's folder" : "does not exist";
  return new InputError(`No project here: ${path} ${cause}.`, {
    next: `Pass the repository's folder as path, ${choice}.`,
  });
}

/** The answer is the same whether or not there is such a project. */
function refuseUnlisted({ restriction }: Caller, name: string): void {
  if (!restriction || restriction.projects.some((listed) => foldName(listed) === foldName(name))) return;
  throw new InputError(`This token is not for a project "${name}".`, {
    next: `Use ${restriction.projects.join(", ")}.`,
  });
}

function locate(directory: Directory, { project_id }: Address, site: Site, mayCreate: boolean): Located | undefined {
  return project_id ? locateName(directory, project_id, site, mayCreate) : locateSite(directory, site, mayCreate);
}

/** The stream of a project that a write can use without adding to the catalogue. */
function findSettledStream(located: Located | undefined): string | undefined {
  return located?.exists && !located.newLocation ? located.project.streamId : undefined;
}

/** From a directory that may be out of date, so that a project which it lacks is no error yet. */
function guessStream(directory: Directory, address: Address, site: Site): string | undefined {
  if (address.project_id && !directory.findByName(address.project_id)) return undefined;
  return findSettledStream(locate(directory, address, site, false));
}

/** Where a call comes from, and what is shared there. Files are read before the transaction begins. */
interface Origin {
  site: Site;
  files?: SharedFiles | undefined;
}

interface WriteOptions {
  /** An id that nothing else knows starts a project. */
  mayCreate?: boolean;
  /** The work edits other streams too, or depends on them. */
  locksStore?: boolean;
}

type Surroundings = Pick<Config, "workingFolder" | "home"> & { settings?: Pick<Config["settings"], "redact"> };

/** Runs work on the project that a call means, inside one transaction. */
export class Projects {
  readonly journal: Journal;
  /** Undefined for a caller on another machine. */
  readonly workingFolder: string | undefined;
  readonly #home: string;
  readonly #findWork: FindWork;
  readonly #redact: (text: string) => string;
  #lastDirectory: Directory | undefined;

  constructor(journal: Journal, { workingFolder, home, settings }: Surroundings, findWork: FindWork) {
    this.#findWork = findWork;
    this.journal = journal;
    this.workingFolder = journal.caller.isLocal ? workingFolder : undefined;
    this.#home = home;
    this.#redact = settings?.redact ?? String;
  }

  inspect(path: string | undefined): Promise<Site> {
    return inspectSite(path, this.workingFolder, cacheFolderIn(this.#home));
  }

  openSharedFolder(top: string): SharedFolder {
    return new SharedFolder(top, this.#home);
  }

  /** Undefined unless the call comes from a working tree of the project. */
  findCheckout({ reader, project, clone, findTree }: Reading): Omit<Checkout, "stream"> | undefined {
    const tree = clone && findTree?.(project);
    return clone && tree && { reader, project, tree, clone, folder: this.openSharedFolder(tree.top) };
  }

  readSharedFiles(folder: SharedFolder): Promise<SharedFiles> {
    return readSharedFiles(folder, { cacheFolder: cacheFolderIn(this.#home), redact: this.#redact });
  }

  /** `elsewhere` answers in place of an error where the call's folder has no project, unless it has no answer. */
  async read<Result>(
    address: Address,
    work: (reading: Reading) => Promise<Result>,
    elsewhere?: (reader: Reader) => Promise<Result | undefined>,
  ): Promise<Result> {
    const origin = await this.#inspectWithFiles(address);
    const { site } = origin;
    const { result, isNewLocation } = await this.journal.read(async (reader) => {
      const directory = await readDirectory(reader);
      if (address.project_id === USER_ID && !directory.findByName(USER_ID))
        return { result: await work(await readUser(reader)) };
      const located = locate(directory, address, site, false);
      if (located)
        return {
          result: await work(await this.#open(reader, directory, located.project, origin)),
          isNewLocation: located.newLocation,
        };
      const result = (site.isOnDisk ? existsSync(site.path) : !site.isNamed) ? await elsewhere?.(reader) : undefined;
      if (result !== undefined) return { result };
      throw await noProjectAt(reader, site);
    });
    if (isNewLocation && site.isOnDisk && this.journal.caller.canWrite) await this.#rememberLocation(address);
    return result;
  }

  /** The streams of a project, its hubs and its children. Undefined if the store does not hold it. */
  async familyAt(address: Address): Promise<string[] | undefined> {
    const site = await this.inspect(address.path);
    return this.journal.read(async (reader) => {
      const directory = await readDirectory(reader);
      const project = address.project_id
        ? directory.findByName(address.project_id)
        : locateSite(directory, site, false)?.project;
      return project?.namedAt ? directory.listFamily(project).map(({ streamId }) => streamId) : undefined;
    });
  }

  /** The first write creates the project. `mayCreate` allows that for an id that nothing else knows. */
  async write<Result>(
    address: Address,
    work: (writing: Writing) => Promise<Result>,
    mayCreate = false,
  ): Promise<Result> {
    return this.#write(address, { site: await this.inspect(address.path) }, work, { mayCreate });
  }

  /** Refuses, as a write would, if the working folder neither is a project nor can become one. */
  async requireOwnProject(): Promise<void> {
    const site = await this.inspect(undefined);
    await this.journal.read(async (reader) => {
      if (!locate(await readDirectory(reader), {}, site, true)) throw await noProjectAt(reader, site);
    });
  }

  /** As `write`, for work that may change what the repository's files say as well as what is stored. */
  async revise<Result>(
    address: Address,
    work: (writing: Writing) => Promise<Result>,
    options: WriteOptions = {},
  ): Promise<Result> {
    return this.#write(address, await this.#inspectWithFiles(address), work, options);
  }

  async #inspectWithFiles({ path }: Address): Promise<Origin> {
    const site = await this.inspect(path);
    const folder = site.repository?.top ? this.openSharedFolder(site.repository.top) : undefined;
    return { site, files: folder?.exists ? await this.readSharedFiles(folder) : undefined };
  }

  async #open(
    reader: Reader,
    directory: Directory,
    project: Project,
    { site, files }: Origin,
  ): Promise<Reading & Pick<Writing, "findTree">> {
    const findTree = createTreeFinder(directory, site);
    const reading = {
      reader,
      directory,
      project,
      findTree,
      findWork: this.#findWork,
      readRecalls: () => readRecallCounts(this.#home),
    };
    const clone = site.repository?.location;
    if (!clone || !isCheckoutOf(directory, site, project)) return reading;
    if (files) await overlayFiles(reader, project, clone, files);
    return {
      ...reading,
      clone,
      directory: viewFromCheckout(directory, site, project),
      hasSharedFiles: files !== undefined,
      listWarnings: () => listSharingWarnings(reader, project, clone, files),
    };
  }

  async #write<Result>(
    address: Address,
    origin: Origin,
    work: (writing: Writing) => Promise<Result>,
    { mayCreate = false, locksStore = false }: WriteOptions,
  ): Promise<Result> {
    const { site } = origin;
    const attempt = (locked?: string): Promise<{ result: Result } | undefined> =>
      this.journal.write(
        async (writer) => {
          const directory = await readDirectory(writer);
          this.#lastDirectory = directory;
          const located = locate(directory, address, site, mayCreate);
          if (!located) throw await noProjectAt(writer, site);
          if (locked && findSettledStream(located) !== locked) return undefined;
          const { project, exists, newLocation } = located;
          const opened = await editProject(writer, project, exists, newLocation);
          const reading = await this.#open(writer, directory, project, origin);
          const stream = reading.hasSharedFiles ? await writer.edit(opened) : opened;
          const result = await work({ ...reading, writer, stream, site, created: !exists });
          const checkout = this.findCheckout(reading);
          if (checkout) await shareNewNotes({ ...checkout, stream });
          return { result };
        },
        locked ? [locked] : undefined,
      );

    // Most writes need lock only their own stream. Which that is may change before the lock is held.
    const guess = (directory: Directory | undefined): string | undefined =>
      directory && guessStream(directory, address, site);
    const expected =
      mayCreate || locksStore
        ? undefined
        : (guess(this.#lastDirectory) ?? guess(await this.journal.read(readDirectory)));
    let done = await attempt(expected);
    while (!done) done = await attempt();
    return done.result;
  }

  /** A clone that is only read may be renamed or given another origin before its first write. */
  async #rememberLocation(address: Address): Promise<void> {
    try {
      await this.write(address, async () => {});
    } catch (error) {
      // A full disk must not keep anyone from reading.
      if (!(error instanceof StoreError)) throw error;
    }
  }
}
