import { chmodSync, copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { InputError, StoreError } from "../../lib/errors.ts";
import { refuseNewerFormat, sqlitePathIn } from "../db/format.ts";
import { isBusy, isDamage } from "../db/sqlite-connection.ts";
import { type Backup, nameBackup, partialIn, withBackupsLock } from "./folder.ts";
import { followStore } from "./follow.ts";
import { findDamage } from "./integrity.ts";
import { readFormatVersion, runOffThread } from "./off-thread.ts";
import { dropGrants, flushFile } from "./take.ts";

/** Every process that has the store open holds a shared lock on it, so none can have this one. */
export async function refuseIfOpen(home: string): Promise<void> {
  const store = sqlitePathIn(home);
  if (!statSync(store, { throwIfNoEntry: false })?.size) return;
  try {
    await runOffThread(store, "pragma busy_timeout = 0", "pragma locking_mode = exclusive", "begin exclusive");
  } catch (cause) {
    if (isBusy(cause))
      throw new StoreError("The store is open in another process, so nothing was restored.", {
        next: "Close your agent hosts, and stop throughline serve. Then run this again.",
      });
    if (!isDamage(cause)) throw cause;
  }
}

async function prepareCopy(home: string, { path, name, bytes }: Backup): Promise<string> {
  const damage = bytes === 0 ? "it is empty" : await findDamage(path);
  if (damage)
    throw new InputError(`The backup ${name} is damaged, so nothing was restored: ${damage}.`, {
      next: "Choose another from throughline restore.",
    });
  const copy = partialIn(home);
  refuseNewerFormat(await readFormatVersion(path));
  // One that was set aside may have a log beside it.
  await runOffThread(path, "pragma journal_mode = delete");
  copyFileSync(path, copy);
  chmodSync(copy, 0o600);
  // As far as the store can be read. The backup was kept up to date in case it cannot.
  if (existsSync(sqlitePathIn(home))) await followStore(home, copy);
  // A store that was set aside still has them.
  await dropGrants(copy);
  await flushFile(copy);
  return copy;
}

/** Puts a backup in the store's place. Answers where the store was set aside, if there was one. */
export function restoreBackup(home: string, backup: Backup): Promise<string | undefined> {
  return withBackupsLock(home, async () => {
    const store = sqlitePathIn(home);
    const copy = await prepareCopy(home, backup);
    await refuseIfOpen(home);
    const aside = nameBackup(home, "before-restore");
    // The log first: left behind, it would be replayed into the backup.
    if (existsSync(`${store}-wal`)) renameSync(`${store}-wal`, `${aside}-wal`);
    rmSync(`${store}-shm`, { force: true });
    const hadStore = Boolean(statSync(store, { throwIfNoEntry: false })?.size);
    if (hadStore) renameSync(store, aside);
    renameSync(copy, store);
    return hadStore ? aside : undefined;
  });
}
