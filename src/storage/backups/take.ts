import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { StoreError } from "../../lib/errors.ts";
import { FORMAT_VERSION, sqlitePathIn } from "../db/format.ts";
import { listBackups, nameBackup, partialIn, withBackupsLock } from "./folder.ts";
import { findDamage, measureFreeBytes } from "./integrity.ts";
import { readFormatVersion, runOffThread } from "./off-thread.ts";

export async function flushFile(path: string): Promise<void> {
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
}

const FIRST_FORMAT_WITH_GRANTS = 3;

/** No backup holds a sign-in or a client's grant, so none that has ended can come back, nor a spent refresh token. */
export async function dropGrants(copy: string): Promise<void> {
  if ((await readFormatVersion(copy)) >= FIRST_FORMAT_WITH_GRANTS)
    await runOffThread(copy, "delete from grants", "delete from grant_secrets");
}

/** Answers the path of a checked copy of the store, which is on the disk. */
async function copyStore(home: string): Promise<string> {
  const [store, partial] = [sqlitePathIn(home), partialIn(home)];
  // A backup must not take the space that the store needs to go on.
  if (measureFreeBytes(home) < 2 * statSync(store).size)
    throw new StoreError("The disk has too little room for a backup of the store.", { next: "Free some space." });
  writeFileSync(partial, "", { mode: 0o600 });
  await runOffThread(store, ["vacuum into ?", partial]);
  const damage = await findDamage(partial);
  if (damage)
    throw new StoreError(`The store is damaged, so no backup was made: ${damage}.`, {
      next: "Run throughline doctor.",
    });
  await dropGrants(partial);
  await flushFile(partial);
  return partial;
}

/** Makes today's backup if there is none, and only then lets the oldest go. */
export function backUpDaily(home: string, kept: number): Promise<void> {
  return withBackupsLock(home, async () => {
    const path = nameBackup(home, "daily");
    if (existsSync(path)) return;
    renameSync(await copyStore(home), path);
    // A clock that was once wrong may have dated others later than this one.
    const others = listBackups(home).filter((backup) => backup.kind === "daily" && backup.path !== path);
    for (const backup of others.slice(kept - 1)) rmSync(backup.path);
  });
}

const isOlderFormat = async (path: string): Promise<boolean> => (await readFormatVersion(path)) < FORMAT_VERSION;

/** Keeps a copy that the earlier release can open. Another process may be upgrading the store at the same time. */
export function backUpBeforeUpgrade(home: string): Promise<void> {
  return withBackupsLock(home, async () => {
    if (!(await isOlderFormat(sqlitePathIn(home)))) return;
    const copy = await copyStore(home).catch((cause: unknown) => {
      if (!(cause instanceof StoreError)) throw cause;
      const next = `${cause.next} To upgrade without a backup, set THROUGHLINE_BACKUPS=0.`;
      throw new StoreError(`The store was not upgraded. ${cause.message}`, { next, cause });
    });
    if (await isOlderFormat(copy)) renameSync(copy, nameBackup(home, "before-upgrade"));
  });
}
