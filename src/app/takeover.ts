import { resumeCompression } from "../features/threads/chat/compress.ts";
import { logIfDefect } from "../lib/errors.ts";
import type { Context } from "./context.ts";

const WATCH_MS = 3000;

/** Takes up the background work of any process on the store that has died, until the returned function is called. */
export function watchForAbandonedWork(context: Context): () => void {
  const look = async (): Promise<void> => {
    const abandoned = await context.journal.bookkeep(({ leases }) => leases.reap());
    if (abandoned.length > 0) context.remotes?.pushSoon();
    for (const lease of abandoned) await resumeCompression(context, lease);
  };
  // While the store is away there is nothing to take up.
  const timer = setInterval(() => look().catch(logIfDefect), WATCH_MS).unref();
  return () => clearInterval(timer);
}
