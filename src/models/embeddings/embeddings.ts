import { existsSync } from "node:fs";
import { type Config, embeddingsChoiceIn } from "../../config/config.ts";
import type { Meaning } from "../../search/signals/closeness.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { EmbeddingService } from "./service.ts";

/** The embeddings as one caller uses them. Nothing here throws for a model that fails: the search then goes by words. */
export interface Embeddings {
  /** Call it before the transaction that searches. */
  interpret(query: string | undefined): Promise<Meaning | undefined>;
  /** For a manuscript: how similar each passage is to the query. `read` is called only while embeddings are on. */
  compare(read: () => Promise<{ query: string; passages: string[] }>): Promise<Map<string, number> | undefined>;
  /** Has a manuscript's passages embedded in the background, before anyone searches them. */
  prepare(read: () => Promise<string[]>): Promise<void>;
  loadService(): Promise<EmbeddingService>;
}

/** Loads no more code than this until embeddings are switched on. */
export class SharedEmbeddings {
  readonly #config: Config;
  readonly #journal: Journal;
  readonly #isServer: () => boolean;
  #service: Promise<EmbeddingService> | undefined;

  /** A server answers by words while its model loads. A command, which would never get further, waits. */
  constructor(config: Config, journal: Journal, isServer: () => boolean) {
    this.#config = config;
    this.#journal = journal;
    this.#isServer = isServer;
  }

  forCaller(journal: Journal): Embeddings {
    const isOn = (): boolean => existsSync(embeddingsChoiceIn(this.#config.home));
    return {
      interpret: async (query) =>
        query && isOn() ? (await this.load()).interpret(journal, query, !this.#isServer()) : undefined,
      compare: async (read) => {
        if (!isOn()) return undefined;
        const { query, passages } = await read();
        return (await this.load()).compare(journal, query, passages, !this.#isServer());
      },
      prepare: async (read) => {
        if (isOn() && this.#isServer()) (await this.load()).enqueue(await read());
      },
      loadService: () => this.load(),
    };
  }

  load(): Promise<EmbeddingService> {
    this.#service ??= import("./service.ts").then(({ EmbeddingService }) => {
      const service = new EmbeddingService(this.#config, this.#journal);
      if (this.#isServer()) service.start();
      return service;
    });
    return this.#service;
  }

  async close(): Promise<void> {
    await (await this.#service?.catch(() => undefined))?.close();
  }
}
