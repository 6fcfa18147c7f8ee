import type { Entry } from "../../../storage/log/entry.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import type { Location, Project } from "../identity/profile.ts";
import type { SharedFiles } from "./read.ts";
import { readSharing } from "./state.ts";
import { toEntries } from "./trust.ts";

/** Most calls find both the files and the project as the last one did. */
const lastBuilt = new WeakMap<SharedFiles["notes"], { state: string; entries: Entry[] }>();

/** Has a transaction read a project as if it also held what the files say. */
export async function overlayFiles(
  reader: Reader,
  project: Project,
  clone: Location,
  { notes }: SharedFiles,
): Promise<void> {
  if (notes.size === 0) return;
  const stream = await reader.open(project.streamId);
  const sharing = await readSharing(reader, project, clone);
  const sharedUpTo = sharing?.position ?? 0;
  const state = [project.streamId, stream?.position, stream?.updatedAt, sharedUpTo].join();
  const last = lastBuilt.get(notes);
  const entries = last?.state === state ? last.entries : await toEntries(stream, [...notes.values()], sharedUpTo);
  lastBuilt.set(notes, { state, entries });
  if (entries.length > 0) await reader.overlay({ id: project.streamId, type: "project" }, entries);
}

export async function listSharingWarnings(
  reader: Reader,
  project: Project,
  clone: Location,
  files: SharedFiles | undefined,
): Promise<string[]> {
  const { failure, isOff } = (await readSharing(reader, project, clone)) ?? {};
  return [
    ...(failure && !isOff ? [`The latest notes are saved, but not shared yet. ${failure}`] : []),
    ...(files?.warnings ?? []),
  ];
}
