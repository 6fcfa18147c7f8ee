import type { Sql, StoredEntry, Tables } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { indexed } from "../index/indexing.ts";
import { OUTLINE } from "../index/posting-format.ts";
import { NewPostings, removePostings } from "../index/postings.ts";
import { clockOrder, randomId } from "../log/entry.ts";
import { CATALOGUE, HISTORY, type Projected, TURNS } from "./projection.ts";
import { renumber } from "./turns.ts";

export interface Partition {
  num: number;
  name: string;
  entries: number;
  /** The entries that have text to search, and their terms in all. */
  documents: number;
  terms: number;
  /** The highest position that it has held. */
  highestPosition: number;
}

export interface StoredProjected extends Projected {
  entry: StoredEntry;
}

export const PARTITION_COLUMNS = ["num", "name", "entries", "documents", "terms", "reach as highestPosition"] as const;

export function readPartitions({ db }: Sql, stream: number): Promise<Partition[]> {
  return db.selectFrom("shelves").select(PARTITION_COLUMNS).where("stream", "=", stream).execute();
}

const toSortKey = ({ entry, projection }: Projected): string => projection.sortKey ?? entry.at + clockOrder(entry);

/** Puts entries on a stream's partitions and takes them off, keeping heads, postings and totals in step. */
export class PartitionWriter {
  readonly #sql: Sql;
  readonly #stream: number;
  readonly #partitions: Partition[];
  readonly #changed = new Set<Partition>();
  readonly #heads: Tables["heads"][] = [];
  readonly #postings = new NewPostings();
  /** The first sort key at which the turns have changed. */
  #renumberFrom: string | undefined;

  constructor(sql: Sql, stream: number, partitions: Partition[]) {
    this.#sql = sql;
    this.#stream = stream;
    this.#partitions = partitions;
  }

  findName(num: number): string {
    return this.#partitions.find((partition) => partition.num === num)?.name ?? HISTORY;
  }

  async put(projected: StoredProjected, name: string, isHead: boolean): Promise<void> {
    const { position, key } = projected.entry;
    const document = indexed(projected);
    const partition = await this.#count(name, projected, 1, document.length);
    if (isHead)
      this.#heads.push({ stream: this.#stream, key, position, shelf: partition, place: toSortKey(projected) });
    this.#postings.add(partition, position, document);
  }

  async remove(projected: StoredProjected, name: string): Promise<void> {
    const { partition, terms } = await this.uncount(projected, name);
    if (terms.length > 0) await removePostings(this.#sql, partition, [projected.entry.position], terms);
  }

  /** Takes an entry off but for its postings, which are quicker to remove together where there are many. */
  async uncount({ entry, projection }: StoredProjected, name: string): Promise<{ partition: number; terms: string[] }> {
    const { occurrences, length, outline } = indexed({ entry, projection });
    const terms = [...occurrences.keys(), ...(outline ? [OUTLINE] : [])];
    await this.#sql.db
      .deleteFrom("heads")
      .where("stream", "=", this.#stream)
      .where("key", "=", entry.key)
      .where("position", "=", entry.position)
      .execute();
    return { partition: await this.#count(name, { entry, projection }, -1, length), terms };
  }

  async save(): Promise<void> {
    await this.#sql.insertMany("heads", this.#heads);
    await this.#postings.save(this.#sql);
    for (const { num, name, highestPosition, ...totals } of this.#changed) {
      await this.#sql.db
        .updateTable("shelves")
        .set({ ...totals, reach: highestPosition })
        .where("num", "=", num)
        .execute();
      if (name === CATALOGUE) await writeMeta(this.#sql, "catalogue", randomId());
      if (name === TURNS) await renumber(this.#sql, this.#stream, num, this.#renumberFrom ?? "");
    }
  }

  async #count(name: string, projected: StoredProjected, change: 1 | -1, length: number): Promise<number> {
    const partition = this.#partitions.find((known) => known.name === name) ?? (await this.#create(name));
    if (name === TURNS && toSortKey(projected) < (this.#renumberFrom ?? "~")) this.#renumberFrom = toSortKey(projected);
    partition.highestPosition = Math.max(partition.highestPosition, projected.entry.position);
    partition.entries += change;
    partition.documents += length > 0 ? change : 0;
    partition.terms += change * length;
    this.#changed.add(partition);
    return partition.num;
  }

  async #create(name: string): Promise<Partition> {
    const empty = { name, entries: 0, documents: 0, terms: 0 };
    const { num } = await this.#sql.db
      .insertInto("shelves")
      .values({ stream: this.#stream, ...empty, reach: 0 })
      .returning("num")
      .executeTakeFirstOrThrow();
    const partition = { num, ...empty, highestPosition: 0 };
    this.#partitions.push(partition);
    return partition;
  }
}
