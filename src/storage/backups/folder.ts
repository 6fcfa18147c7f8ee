import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { withFileLock } from "../db/file-lock.ts";
import { sqlitePathIn } from "../db/format.ts";

const NAME = /^(daily|before-upgrade|before-restore)-(\d{4}-\d\d-\d\d)(?:T\d{6}(?:\.\d+)?Z)?\.db$/;

export type BackupKind = "daily" | "before-upgrade" | "before-restore";

export interface Backup {
  name: string;
  path: string;
  kind: BackupKind;
  /** In UTC. */
  day: string;
  bytes: number;
}

export const backupsFolderIn = (home: string): string => join(home, "backups");

/** One a day is daily. Of the other kinds there may be several. */
export function nameBackup(home: string, kind: BackupKind): string {
  const now = new Date().toISOString().replaceAll(":", "");
  return join(backupsFolderIn(home), `${kind}-${kind === "daily" ? now.slice(0, 10) : now}.db`);
}

/** Newest first. */
export function listBackups(home: string): Backup[] {
  const folder = backupsFolderIn(home);
  const readTime = ({ name, kind }: Backup): string => name.slice(kind.length, -".db".length);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name): Backup[] => {
      const [, kind, day = ""] = name.match(NAME) ?? [];
      const path = join(folder, name);
      const bytes = kind && statSync(path, { throwIfNoEntry: false })?.size;
      return typeof bytes === "number" ? [{ name, path, kind: kind as BackupKind, day, bytes }] : [];
    })
    .sort((a, b) => readTime(b).localeCompare(readTime(a)));
}

/** SQLite takes an empty file for a new store. Beside backups, it is one that has lost all it held. */
export const isEmptied = (home: string): boolean =>
  statSync(sqlitePathIn(home), { throwIfNoEntry: false })?.size === 0 && listBackups(home).length > 0;

/** Where a copy is made and checked before it gets its name. */
export const partialIn = (home: string): string => join(backupsFolderIn(home), "partial");

/** Without it, a backup that began before a `forget` could arrive after the others had been cleared. */
export function withBackupsLock<Result>(home: string, work: () => Promise<Result>): Promise<Result> {
  mkdirSync(backupsFolderIn(home), { recursive: true, mode: 0o700 });
  const removePartial = (): void => {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) rmSync(partialIn(home) + suffix, { force: true });
  };
  return withFileLock(join(backupsFolderIn(home), "lock"), () => {
    removePartial();
    return work().finally(removePartial);
  });
}
