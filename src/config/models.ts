import type { Credential, VariableReader } from "./variables.ts";

export interface ProviderSettings {
  credential: Credential | undefined;
  baseUrl: string | undefined;
}

export interface ModelSettings {
  /** Those that are set up. Empty when models are switched off. */
  providers: Partial<Record<"anthropic" | "gemini" | "openai" | "foundry" | "anythingllm", ProviderSettings>>;
  /** The order of fallback, if the user gave one. */
  order: string[] | undefined;
  cheap: string | undefined;
  literary: string | undefined;
  foundryDeployment: string | undefined;
  dailyTokenLimit: number | undefined;
  /** Undefined unless the user has set it. */
  contextLimit: number | undefined;
  maxRetries: number;
  retryDelaySeconds: number;
  timeoutSeconds: number;
}

export function readFoundryUrl(read: VariableReader): string | undefined {
  return read.url("FOUNDRY_PROJECT_ENDPOINT")?.replace(/(?:\/openai\/v1)?$/, "/openai/v1");
}

function readProviders(read: VariableReader): ModelSettings["providers"] {
  const anthropicUrl = read.url("ANTHROPIC_BASE_URL");
  const anthropicKeys = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"] as const;
  // With both set, the token is the one that was meant for a gateway.
  const anthropicKey = read.credential(...(anthropicUrl ? anthropicKeys.toReversed() : anthropicKeys));
  const geminiUrl = read.url("GOOGLE_GEMINI_BASE_URL");
  const geminiKey = read.credential("GEMINI_API_KEY", "GOOGLE_API_KEY");
  const openaiUrl = read.url("OPENAI_BASE_URL");
  const openaiKey = read.credential("OPENAI_API_KEY");
  const foundryUrl = readFoundryUrl(read);
  const hasWorkspace = /anythingllm/i.test(read.text("STORY_TELLER_BACKEND") ?? "");
  return {
    ...(anthropicKey && { anthropic: { credential: anthropicKey, baseUrl: anthropicUrl } }),
    ...(geminiKey && { gemini: { credential: geminiKey, baseUrl: geminiUrl } }),
    // A local server needs no key.
    ...((openaiKey || openaiUrl) && { openai: { credential: openaiKey, baseUrl: openaiUrl } }),
    ...(foundryUrl && { foundry: { credential: undefined, baseUrl: foundryUrl } }),
    ...(hasWorkspace && { anythingllm: { credential: undefined, baseUrl: undefined } }),
  };
}

export function readModelSettings(read: VariableReader): ModelSettings {
  const listed = read.list("THROUGHLINE_MODELS");
  const isOff = listed?.join().toLowerCase() === "none";
  return {
    providers: isOff ? {} : readProviders(read),
    order: isOff ? [] : listed,
    cheap: read.text("THROUGHLINE_CHEAP_MODEL"),
    literary: read.text("STORYWRIGHT_ANTHROPIC_MODEL"),
    foundryDeployment: read.text("FOUNDRY_MODEL"),
    dailyTokenLimit: read.count("THROUGHLINE_DAILY_TOKEN_LIMIT"),
    contextLimit: read.count("THROUGHLINE_CONTEXT_TOKENS", 500),
    maxRetries: read.count("STORYWRIGHT_ANTHROPIC_MAX_RETRIES") ?? 2,
    retryDelaySeconds: read.number("STORYWRIGHT_ANTHROPIC_RETRY_DELAY_SECONDS") ?? 2,
    timeoutSeconds: read.number("THROUGHLINE_MODEL_TIMEOUT_SECONDS", 0.1) ?? 120,
  };
}
