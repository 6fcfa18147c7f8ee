import type { Journal } from "../storage/log/journal.ts";
import type { Reader } from "../storage/log/transaction.ts";

const RETRY_MS = 2000;

/** Never fails. While the store does, as when the disk is full, it goes on trying in the background. */
export async function bookkeepPersistently(
  journal: Journal,
  work: (reader: Reader) => Promise<void>,
  onRecorded?: () => void,
): Promise<void> {
  await journal.bookkeep(work).then(onRecorded, () => {
    setTimeout(() => bookkeepPersistently(journal, work, onRecorded), RETRY_MS).unref();
  });
}
