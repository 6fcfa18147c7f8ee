import { type DatabaseConnection, type Dialect, Kysely } from "kysely";
import type { Tables } from "./database.ts";

/** Kysely only builds and runs queries here. Each database begins its transactions in its own way. */
export function kyselyOver(connection: DatabaseConnection, dialect: Omit<Dialect, "createDriver">): Kysely<Tables> {
  const nothing = async (): Promise<void> => {};
  const unsupported = (): Promise<void> => Promise.reject(new Error("Use Database.transaction"));
  const driver = {
    init: nothing,
    acquireConnection: async () => connection,
    releaseConnection: nothing,
    beginTransaction: unsupported,
    commitTransaction: unsupported,
    rollbackTransaction: unsupported,
    destroy: nothing,
  };
  return new Kysely({ dialect: { ...dialect, createDriver: () => driver } });
}

/** Runs work in the order in which it is asked for, one at a time. */
export function createQueue(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
