import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findCitingNotes } from "../../features/projects/code/citing-notes.ts";
import { realPath } from "../../features/projects/identity/locate.ts";
import { findWorkingTop, listAncestorFolders } from "../../features/projects/identity/repository.ts";
import { InputError } from "../../lib/errors.ts";
import type { BaseContext } from "../context.ts";
import { frame, type Recalled, recallNote } from "./frame.ts";
import { type Audience, claimRecalled, readForRecall } from "./operation.ts";

const FILE_TOKENS = 200;

/** The top of a folder's repository, or else the nearest folder that is there: a new file's may not be yet. */
function findTop(folder: string): string {
  return findWorkingTop(folder) ?? listAncestorFolders(folder).find((each) => existsSync(each)) ?? folder;
}

/** Follows the links in a path as far as `ancestor`. */
const resolveLinks = (file: string, ancestor: string): string => join(realPath(ancestor), relative(ancestor, file));
const toRealFile = (file: string): string =>
  resolveLinks(file, listAncestorFolders(file).find((each) => existsSync(each)) ?? file);

function ignoreNoProject(error: unknown): void {
  if (!(error instanceof InputError)) throw error;
}

/** The current notes that cite any of these files, or a folder above one. The paths are absolute. */
export async function recallForFiles(context: BaseContext, audience: Audience, paths: string[]): Promise<string> {
  const { state } = audience;
  const real = paths.map(toRealFile);
  // A note may cite a link, or what it leads to.
  const files = [...new Set([...paths.map((file) => resolveLinks(file, findTop(dirname(file)))), ...real])];
  // A file may be in another repository than the host's, or in one inside it, such as a submodule. Either may cite it.
  const ownTop = findTop(realPath(context.config.workingFolder));
  const tops = new Set([ownTop, ...files.map((file) => findTop(dirname(file)))]);
  const records = new Map<string, Recalled>();
  let ownProject: string | undefined;
  for (const top of tops) {
    const found = await readForRecall(
      context,
      audience,
      (reading) => {
        if (top === ownTop) ownProject = reading.project.id;
        return findCitingNotes(reading, files, ownProject);
      },
      top,
    ).catch(ignoreNoProject);
    for (const record of found?.map((show) => recallNote(show)) ?? []) records.set(record.id, record);
  }
  if (ownProject) state.record("touched", real);
  for (const id of state.given) records.delete(id);
  const fresh = [...records.values()];
  return frame(fresh, {
    maxTokens: FILE_TOKENS,
    claim: (ids) => claimRecalled(context, audience, fresh, ids),
    describeRest: (count) => `${count} more: search_memory with files.\n`,
  });
}
