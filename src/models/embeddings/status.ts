import type { Config } from "../../config/config.ts";
import { explain } from "../../lib/errors.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { PassageTable } from "../../storage/vectors/passage-table.ts";
import { VectorTable } from "../../storage/vectors/vector-table.ts";
import { hashPassage } from "./backfill.ts";
import { type Choice, findChoice, isLocal } from "./choice.ts";
import { refuseOtherModel } from "./indexer.ts";
import type { EmbeddingService } from "./service.ts";

/** Entries and passages together. */
export interface Coverage {
  done: number;
  total: number;
}

export type EmbeddingStatus =
  | { state: "off" }
  | ({ state: "on"; model: string; host?: string | undefined } & Coverage)
  | { state: "failing"; error: string };

/** Makes a function that says how far embedding has come. */
export function watchCoverage(journal: Journal, choice: Choice, passages: string[]): () => Promise<Coverage> {
  const [hashes, withPrivate] = [[...new Set(passages.map(hashPassage))], isLocal(choice.model)];
  return () =>
    journal.read(async (reader) => {
      const table = reader.use(VectorTable);
      refuseOtherModel(table, choice);
      const gaps = (await table.listBacklogs(withPrivate)).flatMap((backlog) => backlog.gaps);
      const stored = await reader.use(PassageTable).listHashes();
      const left = gaps.reduce((sum, [first, last]) => sum + last - first + 1, 0);
      const total = (await table.countEntries(withPrivate)) + hashes.length;
      return { done: total - left - hashes.filter((hash) => !stored.has(hash)).length, total };
    });
}

/** It tries the model, and reports a failure in place of throwing it. */
export async function inspectEmbeddings(
  config: Config,
  journal: Journal,
  service: EmbeddingService,
  readPassages: () => Promise<string[]>,
): Promise<EmbeddingStatus> {
  try {
    const choice = findChoice(config);
    if (!choice) return { state: "off" };
    const coverage = await watchCoverage(journal, choice, await readPassages())();
    await service.probe();
    const { model } = choice;
    return {
      state: "on",
      model: model.name,
      host: model.kind === "served" ? new URL(model.url).host : undefined,
      ...coverage,
    };
  } catch (error) {
    return { state: "failing", error: explain(error, journal.caller) };
  }
}
