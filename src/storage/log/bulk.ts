import { type RawBuilder, sql as raw } from "kysely";
import { type StoredEntry, toEntry } from "../db/database.ts";

/*
 * A driver spends longer on handing over a row than the database does on finding it. Many entries are therefore read
 * as one text, a line each. No field can hold a tab or a line break: the bodies are JSON.
 */

/** Aggregates the selected `entries`, each with one number of the query's choosing. */
export function entryLines(number: string): RawBuilder<string | null> {
  const fields = raw`entries.position, id, clock, at, author, kind, entries.key, replaces, coalesce(body, 'null')`;
  return raw`string_agg(concat_ws('\t', ${raw.ref(number)}, ${fields}), '\n')`;
}

export function readEntryLines(lines: string | null | undefined): [number, StoredEntry][] {
  return (lines?.split("\n") ?? []).map((line) => {
    const [number, position, id = "", clock, at = "", author = "", kind = "", key = "", replaces = "", body = ""] =
      line.split("\t");
    return [
      Number(number),
      toEntry({ position: Number(position), id, clock: Number(clock), at, author, kind, key, replaces, body }),
    ];
  });
}
