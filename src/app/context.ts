import type { Config } from "../config/config.ts";
import type { Library } from "../features/books/library.ts";
import type { Projects } from "../features/projects/projects.ts";
import type { ProjectLinks } from "../features/threads/context.ts";
import type { Models } from "../models/models.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Remotes } from "../sync/remotes.ts";

/** All that a tool can use, on behalf of one caller. */
export interface Context {
  config: Config;
  journal: Journal;
  projects: Projects;
  projectLinks: ProjectLinks;
  models: Models;
  library: Library;
  remotes: Remotes | undefined;
}
