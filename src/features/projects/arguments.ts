import * as z from "zod";
import { limitedList, Name, Path } from "../../tool/arguments.ts";
import { readPriority } from "./tasks/fields.ts";

const PROJECT_DOC = "The project's id. By default, the project at `path`.";
const PATH_DOC = "The folder that you work in, or for a remote server the URL of its repository's origin.";

export const address = {
  project_id: Name.optional().describe("Default: the project at path.").meta({ doc: PROJECT_DOC }),
  path: Path.optional().describe("The folder you work in.").meta({ doc: PATH_DOC }),
};

/** The tools that are called first explain these two. */
export const briefAddress = {
  project_id: Name.optional().meta({ doc: PROJECT_DOC }),
  path: Path.optional().meta({ doc: PATH_DOC }),
};

export const Priority = z
  .preprocess(
    (typed) => readPriority(typed) ?? -1,
    z.number().refine((priority) => priority >= 0, "must be 0 (the most urgent) to 4, P0 to P4, high, medium or low"),
  )
  .optional()
  .meta({
    doc: "For a task: 0, the most urgent, to 4. By default 2. `P1`, `urgent`, `high`, `low` and the like are understood.",
  });

export const BlockedBy = limitedList(Name).optional().meta({
  doc: "For a task: the ids of all the tasks that must be closed first, here or in any project under the same hub. `[]` or `none` clears them.",
});
