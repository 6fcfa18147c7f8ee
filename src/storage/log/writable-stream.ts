import sql from "sql-template-tag";
import { copyWellFormed } from "../../lib/text/well-formed.ts";
import type { HeadCache } from "../projections/latest.ts";
import { buildOverlay } from "../projections/overlay.ts";
import { type Arrival, addToView } from "../projections/view.ts";
import { type Draft, type Entry, FORGET, randomId, type StoredEntry } from "./entry.ts";
import { toEntryRow } from "./entry-rows.ts";
import { applyErasures } from "./erasure.ts";
import { readEntriesById, readHeads } from "./lookups.ts";
import { findStoredBehind } from "./overlay.ts";
import { draftPlacement } from "./placement.ts";
import type { Scope } from "./scope.ts";
import { Stream } from "./stream.ts";

const IDS_PER_FORGET = 10_000;

/** Reads and writes one stream, inside one write transaction. */
export class WritableStream extends Stream {
  readonly #author: string;
  /** What is stored must not depend on an overlay. */
  readonly #stored: Scope;

  constructor(scope: Scope, heads: HeadCache, author: string) {
    super(scope, heads);
    this.#author = author;
    this.#stored = { ...scope, overlay: undefined };
  }

  async append(draft: Draft): Promise<StoredEntry> {
    const [entry] = await this.appendAll([draft]);
    if (!entry) throw new Error("A draft was not stored");
    return entry;
  }

  /** Writes drafts in order. Each replaces every current entry of its key. */
  async appendAll(drafts: Draft[]): Promise<StoredEntry[]> {
    return this.#store(await this.#complete(drafts), "written");
  }

  /** Adds entries written elsewhere, by set union, and returns those that were new here. */
  async merge(entries: Entry[]): Promise<StoredEntry[]> {
    const arrivals = new Map(
      entries.map((entry) => [entry.id, { ...entry, body: entry.body && copyWellFormed(entry.body) }]),
    );
    for (const { id } of await readEntriesById(this.#stored, [...arrivals.keys()])) arrivals.delete(id);
    return this.#store(await applyErasures(this.#stored, [...arrivals.values()]), "merged");
  }

  /** Erases these entries' bodies here, and wherever this stream is merged. */
  async forget(ids: string[]): Promise<void> {
    for (let start = 0; start < ids.length; start += IDS_PER_FORGET) {
      await this.merge(
        await this.#complete([{ kind: FORGET, body: { ids: ids.slice(start, start + IDS_PER_FORGET) } }]),
      );
    }
  }

  /** For a private stream whose placement is damaged or forgotten. What an erased placement said still holds. */
  async keepPrivate(): Promise<void> {
    if (this.visibility !== "shared") return;
    await this.forget([(await this.append(draftPlacement({ visibility: "private" }))).id]);
  }

  async #complete(drafts: Draft[]): Promise<Entry[]> {
    const currentIds = new Map<string, string[]>();
    const { overlay } = this.scope;
    const keys = drafts.flatMap(({ key }) => key ?? []);
    const overlaid = overlay ? await readHeads(this.scope, keys) : [];
    for (const { entry } of [...overlaid, ...(await readHeads(this.#stored, keys))]) {
      currentIds.set(entry.key, [...(currentIds.get(entry.key) ?? []), entry.id]);
    }
    const { clock } = this.scope.stream;
    const now = new Date().toISOString();
    return drafts.map((draft, index) => {
      const { id = randomId(), kind, key = id, at = now } = draft;
      const named = [...(draft.replaces ?? []), ...(currentIds.get(key) ?? [])];
      const replaces = [...new Set([...named, ...findStoredBehind(overlay, named)])];
      currentIds.set(key, [id]);
      // Through JSON, so that the view sees the body as every later reader will.
      const body = copyWellFormed(draft.body);
      return { id, clock: clock + index + 1, at, author: this.#author, kind, key, replaces, body };
    });
  }

  async #store(entries: Entry[], arrival: Arrival): Promise<StoredEntry[]> {
    if (entries.length === 0) return [];
    const { tx, stream } = this.scope;
    const stored = entries.map((entry) => {
      stream.clock = Math.max(stream.clock, entry.clock);
      if (entry.at > stream.updatedAt) stream.updatedAt = entry.at;
      return { ...entry, position: ++stream.position };
    });
    const { num, clock, position, updatedAt } = stream;
    tx.insertMany(
      "entries",
      stored.map((entry) => toEntryRow(num, entry)),
    );
    tx.send(
      sql`update streams set clock = ${clock}, position = ${position}, updated_at = ${updatedAt} where num = ${num}`,
    );
    await addToView(this.#stored, stored, arrival);
    const { overlay } = this.scope;
    // In place, since every stream that this transaction has opened shares it.
    if (overlay) Object.assign(overlay, await buildOverlay(this.#stored, overlay.entries));
    return stored;
  }
}
