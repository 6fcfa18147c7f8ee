import { CITING_DECISION_KEY } from "../notes/notes.ts";
import { openProject, type Reading } from "../projects.ts";
import type { RecentWork } from "../results.ts";

const FILES_PER_CONVERSATION = 10;

/** What git says has changed, then what the last conversations edited. None if no decision cites a file. */
export async function findChangedFiles({ reader, project, findTree }: Reading, work: RecentWork[]): Promise<string[]> {
  const own = await openProject(reader, project);
  if (!own || (await own.stream.findPositionsWith(CITING_DECISION_KEY, 1)).length === 0) return [];
  const edited = work.flatMap(({ files }) => files.slice(0, FILES_PER_CONVERSATION));
  return [...new Set([...(findTree?.(project)?.listChanges() ?? []), ...edited])];
}
