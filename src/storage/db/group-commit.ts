import type { Work } from "./database.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";
import { SqliteTransaction } from "./sqlite-transaction.ts";

/** A group takes no further write after this long, so that readers and other processes get their turn. */
const GROUP_MS = 20;

/** A write whose caller waits for it. */
export interface PendingWrite {
  needsSync: boolean;
  /** Does the work, and answers the function that hands over its result. */
  perform: Work<() => void>;
  fail(error: unknown): void;
}

/** Runs one write of a group. One that fails is undone alone, unless SQLite has given up the whole transaction. */
async function performAlone(connection: SqliteConnection, write: PendingWrite): Promise<(() => void)[]> {
  const tx = new SqliteTransaction(connection);
  connection.all("savepoint member");
  try {
    const acknowledge = await tx.perform(write.perform);
    connection.all("release member");
    return [...tx.commitActions, acknowledge];
  } catch (error) {
    if (!connection.isInTransaction) throw error;
    connection.all("rollback to member");
    connection.all("release member");
    // Its error may speak of what an earlier member wrote, so that too waits for the commit.
    return [() => write.fail(error)];
  }
}

/**
 * Takes writes off the front of a queue and commits them together, so that they share one sync. The caller has begun
 * the transaction. No write is acknowledged before the commit, and if that fails they all do.
 */
export async function commitGroup(
  connection: SqliteConnection,
  queue: PendingWrite[],
  isSynced: boolean,
): Promise<void> {
  const group: PendingWrite[] = [];
  const afterCommit: (() => void)[] = [];
  const deadline = performance.now() + GROUP_MS;
  try {
    for (let write = queue[0]; write && (isSynced || !write.needsSync); write = queue[0]) {
      group.push(...queue.splice(0, 1));
      afterCommit.push(...(await performAlone(connection, write)));
      if (performance.now() > deadline) break;
    }
    connection.all("commit");
  } catch (error) {
    for (const write of group) write.fail(error);
    connection.rollBack();
    return;
  }
  for (const action of afterCommit) action();
}
