import { ConfigError } from "../lib/errors.ts";

export type Variables = Record<string, string | undefined>;

export interface Credential {
  variable: string;
  value: string;
}

/** Turns a variable's text into a value. Each answers undefined for one that is not set. */
export class VariableReader {
  readonly #variables: Variables;

  constructor(variables: Variables) {
    this.#variables = variables;
  }

  text(name: string): string | undefined {
    return this.#variables[name];
  }

  list(name: string): string[] | undefined {
    return this.text(name)?.match(/[^\s,]+/g) ?? undefined;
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
}
