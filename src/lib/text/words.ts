const IDEOGRAPH = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー`;
const LETTERS = String.raw`(?:(?![${IDEOGRAPH}])[\p{L}\p{M}\p{N}]){1,256}`;
const WORD = new RegExp(`[${IDEOGRAPH}]|${LETTERS}(?:(?:['’-]|(?<=\\d)[.,:](?=\\d))${LETTERS}){0,16}`, "gu");
const UNSPACED = new RegExp(String.raw`[${IDEOGRAPH}\u3000-\u303f\ufe30-\ufe6f\uff00-\uffef]`, "u");

/** As publishers count them: a Chinese or Japanese character is a word. */
export function splitWords(text: string): string[] {
  return text.match(WORD) ?? [];
}

export const countWords = (text: string): number => splitWords(text).length;

/** Whether a character is of a script that is written without spaces. */
export const isUnspaced = (character: string): boolean => UNSPACED.test(character);

/** The end of a text, from the start of its last `count` words. */
export function lastWords(text: string, count: number): string {
  const starts = Array.from(text.matchAll(WORD), ({ index }) => index);
  return count >= starts.length ? text : text.slice(starts[starts.length - count] ?? text.length);
}

export const escapeRegExp = (text: string): string => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");

/** Matches a phrase as it is written, but not inside a longer word. */
export function wholePhrase(phrase: string, flags = "g"): RegExp {
  const isEdge = (character = ""): boolean =>
    /[\p{L}\p{N}]/u.test(character) && !isUnspaced(character) && !/\p{sc=Hangul}/u.test(character);
  const letter = String.raw`(?![${IDEOGRAPH}])[\p{L}\p{M}\p{N}]`;
  return new RegExp(
    `${isEdge(phrase[0]) ? `(?<!${letter})` : ""}${escapeRegExp(phrase)}${isEdge(phrase.at(-1)) ? `(?!${letter})` : ""}`,
    `${flags}u`,
  );
}
