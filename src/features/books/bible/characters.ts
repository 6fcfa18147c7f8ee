import { foldName } from "../../../lib/text/fold.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import type { Book } from "../folder/book.ts";
import type { Character } from "../folder/formats.ts";

const TITLE =
  /^(?:mr|mrs|ms|miss|dr|sir|lady|lord|madame|captain|colonel|king|queen|aunt|uncle|the|old|young|little)\.?$/i;

export const isTitle = (word: string): boolean => TITLE.test(word);

export interface CharacterInput {
  name: string;
  description?: string | undefined;
  aliases?: string[] | undefined;
  voice?: string | undefined;
}

export function findCharacter(book: Book, name: string): Character | undefined {
  const isIt = (known: string): boolean => foldName(known) === foldName(name);
  return book.characters.find((known) => isIt(known.name)) ?? book.characters.find(({ aliases }) => aliases.some(isIt));
}

/** Changes only what is given. Answers whether the character is new. */
export function saveCharacter(book: Book, { name, description, aliases, voice }: CharacterInput): boolean {
  const known = book.characters.find((character) => foldName(character.name) === foldName(name));
  const character = known ?? { name, aliases: [] };
  if (!known) book.characters.push(character);
  book.keepReplaced(`${name} description`, known?.description, description);
  book.keepReplaced(`${name} voice`, known?.voice, voice);
  Object.assign(character, {
    description: description ?? known?.description,
    aliases: aliases ?? character.aliases,
    voice: voice ?? known?.voice,
  });
  return !known;
}

/** The capitalised words of a name, less titles. */
export function nameParts(name: string): string[] {
  return name.split(/\s+/).filter((part) => /^\p{Lu}[\p{L}\p{M}'’-]+$/u.test(part) && !TITLE.test(part));
}

/** Every way in which prose calls a character: the name, the aliases, and any part of the name that nobody shares. */
export function listNames(book: Book, character: Character): string[] {
  const isShared = (part: string): boolean =>
    book.characters.some((other) => other !== character && nameParts(other.name).includes(part));
  return [
    ...new Set([character.name, ...character.aliases, ...nameParts(character.name).filter((part) => !isShared(part))]),
  ].filter(Boolean);
}

/** Where a text first mentions any of some names, or -1. "the captain" may open a sentence, but "Will" is never "will". */
export function mentionFinder(names: string[]): (text: string) => number {
  const patterns = names.map((name) => {
    const start = name.split(/\s/)[0] ?? name;
    const isProper = start !== start.toLowerCase() && !TITLE.test(start);
    return {
      start: isProper ? start : "",
      pattern: new RegExp(wholePhrase(name).source.replace(/\s+/g, "\\s+"), isProper ? "u" : "iu"),
    };
  });
  return (text) => {
    // A plain search is far quicker, and rules out most texts.
    const positions = patterns
      .map(({ start, pattern }) => (text.includes(start) ? text.search(pattern) : -1))
      .filter((at) => at >= 0);
    return positions.length > 0 ? Math.min(...positions) : -1;
  };
}

export const findMentioned = (book: Book, text: string): Character[] =>
  book.characters.filter((character) => mentionFinder(listNames(book, character))(text) >= 0);
