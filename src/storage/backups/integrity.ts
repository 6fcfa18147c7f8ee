import { existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage } from "../../lib/errors.ts";
import { isDamage } from "../db/sqlite-connection.ts";
import { isEmptied } from "./folder.ts";
import { runOffThread } from "./off-thread.ts";

/** SQLite checks how rows are laid out, and not what they hold. */
const CHECK = `
  select integrity_check as fault from pragma_integrity_check where integrity_check <> 'ok'
  union all select 'an entry cannot be read' from entries where not json_valid(coalesce(body, replaces)) limit 1`;

/** The first fault in a store's file, if it has any. Reads all of it. */
export async function findDamage(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  if (statSync(path).size === 0) return isEmptied(dirname(path)) ? "the file is empty" : undefined;
  try {
    const [found] = await runOffThread<{ fault: string }>(path, CHECK);
    return found?.fault.replace(/^\*\*\*.*\n/, "").split("\n")[0];
  } catch (error) {
    if (!isDamage(error)) throw error;
    return errorMessage(error.cause);
  }
}

export function measureFreeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}
