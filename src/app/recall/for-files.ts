import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findCitingNotes } from "../../features/projects/code/citing-notes.ts";
import { realPath } from "../../features/projects/identity/locate.ts";
import { listAncestorFolders } from "../../features/projects/identity/repository.ts";
import type { Reading } from "../../features/projects/projects.ts";
import type { BaseContext } from "../context.ts";
import { frame, recallNote } from "./frame.ts";
import { type Audience, readForRecall } from "./operation.ts";

const FILE_TOKENS = 200;
const MAX_FILES = 20;

/** A file that is about to be written may not be there yet, nor its folder. */
function findFolder(file: string): string {
  return listAncestorFolders(dirname(file)).find((folder) => existsSync(folder)) ?? dirname(file);
}

/** The current notes that cite any of these files, or a folder above one. The paths are absolute. */
export function recallForFiles(context: BaseContext, audience: Audience, paths: string[]): Promise<string> {
  const { state } = audience;
  const files = paths
    .slice(0, MAX_FILES)
    .map((file) => join(realPath(findFolder(file)), relative(findFolder(file), file)));
  const recall = async (reading: Reading): Promise<string> => {
    state.record("touched", files);
    const { given } = state;
    const records = (await findCitingNotes(reading, files))
      .map((show) => recallNote(show))
      .filter(({ id }) => !given.has(id));
    return frame(records, {
      maxTokens: FILE_TOKENS,
      claim: (ids) => state.claim(ids),
      describeRest: (count) => `${count} more: search_memory with files.\n`,
    });
  };
  // The file may be in another repository than the one in which the host works.
  return readForRecall(context, audience, recall, findFolder(files[0] ?? "."));
}
