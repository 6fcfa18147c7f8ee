import { join } from "node:path";
import { StoreError } from "../../lib/errors.ts";

/** The number of migrations. They are in a file of their own, which is loaded only when one is due. */
export const FORMAT_VERSION = 3;

export const POSTGRES_SCHEMA = "throughline";
export const SQLITE_FILE = "throughline.db";

export const sqlitePathIn = (home: string): string => join(home, SQLITE_FILE);

export function refuseNewerFormat(version: number): void {
  if (version <= FORMAT_VERSION) return;
  throw new StoreError(
    `The store has format ${version}, from a newer release; this one reads up to format ${FORMAT_VERSION}. Nothing was changed.`,
    { next: "Upgrade throughline-mcp and start it again." },
  );
}
