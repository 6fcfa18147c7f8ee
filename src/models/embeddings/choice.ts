import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { isIPv4 } from "node:net";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { type Config, embeddingsChoiceIn } from "../../config/config.ts";
import { ConfigError, errorCode } from "../../lib/errors.ts";
import { resolvePath } from "../../lib/paths.ts";
import { derivedId } from "../../storage/log/entry.ts";

export const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";
export const RUNTIME_VERSION = "1.31.1";

const ServedModel = v.object({ kind: v.literal("served"), name: v.string(), id: v.string(), url: v.string() });
export type ServedModel = v.InferOutput<typeof ServedModel>;
const EmbeddingModel = v.variant("kind", [
  ServedModel,
  v.object({ kind: v.picklist(["hub", "folder"]), name: v.string() }),
]);
export type EmbeddingModel = v.InferOutput<typeof EmbeddingModel>;

/** What `embeddings on` has set up. `identity` names the vectors that the model makes. */
const Choice = v.object({ model: EmbeddingModel, identity: v.string(), baseline: v.number() });
export type Choice = v.InferOutput<typeof Choice>;

export const embeddingsFolderIn = (home: string): string => dirname(embeddingsChoiceIn(home));
export const runtimeFolderIn = (home: string): string => join(embeddingsFolderIn(home), `runtime-${RUNTIME_VERSION}`);
export const modelFolderIn = (home: string, { kind, name }: EmbeddingModel): string =>
  kind === "folder" ? name : join(embeddingsFolderIn(home), `model-${derivedId(name).slice(0, 12)}`);

/** Whether text that is given to it stays on this machine. */
export function isLocal(model: EmbeddingModel): boolean {
  if (model.kind !== "served") return true;
  const { hostname } = new URL(model.url);
  return hostname === "localhost" || hostname === "[::1]" || (isIPv4(hostname) && hostname.startsWith("127."));
}

export function parseModel({ settings }: Config, typed = settings.embeddings.model ?? DEFAULT_MODEL): EmbeddingModel {
  const [, provider, id = ""] = typed.match(/^([a-z]{2,}):\s*(.+)/i) ?? [];
  if (provider) {
    const { openai } = settings.models.providers;
    if (provider.toLowerCase() === "openai" && openai)
      return { kind: "served", name: `openai:${id}`, id, url: openai.baseUrl ?? "https://api.openai.com/v1" };
    throw new ConfigError(`No server is set up for the embedding model ${settings.redact(typed)}.`, {
      next: "Write it as openai:ID, and set OPENAI_BASE_URL (for Ollama, http://localhost:11434/v1) or OPENAI_API_KEY.",
    });
  }
  const folder = resolvePath(typed, resolvePath("~", "/"));
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return { kind: "folder", name: folder };
  if (/^\w[\w.-]*\/\w[\w.-]*$/.test(typed)) return { kind: "hub", name: typed };
  throw new ConfigError(`THROUGHLINE_EMBEDDING_MODEL is "${settings.redact(typed)}", and there is no such folder.`, {
    next: "Set it to a Hugging Face name such as owner/model, a folder, or openai:ID.",
  });
}

function readChoice(home: string): Choice | undefined {
  try {
    return v.parse(Choice, JSON.parse(readFileSync(embeddingsChoiceIn(home), "utf8").trim()));
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return undefined;
    throw new ConfigError(`${embeddingsChoiceIn(home)} cannot be read.`, {
      next: "Run throughline embeddings on.",
      cause,
    });
  }
}

/** Undefined while embeddings are off. Throws if the settings now name a model or a server that nobody has agreed to. */
export function findChoice(config: Config): Choice | undefined {
  const choice = readChoice(config.home);
  if (!choice) return undefined;
  const describe = (model: EmbeddingModel): string =>
    model.kind === "served" ? `${model.name} at ${new URL(model.url).host}` : model.name;
  const [chosen, named] = [choice.model, parseModel(config, config.settings.embeddings.model ?? choice.model.name)];
  if (describe(chosen) === describe(named)) return { ...choice, model: named };
  throw new ConfigError(
    `Embeddings were switched on for ${describe(chosen)}, but the settings name ${describe(named)}.`,
    {
      next: "Run throughline embeddings on.",
    },
  );
}

export function saveChoice(home: string, choice: Choice): void {
  const file = embeddingsChoiceIn(home);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.partial`, JSON.stringify(choice));
  renameSync(`${file}.partial`, file);
}
