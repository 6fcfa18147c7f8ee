import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Transcript } from "../../features/threads/capture/transcript.ts";
import type { Folders } from "../host.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import type { MemoryFile, TranscriptFormat } from "./format.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

const FORMATS: Record<string, TranscriptFormat> = { opencode, "claude-code": claudeCode, codex, gemini, cursor };

/** The conversations in a host's file, or undefined for any other file. `conversation` picks one of a database's. */
export async function openTranscripts(file: string, conversation?: string): Promise<Transcript[] | undefined> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  for (const format of Object.values(FORMATS)) {
    const transcripts = await format.open(resolve(file), conversation);
    if (transcripts) return transcripts;
  }
  return undefined;
}

/** Every host's conversations in these folders or below them. The oldest is first, so that a fork follows its source. */
export async function findTranscripts(folders: Folders, workingFolders: string[]): Promise<Transcript[]> {
  const found = await Promise.all(Object.values(FORMATS).map((format) => format.find(folders, workingFolders)));
  return found.flat().sort((one, other) => one.changedAt - other.changedAt);
}

export const findHostMemory = (folders: Folders, workingFolders: string[]): (MemoryFile & { host: string })[] =>
  Object.entries(FORMATS).flatMap(([host, format]) =>
    (format.findMemory?.(folders, workingFolders) ?? []).map((memory) => ({ host, ...memory })),
  );
