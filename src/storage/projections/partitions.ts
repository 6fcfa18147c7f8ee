import sql from "sql-template-tag";
import type { Row } from "../db/database.ts";
import { OUTLINE } from "../index/posting-format.ts";
import { NewPostings, removePostings } from "../index/postings.ts";
import { clockOrder, type StoredEntry } from "../log/entry.ts";
import type { Head } from "../log/lookups.ts";
import { PLACEMENT, type Placement, parsePlacement } from "../log/placement.ts";
import type { Scope } from "../log/scope.ts";
import type { Partition } from "../log/stream-state.ts";
import { reviseCatalogue } from "./catalogue.ts";
import { CATALOGUE, HISTORY, type Projected, TURNS } from "./projection.ts";
import { renumberTurns } from "./turns.ts";

export interface StoredProjected extends Projected {
  entry: StoredEntry;
}

export const toSortKey = ({ entry, projection }: Projected): string =>
  projection.sortKey ?? entry.at + clockOrder(entry);

/**
 * Moves a stream's entries into and out of its partitions, and keeps heads, postings and totals in step.
 *
 * An entry that awaits a rebuild was indexed by other rules, so its terms are unknown. It counts as no document, and
 * gets no new postings until its turn comes.
 */
export class PartitionWriter {
  readonly #scope: Scope;
  readonly #changed = new Set<Partition>();
  readonly #heads: Row[] = [];
  readonly #postings = new NewPostings();
  /** The first sort key at which the turns have changed. */
  #renumberFrom: string | undefined;
  #isCatalogueChanged = false;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  findName(num: number): string {
    return this.#scope.stream.partitions.find((partition) => partition.num === num)?.name ?? HISTORY;
  }

  async addHead(projected: StoredProjected, name: string): Promise<void> {
    const { key, position } = projected.entry;
    const [partition, sortKey] = [await this.#open(name), toSortKey(projected)];
    this.#heads.push({ stream: this.#scope.stream.num, key, position, shelf: partition.num, place: sortKey });
    this.#noteHeadChange(name, sortKey);
    if (name === PLACEMENT) this.#place(parsePlacement(projected.entry));
  }

  removeHead({ entry: { key, position }, partition, sortKey }: Head): void {
    const { tx, stream } = this.#scope;
    tx.send(sql`delete from heads where stream = ${stream.num} and key = ${key} and position = ${position}`);
    this.#noteHeadChange(this.findName(partition), sortKey);
  }

  async add(projected: StoredProjected, name: string): Promise<void> {
    const { position } = projected.entry;
    const document = this.#isOutdated(projected) ? undefined : this.#scope.rules.analyse(projected);
    const partition = await this.#count(name, 1, document?.length);
    partition.highestPosition = Math.max(partition.highestPosition, position);
    if (document) this.#postings.add(partition.num, position, document);
  }

  async remove(projected: StoredProjected, name: string): Promise<void> {
    const document = this.#isOutdated(projected) ? undefined : this.#scope.rules.analyse(projected);
    const { num } = await this.#count(name, -1, document?.length);
    const terms = document && [...document.occurrences.keys(), ...(document.outline ? [OUTLINE] : [])];
    if (terms?.length !== 0) await removePostings(this.#scope.tx, num, [projected.entry.position], terms);
  }

  /** As `remove`, for an entry whose postings the caller removes together with others. */
  async uncount(projected: StoredProjected, name: string, isOutdated = this.#isOutdated(projected)): Promise<void> {
    await this.#count(name, -1, isOutdated ? 0 : this.#scope.rules.analyse(projected).length);
  }

  async save(side: "front" | "back" = "back"): Promise<void> {
    const { tx } = this.#scope;
    tx.insertMany("heads", this.#heads);
    this.#postings.save(tx, side);
    for (const { num, entries, documents, terms, highestPosition } of this.#changed) {
      tx.send(
        sql`update shelves set entries = ${entries}, documents = ${documents}, terms = ${terms}, reach = ${highestPosition} where num = ${num}`,
      );
    }
    if (this.#isCatalogueChanged) reviseCatalogue(this.#scope);
    if (this.#renumberFrom !== undefined)
      await renumberTurns(this.#scope, (await this.#open(TURNS)).num, this.#renumberFrom);
  }

  #place(placement: Placement | undefined): void {
    const { tx, stream } = this.#scope;
    const { parent = null, visibility = "private", account = null } = placement ?? {};
    const { num } = Object.assign(stream, { parent, visibility, account });
    tx.send(
      sql`update streams set parent = ${parent}, visibility = ${visibility}, account = ${account} where num = ${num}`,
    );
  }

  #isOutdated({ entry }: StoredProjected): boolean {
    return entry.position <= this.#scope.stream.outdatedUpTo;
  }

  #noteHeadChange(name: string, sortKey: string): void {
    if (name === CATALOGUE) this.#isCatalogueChanged = true;
    if (name === TURNS && sortKey < (this.#renumberFrom ?? "~")) this.#renumberFrom = sortKey;
  }

  async #count(name: string, change: 1 | -1, terms = 0): Promise<Partition> {
    const partition = await this.#open(name);
    partition.entries += change;
    partition.documents += terms > 0 ? change : 0;
    partition.terms += change * terms;
    this.#changed.add(partition);
    return partition;
  }

  /** Creates a partition that is new. */
  async #open(name: string): Promise<Partition> {
    const { tx, stream } = this.#scope;
    const known = stream.partitions.find((partition) => partition.name === name);
    if (known) return known;
    const [{ num = 0 } = {}] = await tx.all<{ num?: number }>(sql`
      insert into shelves (stream, name, entries, documents, terms, reach) values (${stream.num}, ${name}, 0, 0, 0, 0) returning num`);
    const partition = { num, name, entries: 0, documents: 0, terms: 0, highestPosition: 0 };
    stream.partitions.push(partition);
    return partition;
  }
}
