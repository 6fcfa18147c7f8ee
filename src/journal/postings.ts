import { sql as raw } from "kysely";
import type { Sql } from "./database.ts";

/*
 * A segment is one shelf's part of 4,096 positions, and a row holds all of a term's postings in one segment. Writes
 * therefore stay within the newest pages, and a common word is read in a few rows.
 *
 * A posting is five characters of six bits: two of offset, one of count, two of length. Past those sizes BM25 hardly
 * tells the difference. Text, unlike bytes, is joined by the same SQL in every database.
 */
const SEGMENT_POSITIONS = 4096;
const SEGMENTS_PER_SHELF = 2 ** 20;
const POSTING_CHARS = 5;
const ZERO = 48;

export interface ShelfPostings {
  shelf: number;
  term: string;
  positions: Int32Array;
  counts: Uint8Array;
  lengths: Uint16Array;
}

/** A shelf, and the highest position that it has held. */
interface Extent {
  num: number;
  reach: number;
}

const segmentOf = (shelf: number, position: number): number =>
  shelf * SEGMENTS_PER_SHELF + Math.floor(position / SEGMENT_POSITIONS);
const twelveBitsAt = (packed: string, at: number): number =>
  ((packed.charCodeAt(at) - ZERO) << 6) | (packed.charCodeAt(at + 1) - ZERO);
const firstPositionOf = (segment: number): number => (segment % SEGMENTS_PER_SHELF) * SEGMENT_POSITIONS;

/** Postings that wait to be written together. */
export class NewPostings {
  readonly #segments = new Map<number, Map<string, string>>();

  add(shelf: number, position: number, counts: Map<string, number>, terms: number): void {
    const segment = segmentOf(shelf, position);
    const rows = this.#segments.get(segment) ?? new Map<string, string>();
    this.#segments.set(segment, rows);
    const [offset, length] = [position % SEGMENT_POSITIONS, Math.min(terms, 4095)];
    for (const [term, count] of counts) {
      const posting = String.fromCharCode(
        ZERO + (offset >> 6),
        ZERO + (offset & 63),
        ZERO + Math.min(count, 63),
        ZERO + (length >> 6),
        ZERO + (length & 63),
      );
      rows.set(term, (rows.get(term) ?? "") + posting);
    }
  }

  async save({ db, pairs }: Sql): Promise<void> {
    for (const [segment, rows] of this.#segments) {
      await raw`insert into postings (segment, term, packed) select ${segment}, key, value from ${pairs(rows)} where true
        on conflict (segment, term) do update set packed = postings.packed || excluded.packed`.execute(db);
    }
  }
}

/** Takes positions off a shelf: under `terms`, or without them under whichever terms hold them. */
export async function removePostings(sql: Sql, shelf: number, positions: number[], terms?: string[]): Promise<void> {
  const { db, list } = sql;
  const removed = new Set(positions);
  for (const segment of new Set(positions.map((position) => segmentOf(shelf, position)))) {
    const stored = db.selectFrom("postings").select(["term", "packed"]).where("segment", "=", segment);
    const changed = (await (terms ? stored.where("term", "in", list(terms)) : stored).execute()).flatMap(
      ({ term, packed }) => {
        let kept = "";
        for (let at = 0; at < packed.length; at += POSTING_CHARS) {
          if (!removed.has(firstPositionOf(segment) + twelveBitsAt(packed, at)))
            kept += packed.slice(at, at + POSTING_CHARS);
        }
        return kept.length < packed.length ? [{ segment, term, packed: kept }] : [];
      },
    );
    await db
      .deleteFrom("postings")
      .where("segment", "=", segment)
      .where("term", "in", list(changed.map(({ term }) => term)))
      .execute();
    await sql.insertMany(
      "postings",
      changed.filter(({ packed }) => packed),
    );
  }
}

export async function clearPostings({ db }: Sql, shelf: number): Promise<void> {
  await db
    .deleteFrom("postings")
    .where("segment", ">=", segmentOf(shelf, 0))
    .where("segment", "<", segmentOf(shelf + 1, 0))
    .execute();
}

function unpack(shelf: number, term: string, rows: { segment: number; packed: string }[]): ShelfPostings {
  const size = rows.reduce((sum, { packed }) => sum + packed.length, 0) / POSTING_CHARS;
  const [positions, counts, lengths] = [new Int32Array(size), new Uint8Array(size), new Uint16Array(size)];
  let index = 0;
  for (const { segment, packed } of rows) {
    const first = firstPositionOf(segment);
    for (let at = 0; at < packed.length; at += POSTING_CHARS, index++) {
      positions[index] = first + twelveBitsAt(packed, at);
      counts[index] = packed.charCodeAt(at + 2) - ZERO;
      lengths[index] = twelveBitsAt(packed, at + 3);
    }
  }
  return { shelf, term, positions, counts, lengths };
}

/** Each term's postings whole, shelf by shelf. */
export async function postingsOf({ db, list }: Sql, shelves: Extent[], terms: string[]): Promise<ShelfPostings[]> {
  if (shelves.length === 0 || terms.length === 0) return [];
  const segments = shelves.flatMap(({ num, reach }) =>
    Array.from({ length: Math.floor(reach / SEGMENT_POSITIONS) + 1 }, (_, index) =>
      segmentOf(num, index * SEGMENT_POSITIONS),
    ),
  );
  const rows = await db
    .selectFrom("postings")
    .selectAll()
    .where("segment", "in", list(segments))
    .where("term", "in", list(terms))
    .execute();
  const groups = new Map<string, { shelf: number; term: string; rows: typeof rows }>();
  for (const row of rows) {
    const shelf = Math.floor(row.segment / SEGMENTS_PER_SHELF);
    const group = groups.get(`${shelf} ${row.term}`) ?? { shelf, term: row.term, rows: [] };
    if (group.rows.push(row) === 1) groups.set(`${shelf} ${row.term}`, group);
  }
  return [...groups.values()].map((group) => unpack(group.shelf, group.term, group.rows));
}
