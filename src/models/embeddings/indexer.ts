import { setTimeout as sleep } from "node:timers/promises";
import { ConfigError } from "../../lib/errors.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { withLease } from "../../storage/state/lease-renewal.ts";
import { VectorTable } from "../../storage/vectors/vector-table.ts";
import { BATCH_SIZE, embedEntries, embedPassages } from "./backfill.ts";
import { type Choice, isLocal } from "./choice.ts";
import type { LoadedModel } from "./loaded-model.ts";

const LEASE = "embeddings";

export function refuseOtherModel({ model }: VectorTable, { identity }: Choice): void {
  if (model === identity) return;
  const holds = model ? `holds the vectors of another model, ${model}` : "has not been set up for embeddings";
  throw new ConfigError(`The store ${holds}.`, { next: "Run throughline embeddings on." });
}

/** Makes the vectors that are missing, in one process at a time. */
export class Indexer {
  /** Passages of manuscripts that were found to have no vector. */
  readonly passages = new Set<string>();
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Answers whether all is done, which it is not while another process is at it. */
  async run(model: LoadedModel, signal: AbortSignal, onBatch?: () => Promise<void>): Promise<boolean> {
    const backlogs = await this.#journal.read((reader) => {
      const table = reader.use(VectorTable);
      refuseOtherModel(table, model.choice);
      return table.listBacklogs(isLocal(model.choice.model), 1);
    });
    if (backlogs.length + this.passages.size === 0) return true;
    return withLease(this.#journal, LEASE, async () => {
      while (!signal.aborted && (await this.#takeStep(model, signal))) {
        await onBatch?.();
        // A batch with no text awaits nothing but the store, and calls must get their turn.
        await sleep(0);
      }
    });
  }

  /** Someone has just searched the passages, so they go first. */
  async #takeStep(model: LoadedModel, signal: AbortSignal): Promise<boolean> {
    const texts = [...this.passages].slice(-BATCH_SIZE);
    if (texts.length === 0) return (await embedEntries(this.#journal, model, signal)) > 0;
    await embedPassages(this.#journal, model, texts, signal);
    for (const text of texts) this.passages.delete(text);
    return true;
  }
}
