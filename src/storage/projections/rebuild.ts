import sql from "sql-template-tag";
import { writeMeta } from "../db/meta.ts";
import { BLOCK_POSITIONS, locateBlock } from "../index/posting-format.ts";
import { clearSegments, locateSegment, removePostings } from "../index/postings.ts";
import { FORGET, idsForgottenBy, randomId } from "../log/entry.ts";
import { readEntriesBetween } from "../log/lookups.ts";
import type { Scope, StoreScope } from "../log/scope.ts";
import { REBUILD_CURSOR, readStreamStates } from "../log/stream-state.ts";
import { HISTORY } from "./projection.ts";
import { addToView } from "./view.ts";

/*
 * The view is rebuilt where it stands, a few entries at a time, from each stream's newest to its oldest. What has
 * replaced what does not depend on the rules, so the view stays complete throughout: entries above a stream's cursor
 * follow the new rules, and the others the old. The cursor is saved with each step.
 */

/** One step holds up the process, and other writers, for about a twentieth of a second. */
const STEP_ENTRIES = 128;
const STEP_BYTES = 128 * 1024;

const IS_CURSOR = sql`name > ${REBUILD_CURSOR} and name < ${`${REBUILD_CURSOR}~`}`;

/** Marks every entry as outdated. It reads none, so it is quick in a store of any size. */
export function startRebuild(scope: StoreScope): void {
  const { tx, rules } = scope;
  tx.send(sql`
    insert into meta select cast(${REBUILD_CURSOR} as text) || num, position || ' new' from streams where position > 0
    on conflict (name) do update set value = excluded.value`);
  tx.send(sql`update shelves set documents = 0, terms = 0`);
  writeMeta(scope, "view_version", String(rules.version));
  writeMeta(scope, "view_revision", randomId());
  writeMeta(scope, "indexing", "true");
}

/** Removes the old postings of a block as the rebuild enters it. Those of entries above the cursor are new. */
async function clearBlock({ tx, stream }: Scope): Promise<void> {
  const { partitions, outdatedUpTo, position } = stream;
  const block = locateBlock(outdatedUpTo);
  if (position === outdatedUpTo || locateBlock(outdatedUpTo + 1) > block) {
    return clearSegments(
      tx,
      partitions.map(({ num }) => locateSegment(num, block)),
    );
  }
  const outdated = Array.from(
    { length: (outdatedUpTo % BLOCK_POSITIONS) + 1 },
    (_, offset) => block * BLOCK_POSITIONS + offset,
  );
  for (const { num } of partitions) await removePostings(tx, num, outdated);
}

/** The cursor after the next step, which stays within a block. */
async function planStep({ tx, stream }: Scope): Promise<number> {
  const { num, outdatedUpTo } = stream;
  const lowest = Math.max(outdatedUpTo - STEP_ENTRIES, locateBlock(outdatedUpTo) * BLOCK_POSITIONS - 1, 0);
  const sizes = await tx.all<{ position: number; bytes: number | null }>(sql`
    select position, octet_length(body) as bytes from entries
    where stream = ${num} and position > ${lowest} and position <= ${outdatedUpTo} order by position desc`);
  let total = 0;
  for (const { position, bytes } of sizes) {
    total += bytes ?? 0;
    if (total > STEP_BYTES) return position - 1;
  }
  return lowest;
}

/** Counts afresh, so that no error in the old view outlives the rebuild. */
function recountEntries({ tx, stream }: Scope): void {
  tx.send(
    sql`update shelves set entries = (select count(*) from heads where shelf = shelves.num) where stream = ${stream.num} and name <> ${HISTORY}`,
  );
  tx.send(sql`
    update shelves set entries =
      (select count(*) from entries where stream = ${stream.num} and body is not null and kind <> ${FORGET}) -
      (select coalesce(sum(entries), 0) from shelves where stream = ${stream.num} and name <> ${HISTORY})
    where stream = ${stream.num} and name = ${HISTORY}`);
}

async function rebuildSome(scope: Scope, isStarting: boolean): Promise<void> {
  const { tx, stream } = scope;
  const from = stream.outdatedUpTo;
  if (isStarting || (from + 1) % BLOCK_POSITIONS === 0) await clearBlock(scope);
  const cursor = await planStep(scope);
  const entries = await readEntriesBetween(scope, cursor, from);
  stream.outdatedUpTo = cursor;
  tx.insertMany(
    "forgotten",
    entries.flatMap(idsForgottenBy).map((id) => ({ stream: stream.num, id })),
  );
  await addToView(scope, entries, "rebuilt");
  const name = REBUILD_CURSOR + stream.num;
  tx.send(
    cursor > 0
      ? sql`update meta set value = ${String(cursor)} where name = ${name}`
      : sql`delete from meta where name = ${name}`,
  );
  if (cursor === 0) recountEntries(scope);
}

/** Takes one step, in any stream that needs it. Answers whether it found anything to do. */
export async function continueRebuild(scope: StoreScope): Promise<boolean> {
  const { tx } = scope;
  const [next] = await tx.all<{ name: string; value: string }>(
    sql`select name, value from meta where ${IS_CURSOR} order by name desc limit 1`,
  );
  if (!next) {
    tx.send(sql`delete from meta where name = 'indexing'`);
    return false;
  }
  for (const stream of await readStreamStates(tx, sql`num = ${Number(next.name.slice(REBUILD_CURSOR.length))}`)) {
    await rebuildSome({ ...scope, stream }, next.value.endsWith("new"));
  }
  return true;
}

/** How many entries still await the rebuild. */
export async function countOutdated({ tx }: StoreScope): Promise<number> {
  const cursors = await tx.all<{ value: string }>(sql`select value from meta where ${IS_CURSOR}`);
  return cursors.reduce((sum, { value }) => sum + Number.parseInt(value, 10), 0);
}
