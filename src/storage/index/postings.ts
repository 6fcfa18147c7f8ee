import { sql as raw } from "kysely";
import type { Sql } from "../db/database.ts";
import type { Indexed } from "./indexing.ts";
import {
  OUTLINE,
  type Outline,
  type Postings,
  packOutline,
  packPosting,
  type Run,
  twoDigitsAt,
  unpackOutline,
  unpackPostings,
  widthUnder,
} from "./posting-format.ts";

/*
 * A segment is one partition's part of 4,096 positions, and a row holds all of a term's postings in one segment. Writes
 * therefore stay within the newest pages, and a common word is read in a few rows.
 */
const SEGMENT_POSITIONS = 4096;
const SEGMENTS_PER_PARTITION = 2 ** 20;

/** A partition, and the highest position that it has held. */
interface Extent {
  num: number;
  highestPosition: number;
}

const locateSegment = (partition: number, position: number): number =>
  partition * SEGMENTS_PER_PARTITION + Math.floor(position / SEGMENT_POSITIONS);
const findFirstPosition = (segment: number): number => (segment % SEGMENTS_PER_PARTITION) * SEGMENT_POSITIONS;

/** Postings that wait to be written together. */
export class NewPostings {
  readonly #segments = new Map<number, Map<string, string>>();

  add(partition: number, position: number, { occurrences, length, outline }: Indexed): void {
    const segment = locateSegment(partition, position);
    const rows = this.#segments.get(segment) ?? new Map<string, string>();
    this.#segments.set(segment, rows);
    const offset = position % SEGMENT_POSITIONS;
    for (const [term, occurrence] of occurrences)
      rows.set(term, (rows.get(term) ?? "") + packPosting(offset, occurrence, length));
    if (outline) rows.set(OUTLINE, (rows.get(OUTLINE) ?? "") + packOutline(offset, outline));
  }

  async save({ db, pairs }: Sql): Promise<void> {
    for (const [segment, rows] of this.#segments) {
      await raw`insert into postings (segment, term, packed) select cast(${segment} as bigint), key, value from ${pairs(rows)} where true
        on conflict (segment, term) do update set packed = postings.packed || excluded.packed`.execute(db);
    }
  }
}

/** Takes positions off a partition: under `terms`, or without them under whichever terms hold them. */
export async function removePostings(
  sql: Sql,
  partition: number,
  positions: number[],
  terms?: string[],
): Promise<void> {
  const { db, list } = sql;
  const removed = new Set(positions);
  for (const segment of new Set(positions.map((position) => locateSegment(partition, position)))) {
    const stored = db.selectFrom("postings").select(["term", "packed"]).where("segment", "=", segment);
    const changed = (await (terms ? stored.where("term", "in", list(terms)) : stored).execute()).flatMap(
      ({ term, packed }) => {
        const width = widthUnder(term);
        const bytes = Buffer.from(packed, "latin1");
        let kept = "";
        for (let at = 0; at < packed.length; at += width) {
          if (!removed.has(findFirstPosition(segment) + twoDigitsAt(bytes, at))) kept += packed.slice(at, at + width);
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

export async function clearPostings({ db }: Sql, partition: number): Promise<void> {
  await db
    .deleteFrom("postings")
    .where("segment", ">=", locateSegment(partition, 0))
    .where("segment", "<", locateSegment(partition + 1, 0))
    .execute();
}

/** Reads the search index. */
export class Index {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** Each term's postings whole, for each group of partitions. */
  async postings(groups: Extent[][], terms: string[]): Promise<Map<string, Postings>[]> {
    const byPartition = await this.#runs(groups.flat(), terms);
    return groups.map((partitions) => {
      const found = new Map<string, Postings>();
      for (const term of terms) {
        const runs = partitions.flatMap(({ num }) => byPartition.get(num)?.get(term) ?? []);
        if (runs.length > 0) found.set(term, unpackPostings(runs));
      }
      return found;
    });
  }

  /** By partition, for those that hold turns. */
  async outlines(partitions: Extent[]): Promise<Map<number, Outline>> {
    const found = [...(await this.#runs(partitions, [OUTLINE]))];
    return new Map(found.map(([partition, byTerm]) => [partition, unpackOutline(byTerm.get(OUTLINE) ?? [])]));
  }

  /** How many documents hold each term. */
  async frequencies(partitions: Extent[], terms: string[]): Promise<Map<string, number>> {
    const characters = raw<number>`sum(octet_length(packed))`.as("characters");
    const rows = await this.#rows(partitions, terms).select(["term", characters]).groupBy("term").execute();
    return new Map(rows.map(({ term, characters }) => [term, characters / widthUnder(term)]));
  }

  #rows(partitions: Extent[], terms: string[]) {
    const { db, list } = this.#sql;
    const segments = partitions.flatMap(({ num, highestPosition }) =>
      Array.from({ length: Math.floor(highestPosition / SEGMENT_POSITIONS) + 1 }, (_, index) =>
        locateSegment(num, index * SEGMENT_POSITIONS),
      ),
    );
    return db.selectFrom("postings").where("segment", "in", list(segments)).where("term", "in", list(terms));
  }

  async #runs(partitions: Extent[], terms: string[]): Promise<Map<number, Map<string, Run[]>>> {
    const found = new Map<number, Map<string, Run[]>>();
    if (partitions.length === 0 || terms.length === 0) return found;
    // One row for all: a driver spends longer on handing over a row than the database does on finding it.
    const joined = raw<string | null>`string_agg(concat_ws(' ', segment, packed, term), '\n')`.as("lines");
    const { lines } = await this.#rows(partitions, terms).select(joined).executeTakeFirstOrThrow();
    const rows = (lines?.split("\n") ?? []).map((line) => line.split(" "));
    for (const [segment, packed = "", term = OUTLINE] of rows.sort((a, b) => Number(a[0]) - Number(b[0]))) {
      const partition = Math.floor(Number(segment) / SEGMENTS_PER_PARTITION);
      const byTerm = found.get(partition) ?? new Map<string, Run[]>();
      const run = { first: findFirstPosition(Number(segment)), packed: Buffer.from(packed, "latin1") };
      byTerm.get(term)?.push(run) ?? byTerm.set(term, [run]);
      found.set(partition, byTerm);
    }
    return found;
  }
}
