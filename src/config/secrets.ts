import { CREDENTIAL_VARIABLES } from "./names.ts";
import type { Variables } from "./variables.ts";

/** Local servers ignore their key, and people set it to a plain word, which replies may well hold. */
const PLACEHOLDER = /^(?:.{0,5}|[a-z]{1,11}|lm-studio|not[-_]needed|(?:sk-)?no[-_]key(?:[-_]required)?)$/i;

/** The keys that this process knows, so that they can be taken out of any text. */
export class Secrets {
  readonly #names = new Map<string, string>();

  constructor(variables: Variables) {
    for (const name of CREDENTIAL_VARIABLES)
      if (!PLACEHOLDER.test(variables[name] ?? "")) this.add(name, variables[name] ?? "");
  }

  /** Also for a token that was got while running. Answers the secret. */
  add(name: string, secret: string): string {
    this.#names.set(secret, name);
    return secret;
  }

  redact(text: string): string {
    return [...this.#names].reduce((rest, [secret, name]) => rest.replaceAll(secret, `[${name}]`), text);
  }
}
