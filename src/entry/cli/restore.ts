import type { Config } from "../../config/config.ts";
import { InputError } from "../../lib/errors.ts";
import { folderName } from "../../lib/paths.ts";
import { type Backup, backupsFolderIn, listBackups } from "../../storage/backups/folder.ts";
import { refuseIfOpen, restoreBackup } from "../../storage/backups/restore.ts";
import type { Options } from "./commands.ts";
import { confirm, print, printJson, table } from "./terminal.ts";

function printBackups(home: string, backups: Backup[]): void {
  if (backups.length === 0) print(`There is no backup in ${backupsFolderIn(home)}.`);
  else {
    const rows = backups.map(({ name, bytes }) => [name, Math.ceil(bytes / 1e5) / 10]);
    print(`${table([["Backup", "MB"], ...rows])}\nTo put one back: throughline restore NAME, or latest.`);
  }
}

function chooseBackup(backups: Backup[], typed: string): Backup {
  const wanted = folderName(typed).toLowerCase();
  const daily = backups.filter(({ kind }) => kind === "daily");
  const found =
    backups.find(({ name }) => [wanted, `${wanted}.db`].includes(name.toLowerCase())) ??
    daily.find(({ day }) => wanted === "latest" || wanted === day);
  if (found) return found;
  throw new InputError(`There is no backup "${typed}".`, { next: "Run throughline restore to list them." });
}

/** Runs with no engine, which would hold the store open. */
export async function restore({ home, settings }: Config, typed: string | undefined, options: Options): Promise<void> {
  if (settings.databaseUrl)
    throw new InputError("The store is in PostgreSQL, of which Throughline keeps no backups.", {
      next: "Use pg_restore, or import an export.",
    });
  const backups = listBackups(home);
  if (typed === undefined) return options.json ? printJson({ backups }) : printBackups(home, backups);
  const backup = chooseBackup(backups, typed);
  await refuseIfOpen(home);
  const question = `Go back to ${backup.name}? What was saved since then is set aside with the present store.`;
  if (options.yes !== true && !(await confirm(question))) throw new InputError("Nothing was restored.");
  const aside = await restoreBackup(home, backup);
  print(`Restored ${backup.name}.${aside ? ` The store that it replaced is kept as ${aside}.` : ""}`);
}
