import { errorMessage, InputError } from "../../lib/errors.ts";
import { loadDriver } from "./sqlite-connection.ts";

const BUSY_TIMEOUT_MS = 2000;

export type Select = (sql: string, ...values: (string | number)[]) => unknown[];

/** Reads another program's database, which is never written to and is closed again at once. */
export function readForeignDatabase<Result>(path: string, read: (select: Select) => Result): Result {
  const explaining = <Value>(act: () => Value): Value => {
    try {
      return act();
    } catch (cause) {
      throw new InputError(`The database at ${path} could not be read: ${errorMessage(cause)}.`, { cause });
    }
  };
  const { DatabaseSync } = loadDriver();
  const database = explaining(() => new DatabaseSync(path, { readOnly: true, timeout: BUSY_TIMEOUT_MS }));
  try {
    return read((sql, ...values) => explaining(() => database.prepare(sql).all(...values)));
  } finally {
    database.close();
  }
}
