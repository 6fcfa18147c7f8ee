import sql from "sql-template-tag";
import type { StoredEntry } from "../log/entry.ts";
import { SOURCE_ENTRY, selectEntries } from "../log/entry-rows.ts";
import type { Scope } from "../log/scope.ts";

export interface NumberedEntry extends StoredEntry {
  turn: number;
}

/** Numbers a partition's entries anew from one sort key on. Only a merge goes back further than the last few. */
export async function renumberTurns({ tx, stream }: Scope, partition: number, fromSortKey: string): Promise<void> {
  const [last] = await tx.all<{ turn: number }>(sql`
    select turn from turns where stream = ${stream.num} and position =
      (select position from heads where shelf = ${partition} and place < ${fromSortKey} order by place desc limit 1)`);
  const kept = last?.turn ?? 0;
  tx.send(sql`delete from turns where stream = ${stream.num} and turn > ${kept}`);
  tx.send(sql`
    insert into turns (stream, turn, position)
    select stream, ${kept} + row_number() over (order by place), position from heads
    where shelf = ${partition} and place >= ${fromSortKey}`);
}

export async function readTurns({ tx, stream }: Scope, turns: number[]): Promise<NumberedEntry[]> {
  if (turns.length === 0) return [];
  const found = await selectEntries(
    tx,
    sql`
    select concat_ws('\t', ${SOURCE_ENTRY}, turn) as line from turns as source where stream = ${stream.num} and turn ${tx.isIn(turns)}`,
  );
  return found.map(([entry, turn]) => Object.assign(entry, { turn: Number(turn) })).sort((a, b) => a.turn - b.turn);
}

/** By position. */
export async function readTurnNumbers({ tx, stream }: Scope, positions: number[]): Promise<Map<number, number>> {
  const rows = await tx.all<{ position: number; turn: number }>(sql`
    select position, turn from turns where stream = ${stream.num} and position ${tx.isIn(positions)}`);
  return new Map(rows.map(({ position, turn }) => [position, turn]));
}
