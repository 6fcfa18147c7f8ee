import { listPage } from "../../../context/pages.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { citeEach, findPhrases } from "../chapters/occurrences.ts";
import type { Book } from "../folder/book.ts";
import { PAGE_TOKENS, warnOfFaults } from "../pipeline/status.ts";
import type { Mentions } from "../results/bible.ts";
import { findEntry, isTitle, listEntries, listNames, nameParts } from "./entries.ts";
import { listProperNouns } from "./names.ts";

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

export interface Mention {
  offset: number;
  /** With the title or name beside it, if only a part of the name stands there. */
  longer: string | undefined;
}

/** Where each chapter mentions someone or something, by any of its names. */
export function locateMentions(
  book: Book,
  typed: string,
): { name: string; names: string[]; found: Mention[][]; notCounted: string[] } {
  const entry = findEntry(book, typed);
  const names = entry ? listNames(book, entry) : [typed];
  const whole = new Set((entry ? [entry.name, ...entry.aliases] : names).map(foldSpelling));
  const own = new Set(names.map(foldSpelling));
  // "Mrs. Bennet" is no mention of a Bennet who has an entry of their own.
  const others = entry ? listEntries(book).flatMap(({ name, aliases }) => [name, ...aliases]) : [];
  const rivals = others.filter((other) => !own.has(foldSpelling(other)) && names.some((name) => other.includes(name)));
  const search = findPhrases([...names, ...rivals].flatMap(listSpellings), "");
  const nouns = own.size > whole.size ? listProperNouns(book.chapters.map(({ draft }) => draft)) : new Set();
  const all = book.chapters.map(({ draft: { text } }) =>
    search(text).flatMap(({ 0: words, index }): Mention | [] => {
      if (!own.has(foldSpelling(words))) return [];
      if (whole.has(foldSpelling(words))) return { offset: index, longer: undefined };
      const [lead = ""] = text.slice(Math.max(0, index - 20), index).match(/\p{Lu}\p{L}*\.?(?=\s$)/u) ?? [];
      const isLonger = (isTitle(lead) && !/^the$/i.test(lead)) || nouns.has(lead);
      return { offset: index, longer: isLonger ? `${lead} ${words}` : undefined };
    }),
  );
  // A surname that stands with several titles or first names is a family's.
  const surname = nameParts(entry?.name ?? "").at(-1) ?? "";
  const ofFamily = new Set(all.flat().flatMap(({ longer }) => (longer?.endsWith(surname) ? longer : [])));
  const notCounted = ofFamily.size > 1 ? [...ofFamily] : [];
  const found = all.map((mentions) => mentions.filter(({ longer }) => !longer || !notCounted.includes(longer)));
  return { name: entry?.name ?? typed, names, found, notCounted };
}

export function findMentions(book: Book, typed: string, cursor: string | undefined): Mentions {
  const { name, names, found, notCounted } = locateMentions(book, typed);
  const lines = book.chapters.flatMap((chapter, index) =>
    citeEach(chapter, found[index]?.map(({ offset }) => offset) ?? []),
  );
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
    warning: warnOfFaults(book),
  };
  const maxTokens = PAGE_TOKENS / 4 + 8 * head.chapters.length;
  return listPage(lines, { cursor, maxTokens }, (mentions) => ({ ...head, mentions }));
}
