import { homedir } from "node:os";
import { ConfigError } from "../lib/errors.ts";
import type { VariableName } from "./names.ts";

export type Variables = Record<string, string | undefined>;

export interface Credential {
  variable: string;
  value: string;
}

/** Says where a variable is set, unless that is in the environment. */
export type Locate = (name: string) => string | undefined;

const HOME_REFERENCE = /(?<=^|[,;:\s"'])(?:\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)(?=[\\/,;:"']|$)/gi;

/** In one folder's path, or in a list of them. */
export const expandHome = (text: string): string => text.replace(HOME_REFERENCE, () => homedir());

/** Turns a variable's text into a value. Each answers undefined for one that is not set. */
export class VariableReader {
  readonly #variables: Variables;
  readonly #locate: Locate;

  constructor(variables: Variables, locate: Locate) {
    this.#variables = variables;
    this.#locate = locate;
  }

  text(name: VariableName): string | undefined {
    return this.#variables[name];
  }

  list(name: VariableName): string[] | undefined {
    return this.text(name)?.match(/[^\s,]+/g) ?? undefined;
  }

  number(name: VariableName, least = 0): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const value = Number(text.replace(/(?<=\d)[_,'\s](?=\d{3}(?!\d))/g, ""));
    if (Number.isFinite(value) && value >= least) return value;
    throw this.refuse(name, `is "${text}"`, `Set it to a number of at least ${least}.`);
  }

  /** A number of things. Half the world writes thousands with a point, which must not pass for a fraction. */
  count(name: VariableName, least = 0): number | undefined {
    const text = this.text(name) ?? "";
    if (!/^[1-9]\d{0,2}(?:\.\d{3})+$/.test(text)) return this.number(name, least);
    const next = `Write it without a point: ${text.replaceAll(".", "")}, or ${Number.parseInt(text, 10)}.`;
    throw this.refuse(name, `is "${text}", which can be read in two ways`, next);
  }

  refuse(name: VariableName, fault: string, next: string): ConfigError {
    const place = this.#locate(name);
    return new ConfigError(`${name}${place ? `, on ${place},` : ""} ${fault}.`, { next });
  }

  flag(name: VariableName): boolean {
    return /^(?:1|true|yes|on)$/i.test(this.text(name) ?? "");
  }

  /** Without a closing slash. The value is never quoted, since it may be a key in the wrong place. */
  url(name: VariableName): string | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const url = URL.parse(text);
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return text.replace(/\/+$/, "");
    throw this.refuse(
      name,
      "is not a usable address",
      "Start it with http:// or https://, and leave out any user name or password.",
    );
  }

  /** The first of these that is set. */
  credential(...names: VariableName[]): Credential | undefined {
    const variable = names.find((name) => this.text(name));
    return variable ? { variable, value: this.text(variable) ?? "" } : undefined;
  }
}
