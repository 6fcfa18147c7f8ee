import { lstatSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isCaptureDeclined } from "../config/capture-choice.ts";
import type { Config } from "../config/config.ts";
import { listWorktrees } from "../features/projects/code/git.ts";
import { countCommits, indexCommits } from "../features/projects/commits/index-commits.ts";
import { realPath, type Site } from "../features/projects/identity/locate.ts";
import { importBeads } from "../features/projects/importers/beads.ts";
import {
  findBeads,
  groupDecisionRecords,
  isForeign,
  listRepositoryFiles,
} from "../features/projects/importers/discover.ts";
import {
  type ImportJob,
  importDecisionRecords,
  importHostMemory,
  importInstructions,
  isInstructionFile,
} from "../features/projects/importers/index.ts";
import type { Transcript } from "../features/threads/capture/transcript.ts";
import { InputError } from "../lib/errors.ts";
import { isInside } from "../lib/paths.ts";
import { importConversations } from "./capture/conversations.ts";
import { isExcluded } from "./capture/exclusions.ts";
import type { BaseContext } from "./context.ts";

/** Something that a repository or a host already knows. */
export interface Source {
  /** How many of `noun` there are, and where. */
  count: number;
  noun: string;
  where: string;
  /** What it becomes, if that is not one for each `noun`. */
  becomes?: string;
  /** For progress. */
  bytes: number;
  take(job: ImportJob): Promise<void>;
}

/** What the agent hosts on this machine keep of some folders. */
export interface HostFiles {
  findTranscripts(folders: string[]): Promise<Transcript[]>;
  findMemory(folders: string[]): { host: string; file: string; folders: string[] }[];
}

const addSizes = (files: string[]): number => files.reduce((sum, file) => sum + statSync(file).size, 0);

async function surveyFiles(top: string): Promise<Source[]> {
  // A cloned repository's link must not bring in a file from elsewhere on this machine.
  const isOwn = (file: string): boolean =>
    isInside(top, realPath(file)) && lstatSync(realPath(file), { throwIfNoEntry: false })?.isFile() === true;
  const files = await listRepositoryFiles(top);
  const sources = [...groupDecisionRecords(top, files)].map(([where, found]): Source => {
    const records = found.filter((file) => isOwn(file) && !isInstructionFile(file));
    const take: Source["take"] = (job) => importDecisionRecords(join(top, where), records, job);
    return { count: records.length, noun: "decision record", where, bytes: addSizes(records), take };
  });
  const beads = findBeads(top);
  if (beads && isOwn(beads)) {
    const take: Source["take"] = (job) => importBeads(beads, job);
    sources.push({
      count: 1,
      noun: "beads file",
      becomes: "task",
      where: relative(top, beads),
      bytes: addSizes([beads]),
      take,
    });
  }
  const guides = files
    .filter((file) => !isForeign(file))
    .map((file) => join(top, file))
    .filter((file) => isInstructionFile(file) && isOwn(file));
  const where = [...guides.slice(0, 3).map((file) => relative(top, file)), ...(guides[3] ? ["…"] : [])].join(", ");
  const take: Source["take"] = (job) => importInstructions(guides, job);
  return [
    ...sources,
    { count: guides.length, noun: "instruction file", becomes: "memo", where, bytes: addSizes(guides), take },
  ];
}

/** A folder inside the repository may be excluded, or be another project's repository. */
async function findOwnMemory(
  { projects, config }: BaseContext,
  worktrees: string[],
  hosts: HostFiles,
): Promise<{ host: string; file: string }[]> {
  const isOwn = (site: Site): boolean =>
    !isExcluded(config, site) && (!site.repository?.top || worktrees.includes(site.repository.top));
  const own = [];
  for (const memory of hosts.findMemory(worktrees))
    if ((await Promise.all(memory.folders.map((folder) => projects.inspect(folder)))).every(isOwn)) own.push(memory);
  return own;
}

async function surveyHosts(context: BaseContext, top: string, hosts: HostFiles): Promise<Source[]> {
  const sites = await Promise.all((await listWorktrees(top)).map((folder) => context.projects.inspect(folder)));
  const folders = sites.filter((site) => !isExcluded(context.config, site)).map(({ path }) => path);
  const [transcripts, memory] = [await hosts.findTranscripts(folders), await findOwnMemory(context, folders, hosts)];
  return [...new Set([...transcripts, ...memory].map(({ host }) => host))].flatMap((where): Source[] => {
    const own = transcripts.filter(({ host }) => host === where);
    const notes = memory.filter(({ host }) => host === where);
    return [
      {
        count: own.length,
        noun: "conversation",
        becomes: "turn",
        where,
        bytes: own.reduce((sum, { bytes }) => sum + bytes, 0),
        take: (job) => importConversations(context, own, job),
      },
      {
        count: notes.length,
        noun: "memory file",
        becomes: "private memo",
        where,
        bytes: addSizes(notes.map(({ file }) => file)),
        take: (job) => importHostMemory(notes, job),
      },
    ];
  });
}

async function surveyCommits({ projects }: BaseContext, site: Site): Promise<Source> {
  const count = await countCommits(site);
  const take: Source["take"] = async ({ tally, masker }) => {
    let reported = 0;
    const onProgress = (done: number): void => {
      tally.advance(done - reported);
      reported = done;
    };
    const { added, unchanged } = await indexCommits(projects, site, { masker, onProgress });
    Object.assign(tally, { imported: added, unchanged });
  };
  return { count, noun: "commit", where: "git", bytes: count, take };
}

function findObstacle(config: Config, site: Site): string | undefined {
  if (!config.settings.capture.isOn) return "THROUGHLINE_CAPTURE is off";
  if (isExcluded(config, site)) return "THROUGHLINE_CAPTURE_EXCLUDE lists this folder";
  return isCaptureDeclined(config.home) ? "you installed with --no-capture" : undefined;
}

/** All that there is to import in the working folder's repository. `obstacle` says why the hosts' files are left out. */
export async function surveyRepository(
  context: BaseContext,
  hosts: HostFiles,
): Promise<{ sources: Source[]; obstacle: string | undefined }> {
  const site = await context.projects.inspect(undefined);
  const top = site.repository?.top;
  if (!top) throw new InputError(`${site.path} is not in a git repository.`, { next: "Run init inside one." });
  const obstacle = findObstacle(context.config, site);
  const sources = [
    ...(await surveyFiles(top)),
    await surveyCommits(context, site),
    ...(obstacle ? [] : await surveyHosts(context, top, hosts)),
  ];
  return { sources: sources.filter(({ count }) => count > 0), obstacle };
}
