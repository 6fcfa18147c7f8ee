import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import type { Model } from "../catalogue.ts";

const versioned = (base: string, version: string): string => (base.endsWith(version) ? base : base + version);

/** OpenAI's own models reject `max_tokens`, and many other servers know nothing else. */
function withCompletionLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}

export async function loadLanguageModel({
  id,
  provider: { name, credential, baseUrl, settings },
}: Model): Promise<LanguageModel> {
  const apiKey = credential?.value;
  switch (name) {
    case "anthropic": {
      const auth = credential?.variable === "ANTHROPIC_AUTH_TOKEN" ? { authToken: apiKey } : { apiKey };
      return createAnthropic({ baseURL: versioned(baseUrl ?? "https://api.anthropic.com", "/v1"), ...auth })(id);
    }
    case "gemini": {
      const baseURL = versioned(baseUrl ?? "https://generativelanguage.googleapis.com", "/v1beta");
      // The id becomes part of the path.
      return createGoogleGenerativeAI({ baseURL, apiKey })(encodeURIComponent(id.replace(/^models\//, "")));
    }
    case "foundry": {
      const [{ createOpenAI }, { foundryToken }] = await Promise.all([import("@ai-sdk/openai"), import("./entra.ts")]);
      return createOpenAI({ baseURL: baseUrl, apiKey: await foundryToken(settings) }).responses(id);
    }
    case "anythingllm":
      throw new Error("A workspace is not asked through the SDK");
    case "openai":
      return createOpenAICompatible({
        name,
        baseURL: baseUrl ?? "https://api.openai.com/v1",
        apiKey,
        includeUsage: true,
        ...((!baseUrl || /^(?:gpt-\d|o\d)/.test(id)) && { transformRequestBody: withCompletionLimit }),
      })(id);
  }
}
