import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type Config, embeddingsChoiceIn } from "../../config/config.ts";
import { ConfigError } from "../../lib/errors.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import { splitIntoPieces } from "../../search/meaning/pieces.ts";
import type { Journal } from "../../storage/log/journal.ts";
import { withLease } from "../../storage/state/lease-renewal.ts";
import { VectorTable } from "../../storage/vectors/vector-table.ts";
import { type EmbeddingModel, embeddingsFolderIn, modelFolderIn, runtimeFolderIn, saveChoice } from "./choice.ts";
import { calibrate } from "./embedder.ts";
import { openEmbedder } from "./loaded-model.ts";
import { findWeights } from "./local.ts";

const COUNTED_AT_ONCE = 2000;

export const countSentTokens = (text: string): number => countTokens(splitIntoPieces(text).join(" "));

/** About how many tokens of the store a server that is not on this machine would be sent. */
export async function countSharedTokens(journal: Journal): Promise<number> {
  let tokens = 0;
  for (const { id, position } of await journal.read((reader) => reader.extents(["project", "thread"]))) {
    for (let first = 1; first <= position; first += COUNTED_AT_ONCE) {
      await journal.read(async (reader) => {
        const stream = await reader.open(id);
        const positions = Array.from(
          { length: Math.min(COUNTED_AT_ONCE, position - first + 1) },
          (_, at) => first + at,
        );
        if (stream)
          for (const entry of await stream.at(positions)) tokens += countSentTokens(stream.extractText(entry));
      });
    }
  }
  return tokens;
}

/** Other weights under the same name make other vectors. */
function identify(home: string, model: EmbeddingModel, dimensions: number): string {
  if (model.kind === "served") return `${model.name}@${dimensions}`;
  const digest = hash("sha256", readFileSync(findWeights(modelFolderIn(home, model))));
  return `${model.kind === "folder" ? basename(model.name) : model.name}@${digest.slice(0, 12)}`;
}

/** Each would take the other's unfinished download for a leftover. */
export async function whileAlone(journal: Journal, work: () => Promise<void>): Promise<void> {
  if (await withLease(journal, "embeddings setup", work)) return;
  throw new ConfigError("Another command is switching embeddings on or off.", { next: "Wait for it to finish." });
}

/** Tries an installed model, and only then makes it the one in use. */
export async function switchOn(config: Config, journal: Journal, model: EmbeddingModel): Promise<void> {
  const { home } = config;
  const embedder = await openEmbedder(config, model);
  const { baseline, dimensions } = await calibrate(model.name, embedder, journal).finally(embedder.close);
  const identity = identify(home, model, dimensions);
  await journal.write(async (writer) => {
    const table = writer.use(VectorTable);
    if (table.model !== identity) table.reset(identity);
  });
  saveChoice(home, { model, identity, baseline });
  const downloads = model.kind === "served" ? [] : [runtimeFolderIn(home), modelFolderIn(home, model)];
  const folder = embeddingsFolderIn(home);
  for (const name of readdirSync(folder).filter((item) =>
    /^(?:runtime-\d|model-[\da-z]{12}(?:$|\.partial))/.test(item),
  ))
    if (!downloads.includes(join(folder, name))) rmSync(join(folder, name), { recursive: true, force: true });
}

export async function switchOff({ home }: Config, journal: Journal): Promise<void> {
  rmSync(embeddingsChoiceIn(home), { force: true });
  await journal.write(async (writer) => writer.use(VectorTable).reset());
  await journal.scrub();
  const folder = embeddingsFolderIn(home);
  if (existsSync(folder)) rmSync(folder, { recursive: true, maxRetries: 5 });
}
