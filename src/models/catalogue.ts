import type { Credential, Settings } from "../config/settings.ts";
import { ConfigError } from "../lib/errors.ts";

const PROVIDERS = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    base: "ANTHROPIC_BASE_URL",
    family: /^(?:claude|minimax)/i,
    // The second is the cheaper.
    defaults: ["claude-sonnet-5-6", "claude-haiku-5-5"],
  },
  gemini: {
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    base: "GOOGLE_GEMINI_BASE_URL",
    family: /^(?:models\/)?gemini/i,
    defaults: ["gemini-3.8-flash", "gemini-3.5-flash-lite"],
  },
  openai: {
    keys: ["OPENAI_API_KEY"],
    base: "OPENAI_BASE_URL",
    family: /^(?:gpt-|o\d)/i,
    defaults: ["gpt-6.2-sol", "gpt-6-luna"],
  },
};
const PROVIDER_NAMES = ["anthropic", "gemini", "openai"] as const;
type KeyedName = (typeof PROVIDER_NAMES)[number];
const PREFIXES = [...PROVIDER_NAMES, "foundry", "anythingllm"] as const;
export type ProviderName = (typeof PREFIXES)[number];

export interface Provider {
  name: ProviderName;
  credential: Credential | undefined;
  baseUrl: string | undefined;
  settings: Settings;
}

export interface Model {
  /** `provider:id`. */
  name: string;
  id: string;
  provider: Provider;
}

/** A name that leads to no provider that is set up. */
export interface Unusable {
  name: string;
  reason: string;
}

export const isUsable = (model: Model | Unusable): model is Model => "provider" in model;

export function noModelError(): ConfigError {
  return new ConfigError("No model is configured.", {
    next:
      "Set ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, GEMINI_API_KEY or OPENAI_API_KEY, or for a local server " +
      "OPENAI_BASE_URL and THROUGHLINE_MODELS, in the environment or in $THROUGHLINE_HOME/.env.",
  });
}

export function foundryBase(settings: Settings): string | undefined {
  return settings.url("FOUNDRY_PROJECT_ENDPOINT")?.replace(/(?:\/openai\/v1)?$/, "/openai/v1");
}

function readProvider(name: KeyedName, settings: Settings): Provider[] {
  const baseUrl = settings.url(PROVIDERS[name].base);
  const keys = PROVIDERS[name].keys;
  // With both of Anthropic's set, the token is the one that was meant for a gateway.
  const credential = settings.credential(...(name === "anthropic" && baseUrl ? keys.toReversed() : keys));
  return credential || (name === "openai" && baseUrl) ? [{ name, credential, baseUrl, settings }] : [];
}

/** The models that the settings make available, and what a name means among them. */
export class ModelCatalogue {
  readonly providers: Provider[];
  /** The order of fallback. */
  readonly order: (Model | Unusable)[] = [];
  readonly cheap: string | undefined;
  /** The user named it, so no dearer model may stand in for it. */
  readonly isCheapNamed: boolean;
  /** The first choice for books. */
  readonly literary: string | undefined;
  /** AnythingLLM's own, which answers about projects when there is no other. */
  readonly workspace: string | undefined;

  constructor(settings: Settings) {
    const listed = settings.text("THROUGHLINE_MODELS")?.match(/[^\s,]+/g);
    const isOff = listed?.join().toLowerCase() === "none";
    this.providers = isOff ? [] : PROVIDER_NAMES.flatMap((name) => readProvider(name, settings));
    const [foundry, deployment] = [isOff ? undefined : foundryBase(settings), settings.text("FOUNDRY_MODEL")];
    if (foundry) this.providers.push({ name: "foundry", credential: undefined, baseUrl: foundry, settings });
    const hasWorkspace = !isOff && /anythingllm/i.test(settings.text("STORY_TELLER_BACKEND") ?? "");
    if (hasWorkspace) this.providers.push({ name: "anythingllm", credential: undefined, baseUrl: undefined, settings });
    this.workspace = hasWorkspace ? "anythingllm:workspace" : undefined;
    const storywright = settings.text("STORYWRIGHT_ANTHROPIC_MODEL");
    this.literary = storywright && `anthropic:${storywright.replace(/^anthropic:/i, "")}`;

    const keyed = PROVIDER_NAMES.filter((name) =>
      this.providers.some((provider) => provider.name === name && provider.credential),
    );
    const defaults = keyed.flatMap((name) => [
      ...(name === "anthropic" && this.literary ? [this.literary] : []),
      ...PROVIDERS[name].defaults.map((id) => `${name}:${id}`),
    ]);
    this.order = isOff
      ? []
      : this.#distinct(listed ?? [...defaults, ...(foundry && deployment ? [`foundry:${deployment}`] : [])]);
    const [first] = keyed;
    const usualCheap = first && !listed && !this.literary ? `${first}:${PROVIDERS[first].defaults[1]}` : undefined;
    this.isCheapNamed = settings.text("THROUGHLINE_CHEAP_MODEL") !== undefined;
    this.cheap = settings.text("THROUGHLINE_CHEAP_MODEL") ?? usualCheap;
  }

  get isConfigured(): boolean {
    return this.order.some(isUsable);
  }

  /** The models to try: those asked for, then the usual order. */
  candidates(preferred: (string | undefined)[]): (Model | Unusable)[] {
    return this.#distinct([...preferred.flatMap((name) => name ?? []), ...this.order.map(({ name }) => name)]);
  }

  resolve(typed: string): Model | Unusable {
    // An id may hold a colon of its own, as in llama3:8b.
    const prefix = PREFIXES.find((name) => typed.toLowerCase().startsWith(`${name}:`));
    const id = prefix ? typed.slice(prefix.length + 1).trim() : typed;
    const owner = prefix ?? this.#evidentOwner(id);
    if (!owner || !id)
      return {
        name: typed,
        reason: `Its provider is unclear. Write it as provider:id, with one of ${PROVIDER_NAMES.join(", ")}.`,
      };
    const provider = this.providers.find(({ name }) => name === owner);
    const name = `${owner}:${id}`;
    const needed =
      owner === "foundry"
        ? "FOUNDRY_PROJECT_ENDPOINT"
        : owner === "anythingllm"
          ? "STORY_TELLER_BACKEND"
          : PROVIDERS[owner].keys[0];
    return provider ? { name, id, provider } : { name, reason: `${needed} is not set.` };
  }

  #evidentOwner(id: string): ProviderName | undefined {
    const listed = this.order.filter(isUsable).find((model) => model.id === id);
    const compatible = this.providers.find(({ name, baseUrl }) => name === "openai" && baseUrl);
    const family = PROVIDER_NAMES.find((name) => PROVIDERS[name].family.test(id));
    const [only, another] = this.providers.filter(({ name }) => name !== "anythingllm");
    return (
      listed?.provider.name ??
      (this.providers.some(({ name }) => name === family) ? family : compatible?.name) ??
      family ??
      (another ? undefined : only?.name)
    );
  }

  #distinct(names: string[]): (Model | Unusable)[] {
    const models = names.map((name) => this.resolve(name));
    return models.filter((model, index) => models.findIndex(({ name }) => name === model.name) === index);
  }
}
