import { STOP_WORDS } from "../../../search/stop-words.ts";
import type { Book } from "../folder/book.ts";

/** In English prose, about half of all words are stop words. A few, such as "a" and "on", are other languages' too. */
const MIN_STOP_WORD_SHARE = 0.2;

export function isEnglish({ manifest: { language }, chapters }: Book): boolean {
  if (language) return /^en(?:g|glish)?\b/i.test(language.replace("_", "-"));
  const opening = chapters.slice(0, 5).map(({ draft }) => draft.text.slice(0, 2000).toLowerCase());
  const words = opening.join(" ").match(/\p{L}+/gu) ?? [];
  return words.filter((word) => STOP_WORDS.has(word)).length >= words.length * MIN_STOP_WORD_SHARE;
}
