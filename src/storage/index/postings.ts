import sql, { type Sql } from "sql-template-tag";
import type { Transaction } from "../db/database.ts";
import { selectLines } from "../log/entry-rows.ts";
import type { Partition } from "../log/stream-state.ts";
import {
  type AnalysedDocument,
  BLOCK_POSITIONS,
  locateBlock,
  OUTLINE,
  packOutline,
  packPosting,
  type Run,
  twoDigitsAt,
  widthUnder,
} from "./posting-format.ts";

/*
 * A segment is one partition's part of one block of positions, and a row holds all of a term's postings in one segment.
 * Writes therefore stay within the newest pages, and a common word is read in a few rows.
 */
const SEGMENTS_PER_PARTITION = 2 ** 20;
const LAST_CHARACTER = "\u{10FFFF}";

export const locateSegment = (partition: number, block: number): number => partition * SEGMENTS_PER_PARTITION + block;
const findFirstPosition = (segment: number): number => (segment % SEGMENTS_PER_PARTITION) * BLOCK_POSITIONS;

/** Every block in which some partitions may have postings. */
export function listBlocks(partitions: Partition[]): number[] {
  const highest = Math.max(...partitions.map(({ highestPosition }) => highestPosition));
  return Array.from({ length: locateBlock(highest) + 1 }, (_, block) => block);
}

/** Postings that wait to be written together. */
export class NewPostings {
  readonly #segments = new Map<number, Map<string, string>>();

  add(partition: number, position: number, { occurrences, length, outline }: AnalysedDocument): void {
    const segment = locateSegment(partition, locateBlock(position));
    const rows = this.#segments.get(segment) ?? new Map<string, string>();
    this.#segments.set(segment, rows);
    const offset = position % BLOCK_POSITIONS;
    for (const [term, occurrence] of occurrences)
      rows.set(term, (rows.get(term) ?? "") + packPosting(offset, occurrence, length));
    if (outline) rows.set(OUTLINE, (rows.get(OUTLINE) ?? "") + packOutline(offset, outline));
  }

  /** A conversation's postings must stay in order of position, so those of earlier entries go in front. */
  save(tx: Transaction, side: "front" | "back"): void {
    const joined = side === "back" ? sql`postings.packed || excluded.packed` : sql`excluded.packed || postings.packed`;
    for (const [segment, rows] of this.#segments) {
      if (rows.size === 0) continue;
      tx.send(sql`
        insert into postings (segment, term, packed) select cast(${segment} as bigint), key, value from ${tx.pairs(rows)} where true
        on conflict (segment, term) do update set packed = ${joined}`);
    }
  }
}

/** Takes positions out of a partition: from under `terms`, or without them from under whichever terms hold them. */
export async function removePostings(
  tx: Transaction,
  partition: number,
  positions: number[],
  terms?: string[],
): Promise<void> {
  const removed = new Set(positions);
  for (const block of new Set(positions.map(locateBlock))) {
    const segment = locateSegment(partition, block);
    const changed = (await readRuns(tx, [segment], terms)).flatMap(({ term, first, packed }) => {
      const [width, text] = [widthUnder(term), packed.toString("latin1")];
      let kept = "";
      for (let at = 0; at < packed.length; at += width) {
        if (!removed.has(first + twoDigitsAt(packed, at))) kept += text.slice(at, at + width);
      }
      return kept.length < packed.length ? [{ segment, term, packed: kept }] : [];
    });
    if (changed.length === 0) continue;
    tx.send(sql`delete from postings where segment = ${segment} and term ${tx.isIn(changed.map(({ term }) => term))}`);
    tx.insertMany(
      "postings",
      changed.filter(({ packed }) => packed),
    );
  }
}

export function clearSegments(tx: Transaction, segments: number[]): void {
  tx.send(sql`delete from postings where segment ${tx.isIn(segments)}`);
}

export interface StoredRun extends Run {
  partition: number;
  term: string;
  packed: Buffer;
}

/** The rows of some segments, in order of segment. Without `terms`, all of them. */
export async function readRuns(tx: Transaction, segments: number[], terms?: string[]): Promise<StoredRun[]> {
  if (segments.length === 0) return [];
  const lines = await selectLines(
    tx,
    sql`
    select concat_ws('\t', segment, packed, term) as line from postings
    where segment ${tx.isIn(segments)} ${terms ? sql`and term ${tx.isIn(terms)}` : sql``}`,
  );
  return lines
    .map(([segment, packed = "", term = OUTLINE]) => ({
      partition: Math.floor(Number(segment) / SEGMENTS_PER_PARTITION),
      term,
      first: findFirstPosition(Number(segment)),
      packed: Buffer.from(packed, "latin1"),
    }))
    .sort((a, b) => a.partition - b.partition || a.first - b.first);
}

/** How many documents in some segments hold each term. */
export async function countDocuments(
  tx: Transaction,
  segments: number[],
  terms: string[],
): Promise<Map<string, number>> {
  const rows = await tx.all<{ term: string; characters: number }>(sql`
    select term, sum(octet_length(packed)) as characters from postings
    where segment ${tx.isIn(segments)} and term ${tx.isIn(terms)} group by term`);
  return new Map(rows.map(({ term, characters }) => [term, characters / widthUnder(term)]));
}

/** The terms in some segments that begin with a text, in no order. */
export async function listTerms(
  tx: Transaction,
  segments: number[],
  start: string,
  only: Sql = sql``,
): Promise<string[]> {
  const lines = await selectLines(
    tx,
    sql`
    select distinct term as line from postings
    where segment ${tx.isIn(segments)} and term >= ${start} and term < ${start + LAST_CHARACTER} ${only}`,
  );
  return lines.flat();
}
