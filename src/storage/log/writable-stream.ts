import { type StoredEntry, toRow } from "../db/database.ts";
import { addToView, readEntriesById, readHeads, type Scope } from "../projections/view.ts";
import { type Draft, type Entry, FORGET, randomId, type StreamRef } from "./entry.ts";
import { applyErasures } from "./erasure.ts";
import { Stream } from "./stream.ts";

const IDS_PER_FORGET = 10_000;

/** Reads and writes one stream, inside one write transaction. */
export class WritableStream extends Stream {
  readonly #author: string;

  constructor(scope: Scope, row: StreamRef & { updated_at: string }, author: string) {
    super(scope, row);
    this.#author = author;
  }

  async append(draft: Draft): Promise<StoredEntry> {
    const [entry] = await this.appendAll([draft]);
    if (!entry) throw new Error("A draft was not stored");
    return entry;
  }

  /** Writes drafts in order. Each replaces every current entry of its key. */
  async appendAll(drafts: Draft[]): Promise<StoredEntry[]> {
    return this.#store(await this.#complete(drafts), true);
  }

  /** Adds entries written elsewhere, by set union, and returns those that were new here. */
  async merge(entries: Entry[]): Promise<StoredEntry[]> {
    const arrivals = new Map(entries.map((entry) => [entry.id, entry]));
    for (const { id } of await readEntriesById(this.scope, [...arrivals.keys()])) arrivals.delete(id);
    return this.#store(await applyErasures(this.scope, [...arrivals.values()]), false);
  }

  /** Erases these entries' bodies here, and wherever this stream is merged. */
  async forget(ids: string[]): Promise<void> {
    for (let start = 0; start < ids.length; start += IDS_PER_FORGET) {
      await this.merge(
        await this.#complete([{ kind: FORGET, body: { ids: ids.slice(start, start + IDS_PER_FORGET) } }]),
      );
    }
  }

  #counters(): Promise<{ clock: number; position: number; updated_at: string }> {
    const { sql, stream } = this.scope;
    const streams = sql.db.selectFrom("streams").select(["clock", "position", "updated_at"]);
    return streams.where("num", "=", stream).executeTakeFirstOrThrow();
  }

  async #complete(drafts: Draft[]): Promise<Entry[]> {
    const currentIds = new Map<string, string[]>();
    for (const { entry } of await readHeads(
      this.scope,
      drafts.flatMap(({ key }) => key ?? []),
    )) {
      currentIds.set(entry.key, [...(currentIds.get(entry.key) ?? []), entry.id]);
    }
    const { clock } = await this.#counters();
    const now = new Date().toISOString();
    return drafts.map((draft, index) => {
      const { id = randomId(), kind, key = id, at = now } = draft;
      const replaces = [...new Set([...(draft.replaces ?? []), ...(currentIds.get(key) ?? [])])];
      currentIds.set(key, [id]);
      // Through JSON, so that the view sees the body as every later reader will.
      const body = JSON.parse(JSON.stringify(draft.body));
      return { id, clock: clock + index + 1, at, author: this.#author, kind, key, replaces, body };
    });
  }

  async #store(entries: Entry[], areNew: boolean): Promise<StoredEntry[]> {
    if (entries.length === 0) return [];
    const { sql, stream } = this.scope;
    const counters = await this.#counters();
    const stored = entries.map((entry) => {
      counters.clock = Math.max(counters.clock, entry.clock);
      if (entry.at > counters.updated_at) counters.updated_at = entry.at;
      return { ...entry, position: ++counters.position };
    });
    await sql.insertMany(
      "entries",
      stored.map((entry) => toRow(stream, entry)),
    );
    await sql.db.updateTable("streams").set(counters).where("num", "=", stream).execute();
    await addToView(this.scope, stored, areNew);
    return stored;
  }
}
