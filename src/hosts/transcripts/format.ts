import type { Transcript } from "../../features/threads/capture/transcript.ts";
import type { Folders } from "../host.ts";

export interface MemoryFile {
  file: string;
  /** The working folders that it may tell of. */
  folders: string[];
}

/** How one host records its conversations. */
export interface TranscriptFormat {
  /** What a file holds, or undefined if it is not this host's. `conversation` picks one from a file that has several. */
  open(file: string, conversation?: string): Promise<Transcript[] | undefined>;
  /** The conversations that the host still has of any of these folders, or of folders inside them. */
  find(folders: Folders, workingFolders: string[]): Promise<Transcript[]>;
  /** The Markdown files in which the host keeps its own private memory of these folders. */
  findMemory?(folders: Folders, workingFolders: string[]): MemoryFile[];
}
