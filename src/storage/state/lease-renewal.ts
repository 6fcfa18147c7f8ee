import type { Journal } from "../log/journal.ts";
import { LEASE_MS } from "./leases.ts";

/** Renews a lease until the returned function is called. */
export function keepLease(journal: Journal, name: string): () => void {
  // A renewal that fails is made up for by the next.
  const renew = (): Promise<void> => journal.bookkeep(({ leases }) => leases.renew(name)).catch(() => {});
  const timer = setInterval(renew, LEASE_MS / 4).unref();
  return () => clearInterval(timer);
}

/** Runs `work` unless another process is at it. Answers whether it ran. */
export async function withLease(journal: Journal, name: string, work: () => Promise<void>): Promise<boolean> {
  if (!(await journal.bookkeep(({ leases }) => leases.take(name)))) return false;
  const stopRenewing = keepLease(journal, name);
  try {
    await work();
    return true;
  } finally {
    stopRenewing();
    await journal.bookkeep(({ leases }) => leases.release(name));
  }
}
