import { listPage } from "../../../context/pages.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Book } from "../folder/book.ts";
import { PAGE_TOKENS, warnOfFaults } from "../pipeline/status.ts";
import type { Mentions } from "../results/bible.ts";
import { citeEach, findPhrases } from "../search/occurrences.ts";
import { findEntry, getKind, listEntries, listNames, nameParts } from "./entries.ts";
import { listProperNouns } from "./names.ts";
import { judgeUses, readUse } from "./namesakes.ts";

const MAX_NOT_COUNTED = 10;
const MAX_CHAPTERS = 1000;

/** As a name is written: itself or in capitals and, if it opens with no capital of its own, at the start of a sentence. */
function listSpellings(name: string): string[] {
  const [first = "", ...rest] = name;
  const opening = /^(?:the|an?|old|young|little) /i.test(name) ? [first.toLowerCase()] : [];
  const titled = name === name.toLowerCase() ? [name.replace(/(?<!\S)\p{L}/gu, (letter) => letter.toUpperCase())] : [];
  return [
    name,
    name.toUpperCase(),
    ...titled,
    ...[first.toUpperCase(), ...opening].map((letter) => letter + rest.join("")),
  ];
}

const foldSpelling = (text: string): string => foldName(text.replace(/[*_.]/g, "").replaceAll("’", "'"));

/** Where each chapter mentions someone or something, by any of its names. */
export function locateMentions(
  book: Book,
  typed: string,
): { name: string; names: string[]; found: number[][]; notCounted: string[] } {
  const entry = findEntry(book, typed);
  const names = entry ? listNames(book, entry) : [typed];
  const whole = new Set((entry ? [entry.name, ...entry.aliases] : names).map(foldSpelling));
  const parts = entry && getKind(entry) === "character" ? nameParts(entry.name) : [];
  const own = new Set([...names, ...parts].map(foldSpelling));
  // "Mrs. Bennet" is no mention of a Bennet who has an entry of their own.
  const others = entry ? listEntries(book).flatMap(({ name, aliases }) => [name, ...aliases]) : [];
  const rivals = others.filter(
    (other) => !own.has(foldSpelling(other)) && [...names, ...parts].some((name) => other.includes(name)),
  );
  const search = findPhrases([...names, ...parts, ...rivals].flatMap(listSpellings), "");
  const nouns = own.size > whole.size ? listProperNouns(book.chapters.map(({ draft }) => draft)) : new Set<string>();
  const uses = book.chapters.map(({ draft: { text } }) =>
    search(text).flatMap(({ 0: words, index }) => {
      const part = parts.find((each) => foldSpelling(each) === foldSpelling(words));
      const isWhole = whole.has(foldSpelling(words));
      return isWhole || part
        ? readUse(text, { start: index, end: index + words.length }, isWhole ? undefined : part, nouns)
        : [];
    }),
  );
  const isTheirs = judgeUses(entry?.name ?? typed, names, uses.flat());
  return {
    name: entry?.name ?? typed,
    names,
    found: uses.map((some) => some.filter(isTheirs).map(({ offset }) => offset)),
    notCounted: [...new Set(uses.flat().flatMap((use) => (isTheirs(use) ? [] : use.written)))],
  };
}

function findInEarlierBooks(book: Book, name: string): Mentions["earlier_books"] {
  const books = book.earlier.flatMap((earlier) => {
    const { found } = locateMentions(earlier, name);
    const index = found.findLastIndex(({ length }) => length > 0);
    const chapter = earlier.chapters[index];
    const [last] = chapter ? citeEach(chapter, found[index]?.slice(-1) ?? []) : [];
    return last ? { book: earlier.name, total: found.flat().length, last } : [];
  });
  return omitEmpty(books);
}

export function findMentions(book: Book, typed: string, cursor: string | undefined): Mentions {
  const { name, names, found, notCounted } = locateMentions(book, typed);
  const lines = book.chapters.flatMap((chapter, index) => citeEach(chapter, found[index] ?? []));
  const counts = book.chapters.flatMap(({ label }, index) =>
    found[index]?.length ? { chapter: label, count: found[index].length } : [],
  );
  const head: Omit<Mentions, "mentions"> = {
    name,
    names,
    total: lines.length,
    first: lines[0] ?? null,
    last: lines.at(-1) ?? null,
    chapters: counts.slice(0, MAX_CHAPTERS),
    not_counted: omitEmpty(notCounted.slice(0, MAX_NOT_COUNTED)),
    earlier_books: findInEarlierBooks(book, name),
    warning: warnOfFaults(book),
  };
  const maxTokens = PAGE_TOKENS / 4 + 8 * head.chapters.length;
  return listPage(lines, { cursor, maxTokens }, (mentions) => ({ ...head, mentions }));
}
