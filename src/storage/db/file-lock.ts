import { SqliteConnection } from "./sqlite-connection.ts";

/**
 * Holds the operating system's lock on a file while `work` runs. Node has no call for one, and SQLite does. Unlike
 * a lock file, it ends at once with a process that is killed, and does not travel with a copied folder.
 */
export async function withFileLock<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  const connection = new SqliteConnection(path);
  try {
    await connection.run("pragma journal_mode = memory");
    await connection.run("begin immediate");
    return await work();
  } finally {
    connection.rollBack();
    connection.close();
  }
}
