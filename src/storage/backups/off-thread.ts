import { once } from "node:events";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { explainSqliteError, locateDriver } from "../db/sqlite-connection.ts";

/** SQL, alone or followed by its values. */
export type Statement = string | [sql: string, ...values: string[]];

/**
 * Runs statements on a connection and a thread of their own, and answers the last one's rows. They may take seconds.
 * Also, the Node 20 binding lets go of a file and its locks only when the thread that opened it ends.
 */
export async function runOffThread<Row>(path: string, ...statements: Statement[]): Promise<Row[]> {
  const workerData = { driver: locateDriver(), path, statements: statements.map((statement) => [statement].flat()) };
  const worker = new Worker(join(dirname(fileURLToPath(import.meta.url)), "sqlite-worker.js"), { workerData });
  const exit = new Promise((resolve) => worker.once("exit", resolve));
  try {
    const [rows] = await once(worker, "message");
    return rows;
  } catch (error) {
    throw explainSqliteError(path, error);
  } finally {
    await exit;
  }
}

export async function readFormatVersion(path: string): Promise<number> {
  return Number((await runOffThread<{ user_version: number }>(path, "pragma user_version"))[0]?.user_version);
}
