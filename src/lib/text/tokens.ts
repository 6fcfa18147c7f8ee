/** Sizes are counted in quarters of a token, so that they add up exactly. */
const QUARTERS = 4;
const ONE_QUARTER_EACH = /^[ !#-[\]-\u10ff]*$/;
const MAY_BE_WIDE = /[\u1100-\u11ff\u2e80-\uffef]/;

function countQuarters(codeUnit: number): number {
  const isCjk =
    (codeUnit >= 0x1100 && codeUnit <= 0x11ff) ||
    (codeUnit >= 0x2e80 && codeUnit <= 0xa4cf) ||
    (codeUnit >= 0xac00 && codeUnit <= 0xd7af) ||
    (codeUnit >= 0xd840 && codeUnit <= 0xd8bf) ||
    (codeUnit >= 0xf900 && codeUnit <= 0xfaff) ||
    (codeUnit >= 0xff00 && codeUnit <= 0xffef);
  return isCjk ? QUARTERS : 1;
}

/** Four characters, or one Chinese, Japanese or Korean character, make a token. Not rounded. */
export function countTokens(text: string): number {
  if (!MAY_BE_WIDE.test(text)) return text.length / QUARTERS;
  let quarters = 0;
  for (let index = 0; index < text.length; index++) quarters += countQuarters(text.charCodeAt(index));
  return quarters / QUARTERS;
}

/** What a value adds to a serialised answer, with the comma after it. */
export function countJsonTokens(value: unknown): number {
  return countTokens(JSON.stringify(value)) + 1 / QUARTERS;
}

function countEscapedQuarters(character: string): number {
  const codeUnit = character.charCodeAt(0);
  if (character.length === 2) return countQuarters(codeUnit) + 1;
  const needsEscape = codeUnit < 0x20 || codeUnit === 0x22 || codeUnit === 0x5c || (codeUnit & 0xf800) === 0xd800;
  return needsEscape ? JSON.stringify(character).length - 2 : countQuarters(codeUnit);
}

/** The longest start of `text` that fits `maxTokens` even when escaped as JSON. Never splits a character. */
export function takeTokens(text: string, maxTokens: number): string {
  let room = maxTokens * QUARTERS;
  const start = text.slice(0, Math.max(0, room));
  if (ONE_QUARTER_EACH.test(start)) return start;
  let end = 0;
  for (const character of text) {
    room -= countEscapedQuarters(character);
    if (room < 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}

/** `text` itself if it fits, else its start, ending on a word where it can, with an ellipsis. */
export function shorten(text: string, maxTokens: number): string {
  if (takeTokens(text, maxTokens).length === text.length) return text;
  const start = takeTokens(text, maxTokens - 1 / QUARTERS);
  const lastSpace = Math.max(start.lastIndexOf(" "), start.lastIndexOf("\n"));
  return `${(lastSpace > start.length * 0.7 ? start.slice(0, lastSpace) : start).trimEnd()}…`;
}

export function firstLine(text: string): string {
  return text.match(/\S[^\r\n]*/)?.[0].trimEnd() ?? "";
}
