import type { Config } from "../config.ts";
import type { Journal } from "../journal/journal.ts";
import type { Reader } from "../journal/transaction.ts";
import type { Models } from "../models/models.ts";

/** All that threads know of projects. */
export interface ProjectLinks {
  streamOf(projectId: string): Promise<string>;
  idOf(reader: Reader, streamId: string): Promise<string | undefined>;
  contextOf(reader: Reader, streamId: string, maxTokens: number): Promise<string | undefined>;
}

export interface ThreadsContext {
  config: Config;
  journal: Journal;
  models: Models;
  projectLinks: ProjectLinks;
}
