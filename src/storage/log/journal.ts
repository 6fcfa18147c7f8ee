import type { Caller } from "./caller.ts";
import type { Entry } from "./entry.ts";
import type { Reader, Writer } from "./transaction.ts";

/** The store as one caller sees it. A transaction must await nothing but its own queries. */
export interface Journal {
  caller: Caller;
  /** Whether the view was out of date, or being rebuilt, at the last transaction. */
  readonly isIndexing: boolean;
  read<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result>;
  /**
   * A write that names its `streams` runs beside writes to others. It can edit no other, and cannot change a
   * project's catalogue. One that names none has the store to itself.
   */
  write<Result>(work: (writer: Writer) => Promise<Result>, streams?: readonly string[]): Promise<Result>;
  /** Changes jobs, usage or leases without waiting for the disk. The next write takes them along. */
  bookkeep<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result>;
  /** Bookkeeping of one statement, which waits for no other. */
  count<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result>;
  /** Clears the store's files and backups of whatever has been erased. Slow, unless there is nothing to clear. */
  scrub(): Promise<void>;
  /** Carries erasures and revocations into the backups. Answers the paths of those that are too damaged for it. */
  updateBackups(): Promise<string[]>;
  describe(): Promise<Record<string, unknown>>;
  /** Whether an entry is of a known kind but cannot be read as one. Once merged, it could never be mended. */
  isDamaged(entry: Entry): boolean;
}
