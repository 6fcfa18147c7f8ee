import { existsSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { explain } from "../lib/errors.ts";
import { listBackups } from "../storage/backups/folder.ts";
import { findDamage, measureFreeBytes } from "../storage/backups/integrity.ts";
import { sqlitePathIn } from "../storage/db/format.ts";
import type { BaseContext } from "./context.ts";

/** Below this, one long conversation or one import may not fit. */
const MIN_FREE_BYTES = 16_000_000;

/** Quick enough for any call. */
export function findDiskProblem({ home, settings }: Config): string | undefined {
  const free = settings.databaseUrl || !existsSync(home) ? Number.POSITIVE_INFINITY : measureFreeBytes(home);
  if (free >= MIN_FREE_BYTES) return undefined;
  return `The store's disk is full, or nearly: ${Math.floor(free / 1e6)} MB are free. Free some space, or saving will fail.`;
}

function adviseOnDamage(home: string, damage: string): string {
  const latest = listBackups(home).find(({ kind }) => kind !== "before-restore");
  const replace = latest ? `throughline restore ${latest.name}` : `move ${sqlitePathIn(home)}* to another folder`;
  return `The store is damaged: ${damage}. Close your agent hosts. Then, to get back all that can be had: 1. throughline export FOLDER 2. ${replace} 3. throughline import FOLDER`;
}

/** Reads the whole of an embedded store, and tries a write. Says what is wrong, and what to do. */
export async function findStoreProblem({ config, journal }: BaseContext): Promise<string | undefined> {
  try {
    const damage = config.settings.databaseUrl ? undefined : await findDamage(sqlitePathIn(config.home));
    if (damage) return adviseOnDamage(config.home, damage);
    await journal.write(async ({ leases }) => {
      await leases.take("doctor");
      await leases.release("doctor");
    });
    return undefined;
  } catch (error) {
    return explain(error, journal.caller);
  }
}

export function describeBackups({ home, settings }: Config): string {
  if (settings.databaseUrl) return "not kept for PostgreSQL";
  if (settings.backups === 0) return "off";
  const daily = listBackups(home).filter(({ kind }) => kind === "daily");
  return daily[0] ? `${daily.length} daily, the latest of ${daily[0].day}` : "none yet; one is made on each day of use";
}
