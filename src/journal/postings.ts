import { sql as raw } from "kysely";
import type { Sql } from "./database.ts";

// A posting travels as one number: position, count, length. Past these sizes BM25 hardly tells the difference.
export const MAX_POSTING_COUNT = 63;
export const MAX_POSTING_LENGTH = 65_535;
const LENGTH_SPAN = MAX_POSTING_LENGTH + 1;
const POSITION_SPAN = (MAX_POSTING_COUNT + 1) * LENGTH_SPAN;

export interface ShelfPostings {
  shelf: number;
  term: string;
  positions: Int32Array;
  counts: Uint8Array;
  lengths: Uint16Array;
}

function unpack(shelf: number, term: string, joined: string): ShelfPostings {
  const packed: number[] = JSON.parse(`[${joined}]`);
  const positions = new Int32Array(packed.length);
  const counts = new Uint8Array(packed.length);
  const lengths = new Uint16Array(packed.length);
  for (let index = 0; index < packed.length; index++) {
    const value = packed[index] ?? 0;
    const position = Math.floor(value / POSITION_SPAN);
    const rest = value - position * POSITION_SPAN;
    positions[index] = position;
    counts[index] = rest >>> 16;
    lengths[index] = rest & MAX_POSTING_LENGTH;
  }
  return { shelf, term, positions, counts, lengths };
}

/** Each term's postings whole, as one value for each shelf: a row for each posting would cost ten times as much. */
export async function postingsOf(sql: Sql, shelves: number[], terms: string[]): Promise<ShelfPostings[]> {
  if (shelves.length === 0 || terms.length === 0) return [];
  const packed = raw`position * ${raw.lit(POSITION_SPAN)} + count * ${raw.lit(LENGTH_SPAN)} + length`;
  const rows = await sql.db
    .selectFrom("postings")
    .select(["shelf", "term", raw<string>`string_agg(cast(${packed} as text), ',')`.as("joined")])
    .where("shelf", "in", sql.list(shelves))
    .where("term", "in", sql.list(terms))
    .groupBy(["shelf", "term"])
    .execute();
  return rows.map(({ shelf, term, joined }) => unpack(shelf, term, joined));
}
