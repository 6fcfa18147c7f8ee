import type { Journal } from "../log/journal.ts";
import { LEASE_MS } from "./leases.ts";

/** Renews a lease until the returned function is called. */
export function keepLease(journal: Journal, name: string): () => void {
  // A renewal that fails is made up for by the next.
  const renew = (): Promise<void> => journal.bookkeep(({ leases }) => leases.renew(name)).catch(() => {});
  const timer = setInterval(renew, LEASE_MS / 4).unref();
  return () => clearInterval(timer);
}

/** Leases whose work ended while the store was failing. They still name this process, which would wait for itself. */
const unreleased = new Set<string>();

const markUnreleased =
  (name: string) =>
  (error: unknown): never => {
    unreleased.add(name);
    throw error;
  };

function takeLease(journal: Journal, name: string): Promise<boolean> {
  const isUnreleased = unreleased.delete(name);
  const taking = journal.bookkeep(async ({ leases }) => {
    if (isUnreleased) await leases.release(name);
    return leases.take(name);
  });
  return isUnreleased ? taking.catch(markUnreleased(name)) : taking;
}

/** Runs `work` unless another process is at it. Answers whether it ran. */
export async function withLease(journal: Journal, name: string, work: () => Promise<void>): Promise<boolean> {
  if (!(await takeLease(journal, name))) return false;
  const stopRenewing = keepLease(journal, name);
  try {
    await work();
    return true;
  } finally {
    stopRenewing();
    await journal.bookkeep(({ leases }) => leases.release(name)).catch(markUnreleased(name));
  }
}
