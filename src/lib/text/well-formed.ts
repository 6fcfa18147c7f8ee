/** `JSON.stringify` escapes a surrogate only if it stands alone. */
const ESCAPED_SURROGATE = /\\ud[89a-f]/;

const mend = (_name: string, value: unknown): unknown => (typeof value === "string" ? value.toWellFormed() : value);

/** As `JSON.stringify`, with U+FFFD for half a surrogate pair, which UTF-8 cannot hold and providers refuse. */
export function toWellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  return ESCAPED_SURROGATE.test(json) ? JSON.stringify(value, mend) : json;
}

export const copyWellFormed = <Value>(value: Value): Value => JSON.parse(toWellFormedJson(value));
