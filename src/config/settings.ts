import { ConfigError } from "../lib/errors.ts";

const CREDENTIALS = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "GEMINI_API_KEY",
  "GOOGLE_API_KEY",
  "OPENAI_API_KEY",
  "ANYTHINGLLM_API_KEY",
  "GITHUB_TOKEN",
  "GH_TOKEN",
  "AZURE_CLIENT_SECRET",
];
/** Local servers ignore their key, and people set it to a plain word, which replies may well hold. */
const PLACEHOLDER = /^(?:.{0,5}|[a-z]{1,11}|lm-studio|not[-_]needed|(?:sk-)?no[-_]key(?:[-_]required)?)$/i;

export type Variables = Record<string, string | undefined>;

export interface Credential {
  variable: string;
  value: string;
}

/** Typed access to the variables. Each part reads its own. */
export class Settings {
  readonly #variables: Variables;
  readonly #secrets = new Map<string, string>();

  constructor(variables: Variables) {
    this.#variables = variables;
    for (const name of CREDENTIALS)
      if (!PLACEHOLDER.test(variables[name] ?? "")) this.keepSecret(name, variables[name] ?? "");
  }

  text(name: string): string | undefined {
    return this.#variables[name];
  }

  number(name: string, least = 0): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const value = Number(text.replace(/[_,](?=\d{3})/g, ""));
    if (Number.isFinite(value) && value >= least) return value;
    throw new ConfigError(`${name} is "${text}".`, { next: `Set it to a number of at least ${least}.` });
  }

  flag(name: string): boolean {
    return /^(?:1|true|yes|on)$/i.test(this.text(name) ?? "");
  }

  /** Without a closing slash. The value is never quoted, since it may be a key in the wrong place. */
  url(name: string): string | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const url = URL.parse(text);
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return text.replace(/\/+$/, "");
    throw new ConfigError(`${name} is not a usable address.`, {
      next: "Start it with http:// or https://, and leave out any user name or password.",
    });
  }

  /** The first of these that is set. */
  credential(...names: string[]): Credential | undefined {
    const variable = names.find((name) => this.text(name));
    return variable ? { variable, value: this.text(variable) ?? "" } : undefined;
  }

  /** Has a token masked that was got while running. Answers it. */
  keepSecret(name: string, token: string): string {
    this.#secrets.set(token, name);
    return token;
  }

  /** Masks every configured key. Services echo them, in errors above all. */
  readonly redact = (text: string): string =>
    [...this.#secrets].reduce((rest, [key, name]) => rest.replaceAll(key, `[${name}]`), text);
}
