import sql, { type Sql } from "sql-template-tag";
import type { Transaction } from "../db/database.ts";
import type { AnalysedDocument } from "../index/posting-format.ts";
import type { StoredEntry, StreamRef, StreamType } from "./entry.ts";
import type { Placement } from "./placement.ts";

/** An entry that an overlay puts in a partition of its own: one that it adds, or a stored one that it moves. */
export interface Member {
  entry: StoredEntry;
  partition: number;
  sortKey: string;
  /** Nothing has replaced it. */
  isHead: boolean;
  listSecondaryKeys(): string[];
  analyse(): AnalysedDocument;
}

/** A list of a stream's entries that is counted, paged and searched by itself. */
export interface Partition {
  num: number;
  name: string;
  entries: number;
  /** The entries that have text to search, and their terms in all. */
  documents: number;
  terms: number;
  /** The highest position that it has ever held. */
  highestPosition: number;
  /** All that it holds, if it is an overlay's and so not in the database. */
  members?: Member[];
}

/** A stream's counters and partitions. A transaction reads them once, and keeps them in step with what it writes. */
export interface StreamState extends StreamRef {
  num: number;
  clock: number;
  /** That of its last entry. */
  position: number;
  updatedAt: string;
  /** From its placement. These outlast the erasure of that entry, so that what was private stays so. */
  parent: string | null;
  visibility: Placement["visibility"];
  account: string | null;
  partitions: Partition[];
  /** Entries up to this position still await a rebuild of the view. 0 when none does. */
  outdatedUpTo: number;
}

/** In `meta`, followed by a stream's number: how far its rebuild has come. */
export const REBUILD_CURSOR = "rebuild ";

interface StateRow extends Omit<StreamState, "partitions" | "outdatedUpTo"> {
  type: StreamType;
  partitions: string | null;
  cursor: string | null;
}

function parsePartition(line: string): Partition {
  const [name = "", ...numbers] = line.split("\t");
  const [num = 0, entries = 0, documents = 0, terms = 0, highestPosition = 0] = numbers.map(Number);
  return { num, name, entries, documents, terms, highestPosition };
}

/** The streams that meet a condition, in order of their ids. */
export async function readStreamStates(tx: Transaction, condition: Sql): Promise<StreamState[]> {
  const rows = await tx.all<StateRow>(sql`
    select num, id, type, clock, position, updated_at as "updatedAt", parent, coalesce(visibility, 'shared') as visibility,
      account,
      (select string_agg(concat_ws('\t', name, shelves.num, entries, documents, terms, reach), '\n')
        from shelves where shelves.stream = streams.num) as partitions,
      (select value from meta where name = cast(${REBUILD_CURSOR} as text) || streams.num) as cursor
    from streams where ${condition} order by id`);
  return rows.map(({ partitions, cursor, ...row }) => ({
    ...row,
    partitions: (partitions?.split("\n") ?? []).map(parsePartition).sort((a, b) => (a.name < b.name ? -1 : 1)),
    outdatedUpTo: Number.parseInt(cursor ?? "0", 10),
  }));
}

/** A stream to which nothing has been written. No row has its number. */
export function createEmptyState({ id, type }: StreamRef): StreamState {
  const placement = { parent: null, visibility: "shared", account: null } as const;
  return { id, type, num: -1, clock: 0, position: 0, updatedAt: "", ...placement, partitions: [], outdatedUpTo: 0 };
}
