import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Config } from "../../config/config.ts";
import { logIfDefect } from "../../lib/errors.ts";
import { measureSimilarity, NearestSearch, type QueryVector } from "../../search/meaning/nearest.ts";
import { removeSpeakers, splitIntoPieces } from "../../search/meaning/pieces.ts";
import type { Meaning } from "../../search/signals/closeness.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { PassageTable } from "../../storage/vectors/passage-table.ts";
import { VectorTable } from "../../storage/vectors/vector-table.ts";
import { hashPassage } from "./backfill.ts";
import { findChoice, isLocal } from "./choice.ts";
import { Indexer } from "./indexer.ts";
import { LoadedModel } from "./loaded-model.ts";

/** Other processes write too, hooks above all, so the store is looked at and not listened to. */
const LOOK_MS = 1000;
const QUERY_TIMEOUT_MS = 2000;
/** How long a model that has failed is left alone. */
const COOLDOWN_MS = 30_000;
const CACHED_PASSAGES = 30_000;

/** The embeddings of one process: its model, its work in the background, and what it keeps in memory. */
export class EmbeddingService {
  readonly #config: Config;
  /** The local user's. */
  readonly #journal: Journal;
  readonly #indexer: Indexer;
  readonly #closing = new AbortController();
  readonly #passages = new LRUCache<string, Int8Array[]>({ max: CACHED_PASSAGES });
  #nearest = new NearestSearch();
  #model: LoadedModel | undefined;
  #retired: Promise<unknown> | undefined;
  #working: Promise<void> | undefined;
  #restsUntil = 0;

  constructor(config: Config, journal: Journal) {
    this.#config = config;
    this.#journal = journal;
    this.#indexer = new Indexer(journal);
  }

  /** For a server: keeps the vectors up to date until it closes. */
  start(): void {
    this.#working ??= this.#work();
  }

  async interpret(journal: Journal, text: string, waits: boolean): Promise<Meaning | undefined> {
    const query = await this.#embedQuery(journal, text, waits);
    return query && this.#nearest.prepare(query);
  }

  /** How similar each passage is to the query. One that has no vector yet is left out, and gets it in the background. */
  async compare(journal: Journal, text: string, passages: string[], waits: boolean): Promise<Map<string, number>> {
    const similarities = new Map<string, number>();
    const query = await this.#embedQuery(journal, text, waits);
    if (!query) return similarities;
    const hashes = new Map(
      passages.flatMap((passage) => (this.#passages.has(passage) ? [] : [[passage, hashPassage(passage)]])),
    );
    const stored = await journal.read((reader) => reader.use(PassageTable).read([...hashes.values()]));
    for (const passage of passages) {
      const vectors = this.#passages.get(passage) ?? stored.get(hashes.get(passage) ?? "");
      if (vectors) {
        this.#passages.set(passage, vectors);
        similarities.set(passage, measureSimilarity(query, vectors));
      } else this.#indexer.passages.add(passage);
    }
    return similarities;
  }

  enqueue(passages: string[]): void {
    for (const passage of passages) this.#indexer.passages.add(passage);
  }

  /** Returns when every entry, and every passage that was enqueued, has its vector, whichever process made it. */
  async update(onBatch: () => Promise<void>): Promise<void> {
    for (let model = this.#openModel(); model; model = this.#openModel()) {
      await model.whenReady();
      if (await this.#indexer.run(model, this.#closing.signal, onBatch)) return;
      await onBatch();
      await sleep(LOOK_MS / 4);
    }
  }

  /** Throws unless the model gives a vector. */
  async probe(): Promise<void> {
    await this.#openModel()?.embed(["Ready"], "query", this.#journal, AbortSignal.timeout(5 * QUERY_TIMEOUT_MS));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#working;
    this.#retire();
    await this.#retired;
  }

  /** Follows `embeddings on` and `off`, which another process runs. */
  #openModel(): LoadedModel | undefined {
    const choice = this.#closing.signal.aborted ? undefined : findChoice(this.#config);
    if (choice?.identity !== this.#model?.choice.identity) this.#retire();
    if (choice) this.#model ??= new LoadedModel(this.#config, choice, this.#journal);
    return this.#model;
  }

  #retire(): void {
    this.#retired = Promise.all([this.#retired, this.#model?.close()]);
    this.#model = undefined;
    this.#nearest = new NearestSearch();
    this.#passages.clear();
  }

  /** Undefined whenever the search must do with words. `doctor` says why. */
  async #embedQuery(journal: Journal, text: string, waits: boolean): Promise<QueryVector | undefined> {
    try {
      const model = this.#openModel();
      if (!model || Date.now() < this.#restsUntil) return undefined;
      const { identity, baseline, model: chosen } = model.choice;
      // A read-only token may not spend anything.
      if (!(journal.caller.canWrite || isLocal(chosen))) return undefined;
      if (waits) await model.whenReady();
      const speakers = await journal.read(async (reader) => {
        const table = reader.use(VectorTable);
        return table.model === identity ? table.listSpeakers(journal.caller.isOwner === true) : undefined;
      });
      const [piece] = speakers ? splitIntoPieces(text).map((part) => removeSpeakers(part, speakers)) : [];
      if (!model.isReady || !piece) return undefined;
      const timeout = AbortSignal.timeout(QUERY_TIMEOUT_MS);
      const [vector] = await model.embed([piece], "query", journal, timeout).catch((error: unknown) => {
        // Each search would otherwise wait for it again.
        if (timeout.aborted) this.#restsUntil = Date.now() + COOLDOWN_MS;
        throw error;
      });
      return vector && { model: identity, vector, baseline };
    } catch (error) {
      logIfDefect(error);
      return undefined;
    }
  }

  async #work(): Promise<void> {
    const { signal } = this.#closing;
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal, ref: ms === 0 }).catch(() => {});
    for (let failures = 0; !signal.aborted; await pause(Math.min(COOLDOWN_MS, LOOK_MS * 2 ** failures))) {
      try {
        const model = this.#openModel();
        if (!model) continue;
        while (!signal.aborted && (await this.#journal.read((reader) => this.#nearest.warm(reader)))) await pause(0);
        await model.whenReady();
        await this.#indexer.run(model, signal);
        failures = 0;
      } catch (error) {
        if (failures++ === 0 && !signal.aborted) logIfDefect(error);
        // It may have been mended by then.
        if (!this.#model?.isReady) this.#retire();
      }
    }
  }
}
