// Latin, Greek and Cyrillic accents, Hebrew points and Arabic vowel signs: marks that people leave out when they type.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]/g;
const INVISIBLE = /[\u00ad\u200e\u200f\u2060\u0640]/g;
const LETTERS_WITHOUT_MARKS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};
const NOT_ASCII = /[^ -~\s]/;

/** Removes accents and width variants, and keeps letter case. */
export function unaccent(text: string): string {
  if (!NOT_ASCII.test(text)) return text;
  return text.normalize("NFKD").replace(OPTIONAL_MARKS, "").replace(INVISIBLE, "").normalize("NFC");
}

export function lowerCase(word: string): string {
  return word.toLowerCase().replace(/[ßæœøłđðþıς]/g, (letter) => LETTERS_WITHOUT_MARKS[letter] ?? letter);
}

/** The form in which two names are compared: letter case and spacing do not count. */
export function foldName(name: string): string {
  return name.normalize("NFC").trim().replace(/\s+/g, " ").toLowerCase();
}

/** A name that is safe as part of a file name on every system, in any script. May be empty. */
export function slugify(name: string): string {
  const words = name.normalize("NFC").match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  return [...words.join("-").toLowerCase()].slice(0, 48).join("");
}
