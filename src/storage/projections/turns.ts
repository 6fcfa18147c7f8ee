import { sql as raw } from "kysely";
import type { Sql, StoredEntry } from "../db/database.ts";
import { entryLines, readEntryLines } from "../log/bulk.ts";

export interface NumberedEntry extends StoredEntry {
  turn: number;
}

/** Numbers a partition's entries anew from one sort key on. Only a merge reaches back further than the last few. */
export async function renumber({ db }: Sql, stream: number, partition: number, fromSortKey: string): Promise<void> {
  const previous = db
    .selectFrom("heads")
    .select("position")
    .where("shelf", "=", partition)
    .where("place", "<", fromSortKey);
  const last = await db
    .selectFrom("turns")
    .select("turn")
    .where("stream", "=", stream)
    .where("position", "=", previous.orderBy("place", "desc").limit(1))
    .executeTakeFirst();
  const kept = last?.turn ?? 0;
  await db.deleteFrom("turns").where("stream", "=", stream).where("turn", ">", kept).execute();
  await raw`insert into turns (stream, turn, position)
    select stream, ${kept} + row_number() over (order by place), position from heads
    where shelf = ${partition} and place >= ${fromSortKey}`.execute(db);
}

export async function numberedEntries({ db, list }: Sql, stream: number, turns: number[]): Promise<NumberedEntry[]> {
  if (turns.length === 0) return [];
  const found = await db
    .selectFrom("turns")
    .crossJoin("entries")
    .whereRef("entries.stream", "=", "turns.stream")
    .whereRef("entries.position", "=", "turns.position")
    .where("turns.stream", "=", stream)
    .where("turn", "in", list(turns))
    .select(entryLines("turn").as("lines"))
    .executeTakeFirst();
  return readEntryLines(found?.lines)
    .map(([turn, entry]) => Object.assign(entry, { turn }))
    .sort((a, b) => a.turn - b.turn);
}

export async function turnsAt({ db, list }: Sql, stream: number, positions: number[]): Promise<Map<number, number>> {
  const turns = db.selectFrom("turns").select(["position", "turn"]).where("stream", "=", stream);
  const rows = await turns.where("position", "in", list(positions)).execute();
  return new Map(rows.map(({ position, turn }) => [position, turn]));
}
