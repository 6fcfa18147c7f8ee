import { hidePrivate } from "./private.ts";
import type { Credential } from "./shapes.ts";

/** Takes credentials and private text out of texts on their way into the store, and remembers what it took. */
export class Masker {
  readonly kinds = new Set<string>();
  readonly #find: (text: string) => Promise<Credential[]>;
  readonly #redact: (text: string) => string;

  private constructor(find: (text: string) => Promise<Credential[]>, redact: (text: string) => string) {
    this.#find = find;
    this.#redact = redact;
  }

  /** `redact` masks the keys in the settings, whatever their shape. The rules load on first use. */
  static async create(redact: (text: string) => string): Promise<Masker> {
    return new Masker((await import("./credentials.ts")).findCredentials, redact);
  }

  async text(given: string): Promise<string> {
    const shared = hidePrivate(given);
    if (shared !== given) this.kinds.add("private text");
    return this.#maskCredentials(shared, false);
  }

  /** Every line keeps its number. */
  code(given: string): Promise<string> {
    return this.#maskCredentials(given, true);
  }

  async #maskCredentials(given: string, keepsLines: boolean): Promise<string> {
    const text = this.#redact(given);
    if (text !== given) this.kinds.add("configured key");
    let [masked, from] = ["", 0];
    for (const { start, end, kind } of await this.#find(text)) {
      this.kinds.add(kind);
      masked += `${text.slice(from, start)}[masked ${kind}]${keepsLines ? text.slice(start, end).replace(/[^\n]/g, "") : ""}`;
      from = end;
    }
    return masked + text.slice(from);
  }

  async fields<Fields extends object>(fields: Fields, names: readonly string[]): Promise<Fields> {
    const masked = async (value: unknown): Promise<unknown> =>
      Array.isArray(value) ? Promise.all(value.map(masked)) : typeof value === "string" ? this.text(value) : value;
    const changed: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(fields)) if (names.includes(name)) changed[name] = await masked(value);
    return { ...fields, ...changed };
  }

  /** An answer that says what was masked, if anything was. */
  told<Result extends Record<string, unknown>>(answer: Result): Result & { masked?: string[] } {
    const before = Array.isArray(answer.masked) ? answer.masked : [];
    return this.kinds.size > 0 ? { ...answer, masked: [...new Set([...this.kinds, ...before])] } : answer;
  }
}
