import { existsSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { commitProjectors } from "../features/projects/commits/entries.ts";
import { remarkProjectors } from "../features/projects/context/conversation.ts";
import { profileProjectors } from "../features/projects/identity/profile.ts";
import { noteProjectors } from "../features/projects/notes/notes.ts";
import { settlementProjectors } from "../features/projects/notes/reversals.ts";
import { threadProjectors } from "../features/threads/entries.ts";
import { analyse } from "../search/analyse.ts";
import { TERMS_VERSION } from "../search/terms.ts";
import { Backups } from "../storage/backups/backups.ts";
import type { Database } from "../storage/db/database.ts";
import { sqlitePathIn } from "../storage/db/format.ts";
import type { ViewRules } from "../storage/projections/projection.ts";
import { Store } from "../storage/store.ts";

/** Raise this whenever an entry would be projected differently: stores then rebuild their view. */
const PROJECTION_VERSION = 5;

const RULES: ViewRules = {
  version: PROJECTION_VERSION + TERMS_VERSION,
  projectors: {
    ...commitProjectors,
    ...noteProjectors,
    ...profileProjectors,
    ...remarkProjectors,
    ...settlementProjectors,
    ...threadProjectors,
  },
  analyse,
};

/** A server or a hook that only looks must not create one. */
export const hasStore = ({ home, settings }: Config): boolean =>
  Boolean(settings.databaseUrl) || existsSync(sqlitePathIn(home));

export function openStore(home: string, databaseUrl?: string, keptBackups = 0): Store {
  const connect = async (): Promise<Database> =>
    databaseUrl
      ? (await import("../storage/db/postgres.ts")).openPostgres(databaseUrl)
      : (await import("../storage/db/sqlite.ts")).openSqlite(home);
  return new Store(connect, RULES, databaseUrl ? undefined : new Backups(home, keptBackups));
}
