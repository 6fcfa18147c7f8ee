import { distance } from "fastest-levenshtein";
import { LRUCache } from "lru-cache";
import { STOP_WORDS } from "../../../search/stop-words.ts";
import type { Book } from "../folder/book.ts";
import type { Prose } from "../folder/chapter.ts";
import { listEntries, nameParts } from "./entries.ts";

const MIN_NAME_CHARS = 4;
const LONG_NAME_CHARS = 9;
/** A spelling that is used more often than this, and not far less often than the name, is a name of its own. */
const MAX_SLIPS = 2;
const RARER_BY = 10;
const MIN_MENTIONS = 3;
const SUGGESTIONS = 20;
const CALENDAR =
  /^(?:January|February|March|April|May|June|July|August|September|October|November|December|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)$/;

interface Use {
  count: number;
  /** Where no sentence begins, so that the capital is the word's own. */
  midSentence: number;
}

interface Vocabulary {
  capitalised: Map<string, Use>;
  plain: Set<string>;
}

function vocabularyIn(text: string): Vocabulary {
  const vocabulary: Vocabulary = { capitalised: new Map(), plain: new Set() };
  for (const { 0: word, 1: capital, index } of text.matchAll(/(\p{Lu})\p{Ll}[\p{L}\p{M}]*|\p{Ll}[\p{L}\p{M}]*/gu)) {
    if (!capital) {
      vocabulary.plain.add(word);
      continue;
    }
    const use = vocabulary.capitalised.get(word) ?? { count: 0, midSentence: 0 };
    use.count++;
    if (/(?:[\p{Ll},;]|\b(?:Mr|Mrs|Dr)\.) $/u.test(text.slice(Math.max(0, index - 6), index))) use.midSentence++;
    vocabulary.capitalised.set(word, use);
  }
  return vocabulary;
}

const vocabularies = new LRUCache<string, Vocabulary, string>({
  max: 1000,
  memoMethod: (_version, _stale, { context }) => vocabularyIn(context),
});

/** The capitalised words that the book never writes in lower case. */
function properNouns(texts: Prose[]): Map<string, Use> {
  const all = texts.map(({ version, text }) => vocabularies.memo(version, { context: text }));
  const uses = new Map<string, Use>();
  for (const [word, { count, midSentence }] of all.flatMap(({ capitalised }) => [...capitalised])) {
    const before = uses.get(word);
    uses.set(word, { count: count + (before?.count ?? 0), midSentence: midSentence + (before?.midSentence ?? 0) });
  }
  const isCommon = (word: string): boolean => STOP_WORDS.has(word) || all.some(({ plain }) => plain.has(word));
  return new Map([...uses].filter(([word]) => !isCommon(word.toLowerCase()) && !CALENDAR.test(word)));
}

/** With `isSure`, less those that only ever open a sentence. */
export const listProperNouns = (texts: Prose[], { isSure = false } = {}): Set<string> =>
  new Set([...properNouns(texts)].flatMap(([word, { midSentence }]) => (isSure && midSentence === 0 ? [] : word)));

/** Names that recur, most used first. Only scripts with capitals show which words are names. */
export function recurringNames(texts: Prose[]): { name: string; mentions: number }[] {
  return [...properNouns(texts)]
    .filter(
      ([name, { count, midSentence }]) =>
        count >= MIN_MENTIONS && midSentence > 0 && name.length > 2 && nameParts(name).length > 0,
    )
    .sort(([, a], [, b]) => b.count - a.count)
    .slice(0, SUGGESTIONS)
    .map(([name, { count }]) => ({ name, mentions: count }));
}

const keepLetters = (word: string): string => [...word.toLowerCase()].sort().join("");

function isSlip(word: string, { midSentence }: Use, name: string): boolean {
  // A family, or a genitive.
  if ((word[0] !== name[0] && name.length < LONG_NAME_CHARS) || word === `${name}s` || word === `${name}es`)
    return false;
  const edits = distance(word, name);
  if (edits === 2)
    return keepLetters(word) === keepLetters(name) || (name.length >= LONG_NAME_CHARS && word.at(-1) === name.at(-1));
  // At the start of a sentence, a short word that is one letter off is more likely an ordinary word.
  return (
    edits === 1 && (midSentence > 0 || name.length > MIN_NAME_CHARS || new Set(word + name).size === new Set(name).size)
  );
}

/** Likely misspellings of characters' names, each with the name that was meant. */
export function misspelledNames(book: Book): Map<string, string> {
  const names = new Set(
    listEntries(book)
      .flatMap(({ name, aliases }) => [name, ...aliases].flatMap(nameParts))
      .flatMap((part) => part.split(/['’-]/)),
  );
  const nouns = names.size > 0 ? properNouns(book.chapters.map(({ draft }) => draft)) : new Map<string, Use>();
  const slips = new Map<string, string>();
  for (const [word, use] of nouns) {
    const isRareBeside = (name: string): boolean =>
      use.count <= Math.max(MAX_SLIPS, (nouns.get(name)?.count ?? 0) / RARER_BY);
    const meant =
      !names.has(word) &&
      [...names].find((name) => name.length >= MIN_NAME_CHARS && isSlip(word, use, name) && isRareBeside(name));
    if (meant) slips.set(word, meant);
  }
  return slips;
}
