import sql, { type Sql } from "sql-template-tag";
import type { Row, Transaction } from "../db/database.ts";
import type { StoredEntry } from "./entry.ts";

/*
 * A driver spends longer on handing over a row than the database does on finding it. Many rows are therefore read as
 * one text, a line each, with tabs between the fields. No field can hold a tab or a line break: the bodies are JSON.
 */

/** The fields of each row that a query selects as `line`, in no order. */
export async function selectLines(tx: Transaction, query: Sql): Promise<string[][]> {
  const [found] = await tx.all<{ lines: string | null }>(
    sql`select string_agg(line, '\n') as lines from (${query}) as found`,
  );
  return found?.lines?.split("\n").map((line) => line.split("\t")) ?? [];
}

/** A row of `entries`, as the first fields of a line. */
export const ENTRY_FIELDS = sql`concat_ws('\t',
  entries.position, entries.id, entries.clock, at, author, kind, entries.key, replaces, coalesce(body, 'null'))`;
const ENTRY_FIELD_COUNT = 9;

/** The entry that a row called `source` points to. Unlike a join, this leaves a planner no other order to choose. */
export const SOURCE_ENTRY = sql`(select ${ENTRY_FIELDS} from entries
  where entries.stream = source.stream and entries.position = source.position)`;

/** Each entry that a query selects, with the fields that follow it in its line. */
export async function selectEntries(tx: Transaction, query: Sql): Promise<[StoredEntry, ...string[]][]> {
  return (await selectLines(tx, query)).map((fields) => {
    const [position, id = "", clock, at = "", author = "", kind = "", key = "", replaces = "", body = ""] = fields;
    const entry = {
      position: Number(position),
      id,
      clock: Number(clock),
      at,
      author,
      kind,
      key,
      replaces: JSON.parse(replaces),
      body: JSON.parse(body),
    };
    return [entry, ...fields.slice(ENTRY_FIELD_COUNT)];
  });
}

export function toEntryRow(stream: number, entry: StoredEntry): Row {
  const { position, id, key, clock, at, author, kind } = entry;
  const body = entry.body && JSON.stringify(entry.body);
  return { stream, position, id, key, clock, at, author, kind, replaces: JSON.stringify(entry.replaces), body };
}
