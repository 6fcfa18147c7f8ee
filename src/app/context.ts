import type { Config, Toolset } from "../config/config.ts";
import type { Library } from "../features/books/library.ts";
import type { Projects } from "../features/projects/projects.ts";
import type { Holders } from "../features/projects/tasks/holders.ts";
import type { ProjectLinks } from "../features/threads/context.ts";
import type { Embeddings } from "../models/embeddings/embeddings.ts";
import type { Models } from "../models/models.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Remotes } from "../sync/remotes.ts";

/** What one caller has at once. It is all that a hook needs. */
export interface BaseContext {
  config: Config;
  journal: Journal;
  projects: Projects;
  holders: Holders;
  remotes: Remotes | undefined;
  loadServices(): Promise<Services>;
}

/** The parts whose code loads on first use. */
export interface Services {
  projectLinks: ProjectLinks;
  models: Models;
  embeddings: Embeddings;
  library: Library;
}

/** All that a tool can use, on behalf of one caller. */
export interface Context extends BaseContext, Services {}

export async function completeContext(context: BaseContext): Promise<Context> {
  return { ...(await context.loadServices()), ...context };
}

export function listToolsets({ config, journal }: BaseContext): Toolset[] {
  return config.toolsets.filter((toolset) => toolset !== "books" || !journal.caller.restriction);
}
