import { sqlitePathIn } from "../db/format.ts";
import { REVOKED } from "../state/tokens.ts";
import { listBackups, withBackupsLock } from "./folder.ts";
import { readFormatVersion, runOffThread } from "./off-thread.ts";

/*
 * A backup goes back in time in all but two things: what has been forgotten stays erased, and a token that has been
 * revoked stays so. These statements hold for every format, so that a backup keeps the one that it has.
 */

/** A note that was published is erased from its private stream, but lives on: the backup's copy is its only one. */
const MARK_FORGOTTEN = `
  insert or ignore into main.forgotten (stream, id)
  select own.num, gone.id from store.forgotten as gone
    join store.streams as theirs on theirs.num = gone.stream
    join main.streams as own on own.id = theirs.id
  where theirs.type <> 'project'
    or not exists (select 1 from store.entries as kept where kept.id = gone.id and kept.body is not null)`;

/** After a restore, a backup may hold more of a stream than the store that has now forgotten all of it. */
const MARK_WHOLLY_FORGOTTEN = `
  insert or ignore into main.forgotten (stream, id)
  select stream, id from main.entries where stream in (
    select own.num from store.streams as theirs join main.streams as own on own.id = theirs.id
    where theirs.num in (select stream from store.forgotten) and not exists (
      select 1 from store.entries as kept where kept.stream = theirs.num and kept.body is not null and kept.kind <> 'forget'))`;

const LIST_ERASED = `
  create temp table erased as select entries.stream, position from main.forgotten
    join main.entries on entries.id = forgotten.id and entries.stream = forgotten.stream
  where body is not null and kind <> 'forget'`;

const IS_ERASED = "(stream, position) in (select stream, position from erased)";
const IF_ANY = "exists (select 1 from erased)";

const ERASE = [
  MARK_FORGOTTEN,
  MARK_WHOLLY_FORGOTTEN,
  LIST_ERASED,
  `update main.entries set body = null where ${IS_ERASED}`,
  `delete from main.heads where ${IS_ERASED}`,
  `delete from main.marks where ${IS_ERASED}`,
  `delete from main.jobs where ${IF_ANY}`,
  // The index holds the words too. It is rebuilt if the backup is ever restored.
  `delete from main.postings where ${IF_ANY}`,
  `insert or replace into main.meta select 'view_version', '0' where ${IF_ANY}`,
  `insert or replace into main.meta select 'unscrubbed', 'backup' where ${IF_ANY}`,
];

/** Format 1 has no vectors. */
const ERASE_VECTORS = `delete from main.vectors where (stream, position) in (
  select entries.stream, position from main.forgotten
    join main.entries on entries.id = forgotten.id and entries.stream = forgotten.stream where body is null)`;

/** A token that the store merely lacks was not revoked: the store may have been made anew. */
const COPY_TOKENS = [
  `insert or ignore into main.meta select * from store.meta where name like '${REVOKED}%'`,
  "insert or replace into main.tokens select * from store.tokens",
  `delete from main.tokens where '${REVOKED}' || hash in (select name from main.meta)`,
];

/** Answers whether all went well. One part may where the other meets damage. */
export async function followStore(home: string, backup: string): Promise<boolean> {
  const change = (statements: string[], query = "select 1"): Promise<unknown[]> =>
    runOffThread(
      backup,
      // A store that was set aside has a write-ahead log, which would keep the old pages.
      "pragma journal_mode = delete",
      ["attach ? as store", sqlitePathIn(home)],
      "begin",
      ...statements,
      "commit",
      query,
    );
  const followErasures = async (): Promise<void> => {
    if ((await change(ERASE, "select 1 from main.meta where name = 'unscrubbed'")).length === 0) return;
    const vectors = (await readFormatVersion(backup)) > 1 ? [ERASE_VECTORS] : [];
    await runOffThread(backup, ...vectors, "vacuum", "delete from meta where name = 'unscrubbed'");
  };
  const outcomes = [
    ...(await Promise.allSettled([change(COPY_TOKENS)])),
    ...(await Promise.allSettled([followErasures()])),
  ];
  return outcomes.every(({ status }) => status === "fulfilled");
}

/** Brings every backup up to date with the store's erasures and tokens. Answers the paths of those it could not. */
export function updateBackups(home: string): Promise<string[]> {
  return withBackupsLock(home, async () => {
    const missed: string[] = [];
    for (const { path } of listBackups(home)) if (!(await followStore(home, path))) missed.push(path);
    return missed;
  });
}
