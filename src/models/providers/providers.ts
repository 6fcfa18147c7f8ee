import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { chooseLimitField, chooseProtocol } from "../adjustments.ts";
import type { Model } from "../catalogue.ts";
import type { Habits } from "../habits.ts";

const versioned = (base: string, version: string): string => (base.endsWith(version) ? base : base + version);

type Body = Record<string, unknown>;

/** Foundry refuses a message that does not say that it is one. */
function withTypedMessages(send: typeof fetch): typeof fetch {
  return (url, init) => {
    const { input, ...body }: Body & { input: Body[] } = JSON.parse(String(init?.body));
    const typed = input.map((item) => (item.role ? { type: "message", ...item } : item));
    return send(url, { ...init, body: JSON.stringify({ ...body, input: typed }) });
  };
}

/** Its requests go through `fetch`. */
export async function loadLanguageModel(
  model: Model,
  habits: Habits,
  fetch: typeof globalThis.fetch,
): Promise<LanguageModel> {
  const { id, provider } = model;
  const { name, credential, baseUrl, settings } = provider;
  const apiKey = credential?.value;
  switch (chooseProtocol(model, habits)) {
    case "anthropic": {
      const auth = credential?.variable === "ANTHROPIC_AUTH_TOKEN" ? { authToken: apiKey } : { apiKey };
      return createAnthropic({ baseURL: versioned(baseUrl ?? "https://api.anthropic.com", "/v1"), fetch, ...auth })(id);
    }
    case "gemini": {
      const baseURL = versioned(baseUrl ?? "https://generativelanguage.googleapis.com", "/v1beta");
      // The id becomes part of the path.
      return createGoogleGenerativeAI({ baseURL, apiKey, fetch })(encodeURIComponent(id.replace(/^models\//, "")));
    }
    case "responses": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      const key = name === "foundry" ? await (await import("./entra.ts")).foundryToken(settings) : (apiKey ?? "none");
      return createOpenAI({
        baseURL: baseUrl ?? "https://api.openai.com/v1",
        apiKey: key,
        fetch: withTypedMessages(fetch),
      }).responses(id);
    }
    case "workspace":
      throw new Error("A workspace is not asked through the SDK");
    case "chat completions":
      return createOpenAICompatible({
        name,
        baseURL: baseUrl ?? "",
        apiKey,
        fetch,
        includeUsage: true,
        transformRequestBody: ({ max_tokens, ...body }) => ({ ...body, [chooseLimitField(model, habits)]: max_tokens }),
      })(id);
  }
}
