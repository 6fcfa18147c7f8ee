import type { FileSelection } from "../../../context/attachment.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import { MAX_LIST_ITEMS } from "../../../tool/limits.ts";
import { threadStreamId } from "../entries.ts";

/*
 * The paths that a thread's model is shown are this store's state, and not part of the thread. So no import, remote or
 * token's holder can make the server read a file.
 */

const nameRecord = (streamId: string): string => `files of ${streamId}`;

export async function readRememberedFiles({ caller, cursors }: Reader, threadId: string): Promise<FileSelection[]> {
  return JSON.parse((caller.isLocal && (await cursors.find(nameRecord(threadStreamId(threadId))))) || "[]");
}

export function rememberFiles({ caller, cursors }: Reader, threadId: string, selections: FileSelection[]): void {
  if (caller.isLocal) cursors.save(nameRecord(threadStreamId(threadId)), JSON.stringify(selections));
}

export const forgetFiles = ({ cursors }: Reader, streamId: string): void => cursors.save(nameRecord(streamId), "[]");

/** The latest come first, and so are the last to be left out. */
export function addFiles(remembered: FileSelection[], { top, patterns }: FileSelection): FileSelection[] {
  const earlier = remembered.find((selection) => selection.top === top)?.patterns ?? [];
  const all = [...new Set([...patterns, ...earlier])].slice(0, MAX_LIST_ITEMS);
  return [{ top, patterns: all }, ...remembered.filter((selection) => selection.top !== top)];
}
