import type { Config } from "../../config/config.ts";
import type { Attached, FileSelection } from "../../context/attachment.ts";
import type { Embeddings } from "../../models/embeddings/embeddings.ts";
import type { Models } from "../../models/models.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Reader } from "../../storage/log/transaction.ts";
import type { Masker } from "../../tool/masking/masker.ts";

export interface ProjectBrief {
  text: string;
  /** The streams of the other projects whose notes it may hold. */
  sources: string[];
}

/** All that threads know of projects. */
export interface ProjectLinks {
  resolveStream(projectId: string): Promise<string>;
  findId(reader: Reader, streamId: string): Promise<string | undefined>;
  renderContext(reader: Reader, streamId: string, maxTokens: number): Promise<ProjectBrief | undefined>;
  /** The stream of the project that a call comes from, if it comes from one. */
  findStreamAt(path: string | undefined): Promise<string | undefined>;
  selectFiles(path: string | undefined, patterns: string[]): Promise<FileSelection>;
  attach(selection: FileSelection & { diff?: string | undefined }, masker: Masker): Promise<Attached>;
}

export interface ThreadsContext {
  config: Config;
  journal: Journal;
  models: Models;
  embeddings: Embeddings;
  projectLinks: ProjectLinks;
}
