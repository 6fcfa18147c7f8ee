import { existsSync } from "node:fs";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import { locateSite, type Site } from "../../features/projects/identity/locate.ts";
import { readBranch } from "../../features/projects/identity/repository.ts";
import { type CaptureJob, captureTranscript, type Destination } from "../../features/threads/capture/capture.ts";
import type { Transcript } from "../../features/threads/capture/transcript.ts";
import { InputError } from "../../lib/errors.ts";
import type { Tally } from "../../lib/importing.ts";
import type { Masker } from "../../tool/masking/masker.ts";
import type { BaseContext } from "../context.ts";
import { createExclusionCheck, isExcluded } from "./exclusions.ts";

/** Whether a folder is in a repository, or in the folder of a known project. */
async function hasProject({ journal }: BaseContext, site: Site): Promise<boolean> {
  if (site.repository || !existsSync(site.path)) return site.repository !== undefined;
  return locateSite(await journal.read(readDirectory), site, false) !== undefined;
}

/** The project of the first of these folders that has one. `excluded` if any of them is. */
async function findDestination(
  context: BaseContext,
  folders: (string | undefined)[],
): Promise<Destination | "excluded" | undefined> {
  const { projects, config } = context;
  const sites = await Promise.all(folders.flatMap((folder) => (folder ? projects.inspect(folder) : [])));
  if (sites.some((site) => isExcluded(config, site))) return "excluded";
  for (const site of sites) {
    if (!(await hasProject(context, site))) continue;
    const openProject = (): Promise<string> => projects.write({ path: site.path }, async ({ stream }) => stream.id);
    const top = site.repository?.top;
    return { top: top ?? site.path, branch: top && readBranch(top), openProject };
  }
  return undefined;
}

/** For a hook: the conversation belongs where the host works now, or else where it began. */
export async function captureConversation(context: BaseContext, transcript: Transcript, masker: Masker): Promise<void> {
  const locate: CaptureJob["locate"] = async (began) => {
    const found = await findDestination(context, [context.config.workingFolder, began]);
    return found === "excluded" ? undefined : found;
  };
  await captureTranscript(transcript, {
    journal: context.journal,
    masker,
    locate,
    excludes: createExclusionCheck(context),
  });
}

export interface ConversationImport {
  tally: Tally;
  masker: Masker;
  /** Created if it is new. By default each conversation's own project, or else that of the working folder. */
  projectId: string | undefined;
}

/** Earlier conversations. One that belongs to no project is kept all the same, since the user has asked for it. */
export async function importConversations(
  context: BaseContext,
  transcripts: Transcript[],
  { tally, masker, projectId }: ConversationImport,
): Promise<void> {
  const { journal, projects, config } = context;
  const openNamed = (): Promise<string> =>
    projects.write({ project_id: projectId }, async ({ stream }) => stream.id, true);
  const excludes = createExclusionCheck(context);
  // The oldest first, so that a fork does not take the turns of its source.
  for (const transcript of transcripts.toSorted((a, b) => a.changedAt - b.changedAt)) {
    const locate: CaptureJob["locate"] = async (began) => {
      const own = await findDestination(context, [began]);
      if (own === "excluded") throw new InputError("THROUGHLINE_CAPTURE_EXCLUDE lists its folder.");
      const top = own?.top ?? began;
      if (projectId) return { top, openProject: openNamed };
      const here = own ?? (await findDestination(context, [config.workingFolder]));
      return { top, openProject: async () => (typeof here === "object" ? here.openProject() : undefined) };
    };
    const captured = await captureTranscript(transcript, { journal, masker, locate, excludes }).catch(
      (error: unknown) => tally.skipIfBad({ file: transcript.name, item: "the whole file" }, error),
    );
    if (captured?.threadId) tally.targets.add(captured.threadId);
    tally.imported += captured?.added ?? 0;
    if (captured?.added === 0) tally.unchanged++;
    tally.advance(transcript.bytes);
  }
}
