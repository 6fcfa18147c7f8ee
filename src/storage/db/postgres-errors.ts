import pg from "pg";
import { errorCode, errorMessage, StoreError } from "../../lib/errors.ts";

/** By the start of the SQLSTATE. Any other that the server gives is a defect of ours. */
const REMEDIES = Object.entries({
  "28": "Check the user and password in THROUGHLINE_DATABASE_URL.",
  "3D": "Create that database, or correct THROUGHLINE_DATABASE_URL.",
  "42501": "Make the user in THROUGHLINE_DATABASE_URL the owner of the database.",
  "25006": "Point THROUGHLINE_DATABASE_URL at the primary server.",
  "53": "It is out of disk, memory or connections. Free some, then try again.",
});
const WHEN_DOWN = "Check that it is running, then try again.";

/** `doubt` says what is not known to have happened. */
export function explainFailure(error: unknown, doubt = ""): unknown {
  const state = error instanceof pg.DatabaseError ? (error.code ?? "") : "08";
  const next = /^(?:08|57|58|25P03)/.test(state) ? WHEN_DOWN : REMEDIES.find(([start]) => state.startsWith(start))?.[1];
  const cause = errorMessage(error) || errorCode(error);
  return next ? new StoreError(`The PostgreSQL database failed: ${cause}.${doubt}`, { next, cause: error }) : error;
}
