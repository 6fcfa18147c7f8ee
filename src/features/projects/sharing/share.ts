import { InputError } from "../../../lib/errors.ts";
import { SUMMARY, selectNotePartitions } from "../notes/notes.ts";
import type { Projects, Reading } from "../projects.ts";
import { MAX_SHARED_FILES, type SharedNote } from "./format.ts";
import { readSharing, saveSharing } from "./state.ts";
import { type Checkout, planFiles, writeFiles } from "./write.ts";

export interface SharePlan {
  projectId: string;
  folder: string;
  isOn: boolean;
  /** By name, from that folder. */
  files: Map<string, SharedNote>;
  warnings: string[];
}

function requireCheckout(projects: Projects, reading: Reading): Omit<Checkout, "stream"> {
  const checkout = projects.findCheckout(reading);
  if (!checkout) throw new InputError("Notes are shared through git, and this folder is in no repository.");
  return checkout;
}

async function planAll(checkout: Checkout): Promise<Map<string, SharedNote>> {
  const { stream, folder } = checkout;
  folder.check();
  const all = stream.partitions();
  const partitions = [...selectNotePartitions(all, () => true), ...all.filter(({ name }) => name === SUMMARY)];
  const files = await planFiles(
    checkout,
    await stream.latest(partitions, { limit: Number.MAX_SAFE_INTEGER, isFromStart: true }),
    false,
  );
  if (files.size + folder.listIds().size > MAX_SHARED_FILES)
    throw new InputError(`That would be over the limit of ${MAX_SHARED_FILES} files. Nothing was written.`, {
      next: "Use a remote or a server for a project of this size.",
    });
  return files;
}

/** What `startSharing` would write in the working folder's repository. */
export function planSharing(projects: Projects): Promise<SharePlan> {
  return projects.read({}, async (reading) => {
    const checkout = requireCheckout(projects, reading);
    const stream = await reading.reader.open(reading.project.streamId);
    const sharing = await readSharing(reading.reader, reading.project, checkout.clone);
    const isOn = sharing !== undefined && !sharing.isOff;
    const files = stream ? await planAll({ ...checkout, stream }) : new Map();
    const clash =
      "If another worktree has these files uncommitted, commit them there instead: git would refuse to merge this branch into it.";
    return {
      projectId: reading.project.id,
      folder: checkout.folder.path,
      isOn,
      files,
      warnings: [...((await reading.listWarnings?.()) ?? []), ...(isOn && files.size > 0 ? [clash] : [])],
    };
  });
}

/** Writes every file that is missing, and has later writes keep them current. Answers how many it wrote. */
export function startSharing(projects: Projects): Promise<number> {
  return projects.revise({}, async (writing) => {
    const checkout = { ...requireCheckout(projects, writing), stream: writing.stream };
    const files = await planAll(checkout);
    writeFiles(checkout, files);
    saveSharing(writing.writer, writing.project, checkout.clone, { position: writing.stream.position });
    return files.size;
  });
}

/** Answers whether it was on. */
export async function stopSharing(projects: Projects): Promise<boolean> {
  const { project, clone } = await projects.read({}, async (reading) => requireCheckout(projects, reading));
  return projects.journal.write(async (writer) => {
    const sharing = await readSharing(writer, project, clone);
    if (sharing) saveSharing(writer, project, clone, { position: sharing.position, isOff: true });
    return sharing !== undefined && !sharing.isOff;
  });
}
