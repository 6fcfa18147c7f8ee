import type { ProviderSettings } from "../config/models.ts";
import type { Settings } from "../config/settings.ts";
import { ConfigError } from "../lib/errors.ts";

const PROVIDERS = {
  anthropic: {
    key: "ANTHROPIC_API_KEY",
    family: /^(?:claude|minimax)/i,
    // The second is the cheaper.
    defaults: ["claude-sonnet-5-6", "claude-haiku-5-5"],
  },
  gemini: {
    key: "GEMINI_API_KEY",
    family: /^(?:models\/)?gemini/i,
    defaults: ["gemini-3.8-flash", "gemini-3.5-flash-lite"],
  },
  openai: {
    key: "OPENAI_API_KEY",
    family: /^(?:gpt-|o\d)/i,
    defaults: ["gpt-6.2-sol", "gpt-6-luna"],
  },
};
const PROVIDER_NAMES = ["anthropic", "gemini", "openai"] as const;
const PREFIXES = [...PROVIDER_NAMES, "foundry", "anythingllm"] as const;
export type ProviderName = (typeof PREFIXES)[number];

export interface Provider extends ProviderSettings {
  name: ProviderName;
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
    const { providers, order: listed, cheap, literary: storywright, foundryDeployment } = settings.models;
    this.providers = PREFIXES.flatMap((name) => (providers[name] ? [{ name, ...providers[name], settings }] : []));
    this.workspace = providers.anythingllm && "anythingllm:workspace";
    this.literary = storywright && `anthropic:${storywright.replace(/^anthropic:/i, "")}`;

    const keyed = PROVIDER_NAMES.filter((name) =>
      this.providers.some((provider) => provider.name === name && provider.credential),
    );
    const defaults = keyed.flatMap((name) => [
      ...(name === "anthropic" && this.literary ? [this.literary] : []),
      ...PROVIDERS[name].defaults.map((id) => `${name}:${id}`),
    ]);
    const foundry = providers.foundry && foundryDeployment ? [`foundry:${foundryDeployment}`] : [];
    this.order = this.#distinct(listed ?? [...defaults, ...foundry]);
    const [first] = keyed;
    const usualCheap = first && !listed && !this.literary ? `${first}:${PROVIDERS[first].defaults[1]}` : undefined;
    this.isCheapNamed = cheap !== undefined;
    this.cheap = cheap ?? usualCheap;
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
          : PROVIDERS[owner].key;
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
