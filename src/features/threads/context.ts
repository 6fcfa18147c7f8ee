import type { Config } from "../../config/config.ts";
import type { Embeddings } from "../../models/embeddings/embeddings.ts";
import type { Models } from "../../models/models.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Reader } from "../../storage/log/transaction.ts";

/** All that threads know of projects. */
export interface ProjectLinks {
  resolveStream(projectId: string): Promise<string>;
  findId(reader: Reader, streamId: string): Promise<string | undefined>;
  renderContext(reader: Reader, streamId: string, maxTokens: number): Promise<string | undefined>;
}

export interface ThreadsContext {
  config: Config;
  journal: Journal;
  models: Models;
  embeddings: Embeddings;
  projectLinks: ProjectLinks;
}
