import { loadDriver } from "../../src/storage/db/sqlite-connection.ts";

/** The product's own SQLite. Two copies of the library in one process would not see each other's locks. */
export const { DatabaseSync } = loadDriver();
