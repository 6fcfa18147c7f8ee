import type { Sql, StoredEntry, Tables } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { indexed } from "../index/indexing.ts";
import { OUTLINE } from "../index/posting-format.ts";
import { NewPostings, removePostings } from "../index/postings.ts";
import { clockOrder, randomId } from "../log/entry.ts";
import { CATALOGUE, type Filed, HISTORY, TURNS } from "./projection.ts";
import { renumber } from "./turns.ts";

export interface Shelf {
  num: number;
  name: string;
  entries: number;
  /** The entries that have text to search, and their terms in all. */
  documents: number;
  terms: number;
  /** The highest position that it has held. */
  reach: number;
}

export interface StoredFiled extends Filed {
  entry: StoredEntry;
}

export function shelvesOf({ db }: Sql, stream: number): Promise<Shelf[]> {
  const columns = ["num", "name", "entries", "documents", "terms", "reach"] as const;
  return db.selectFrom("shelves").select(columns).where("stream", "=", stream).execute();
}

const placeOf = ({ entry, filing }: Filed): string => filing.order ?? entry.at + clockOrder(entry);

/** Puts entries on a stream's shelves and takes them off, keeping heads, postings and totals in step. */
export class Shelving {
  readonly #sql: Sql;
  readonly #stream: number;
  readonly #shelves: Shelf[];
  readonly #changed = new Set<Shelf>();
  readonly #heads: Tables["heads"][] = [];
  readonly #postings = new NewPostings();
  /** The first place at which the turns have changed. */
  #renumberFrom: string | undefined;

  constructor(sql: Sql, stream: number, shelves: Shelf[]) {
    this.#sql = sql;
    this.#stream = stream;
    this.#shelves = shelves;
  }

  nameOf(num: number): string {
    return this.#shelves.find((shelf) => shelf.num === num)?.name ?? HISTORY;
  }

  async put(filed: StoredFiled, name: string, isHead: boolean): Promise<void> {
    const { position, key } = filed.entry;
    const document = indexed(filed);
    const shelf = await this.#count(name, filed, 1, document.length);
    if (isHead) this.#heads.push({ stream: this.#stream, key, position, shelf, place: placeOf(filed) });
    this.#postings.add(shelf, position, document);
  }

  async take(filed: StoredFiled, name: string): Promise<void> {
    const { shelf, terms } = await this.uncount(filed, name);
    if (terms.length > 0) await removePostings(this.#sql, shelf, [filed.entry.position], terms);
  }

  /** Takes an entry off but for its postings, which are quicker to remove together where there are many. */
  async uncount({ entry, filing }: StoredFiled, name: string): Promise<{ shelf: number; terms: string[] }> {
    const { occurrences, length, outline } = indexed({ entry, filing });
    const terms = [...occurrences.keys(), ...(outline ? [OUTLINE] : [])];
    await this.#sql.db
      .deleteFrom("heads")
      .where("stream", "=", this.#stream)
      .where("key", "=", entry.key)
      .where("position", "=", entry.position)
      .execute();
    return { shelf: await this.#count(name, { entry, filing }, -1, length), terms };
  }

  async save(): Promise<void> {
    await this.#sql.insertMany("heads", this.#heads);
    await this.#postings.save(this.#sql);
    for (const { num, name, ...totals } of this.#changed) {
      await this.#sql.db.updateTable("shelves").set(totals).where("num", "=", num).execute();
      if (name === CATALOGUE) await writeMeta(this.#sql, "catalogue", randomId());
      if (name === TURNS) await renumber(this.#sql, this.#stream, num, this.#renumberFrom ?? "");
    }
  }

  async #count(name: string, filed: StoredFiled, change: 1 | -1, length: number): Promise<number> {
    const shelf = this.#shelves.find((known) => known.name === name) ?? (await this.#create(name));
    if (name === TURNS && placeOf(filed) < (this.#renumberFrom ?? "~")) this.#renumberFrom = placeOf(filed);
    shelf.reach = Math.max(shelf.reach, filed.entry.position);
    shelf.entries += change;
    shelf.documents += length > 0 ? change : 0;
    shelf.terms += change * length;
    this.#changed.add(shelf);
    return shelf.num;
  }

  async #create(name: string): Promise<Shelf> {
    const empty = { name, entries: 0, documents: 0, terms: 0, reach: 0 };
    const { num } = await this.#sql.db
      .insertInto("shelves")
      .values({ stream: this.#stream, ...empty })
      .returning("num")
      .executeTakeFirstOrThrow();
    const shelf = { num, ...empty };
    this.#shelves.push(shelf);
    return shelf;
  }
}
