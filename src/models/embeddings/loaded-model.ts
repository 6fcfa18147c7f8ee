import type { Config } from "../../config/config.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { type Choice, type EmbeddingModel, isLocal, modelFolderIn, runtimeFolderIn } from "./choice.ts";
import { addPrefix, type Embedder, type Role } from "./embedder.ts";

export async function openEmbedder({ home, settings }: Config, model: EmbeddingModel): Promise<Embedder> {
  return model.kind === "served"
    ? (await import("./served.ts")).openServed(model, settings)
    : (await import("./local.ts")).openLocal(model.name, modelFolderIn(home, model), runtimeFolderIn(home));
}

/** The chosen model, from the moment that it starts to load. */
export class LoadedModel {
  readonly choice: Choice;
  isReady = false;
  readonly #config: Config;
  readonly #loading: Promise<Embedder>;

  constructor(config: Config, choice: Choice, journal: Journal) {
    this.choice = choice;
    this.#config = config;
    this.#loading = this.#load(journal);
    // Whoever uses it is told.
    this.#loading.catch(() => {});
  }

  /** Throws if it will not load. */
  async whenReady(): Promise<void> {
    await this.#loading;
  }

  async embed(texts: string[], role: Role, journal: Journal, signal: AbortSignal): Promise<Float32Array[]> {
    if (texts.length === 0) return [];
    const { model } = this.choice;
    // Queries and manuscripts have not been through the store's masking.
    const masker = isLocal(model) ? undefined : await Masker.create(this.#config.settings.redact);
    const sent: string[] = [];
    for (const text of texts) sent.push(addPrefix(model.name, role, (await masker?.text(text)) ?? text));
    return (await this.#loading).embed(sent, journal, signal);
  }

  async close(): Promise<void> {
    await (await this.#loading.catch(() => undefined))?.close();
  }

  async #load(journal: Journal): Promise<Embedder> {
    const embedder = await openEmbedder(this.#config, this.choice.model);
    try {
      if (this.choice.model.kind !== "served") await embedder.embed(["Ready"], journal, new AbortController().signal);
    } catch (error) {
      await embedder.close();
      throw error;
    }
    this.isReady = true;
    return embedder;
  }
}
