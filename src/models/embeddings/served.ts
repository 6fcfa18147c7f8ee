import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, embedMany } from "ai";
import type { Settings } from "../../config/settings.ts";
import { errorMessage } from "../../lib/errors.ts";
import { ServiceError } from "../../lib/http-client.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import { normalise } from "../../storage/vectors/encoding.ts";
import { reserve } from "../usage.ts";
import type { ServedModel } from "./choice.ts";
import type { Embedder } from "./embedder.ts";

export function openServed({ name, id, url }: ServedModel, settings: Settings): Embedder {
  const { providers, dailyTokenLimit, timeoutSeconds } = settings.models;
  const model = createOpenAICompatible({
    name: "openai",
    baseURL: url,
    apiKey: providers.openai?.credential?.value,
    // A redirect would take the text to a host that nobody agreed to.
    fetch: (input, init) => fetch(input, { ...init, redirect: "error" }),
  }).embeddingModel(id);
  return {
    async embed(values, journal, signal) {
      const inputTokens = values.reduce((sum, text) => sum + countTokens(text), 0);
      const spend = { model: name, job: "embeddings", inputTokens, maxOutputTokens: 0 };
      const reservation = await reserve(journal, dailyTokenLimit, spend);
      let spent = 0;
      try {
        const abortSignal = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))]);
        const { embeddings, usage } = await embedMany({ model, values, abortSignal, maxRetries: 0 });
        spent = usage.tokens || inputTokens;
        if (embeddings.length !== values.length || embeddings.some(({ length }) => length === 0))
          throw new Error("it did not give a vector for each text");
        return embeddings.map(normalise);
      } catch (error) {
        const said = settings.redact(errorMessage(error)).slice(0, 200).replace(/\.$/, "");
        throw new ServiceError(`${name} at ${new URL(url).host} failed: ${said}.`, {
          next: "Check OPENAI_BASE_URL and THROUGHLINE_EMBEDDING_MODEL.",
          status: APICallError.isInstance(error) ? error.statusCode : undefined,
        });
      } finally {
        await reservation.settle(spent, 0);
      }
    },
    close: async () => {},
  };
}
