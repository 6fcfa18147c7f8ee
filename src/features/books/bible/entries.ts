import { foldName } from "../../../lib/text/fold.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import { isNone } from "../../../tool/arguments.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { BibleEntry, EntryKind } from "../folder/formats.ts";

const TITLE =
  /^(?:mr|mrs|ms|miss|dr|sir|lady|lord|madame|captain|colonel|king|queen|aunt|uncle|the|old|young|little)\.?$/i;

export const isTitle = (word: string): boolean => TITLE.test(word);

export interface EntryInput {
  name: string;
  kind?: EntryKind | undefined;
  description?: string | undefined;
  aliases?: string[] | undefined;
  voice?: string | undefined;
  secret?: string | undefined;
  secret_until?: string | undefined;
}

/** An entry as one book of a series sees it. */
export interface SeriesEntry extends BibleEntry {
  /** The earlier book that it comes from. */
  from?: Book | undefined;
}

export const getKind = ({ kind }: BibleEntry): EntryKind => kind ?? "character";
const isNamed =
  (name: string) =>
  (entry: BibleEntry): boolean =>
    foldName(entry.name) === foldName(name);

/** Undefined if no chapter is named, or it is not there yet. */
export const findReveal = (book: Book, { secret_until: until }: BibleEntry): Chapter | undefined =>
  typeof until === "string" ? (book.byId(until) ?? book.find(until)) : until ? book.find(String(until)) : undefined;

/** Whether its secret is out in a chapter or, without one, by the end of the book. */
export function isRevealed(book: Book, entry: BibleEntry, chapter?: Chapter): boolean {
  const reveal = findReveal(book, entry);
  return reveal !== undefined && (!chapter || reveal.numbering.index <= chapter.numbering.index);
}

/** A book's own, after those of the books before it. What it says of one of those takes the place of what they said. */
export function listEntries(book: Book): SeriesEntry[] {
  const previous = book.earlier.at(-1);
  if (!previous) return book.entries;
  const inherited = listEntries(previous).map((entry): SeriesEntry => {
    const told = isRevealed(previous, entry) && {
      description: [entry.description, entry.secret].filter(Boolean).join(" "),
      secret: undefined,
    };
    const own = book.entries.find(isNamed(entry.name));
    const given = Object.entries(own ?? {}).filter(([, value]) => value !== undefined);
    const aliases = [...new Set([...entry.aliases, ...(own?.aliases ?? [])])];
    return {
      ...entry,
      ...told,
      secret_until: undefined,
      ...Object.fromEntries(given),
      aliases,
      from: entry.from ?? previous,
    };
  });
  return [...inherited, ...book.entries.filter(({ name }) => !inherited.some(isNamed(name)))];
}

/** By its name, an alias, or a part of its name that is nobody else's. */
export function findEntry(book: Book, name: string): SeriesEntry | undefined {
  const entries = listEntries(book);
  const isIt = (known: string): boolean => foldName(known) === foldName(name);
  const byPart = entries.filter((entry) => getKind(entry) === "character" && nameParts(entry.name).some(isIt));
  return (
    entries.find(isNamed(name)) ??
    entries.find(({ aliases }) => aliases.some(isIt)) ??
    (byPart.length === 1 ? byPart[0] : undefined)
  );
}

/** Equal for any two names of one person. */
export const identifyName = (book: Book, name: string): string => foldName(findEntry(book, name)?.name ?? name);

function parseReveal(book: Book, typed: string): string | number {
  // Characters are planned before the chapters are.
  return /^\d+$/.test(typed) && !book.find(typed) ? Number(typed) : book.chapter(typed).plan.id;
}

/** Changes only what is given. Answers whether the entry is new. */
export function saveEntry(
  book: Book,
  { name, kind, description, aliases, voice, secret, secret_until }: EntryInput,
): boolean {
  const isNew = !listEntries(book).some(isNamed(name));
  const known = book.entries.find(isNamed(name));
  const entry = known ?? { name, aliases: [] };
  if (!known) book.entries.push(entry);
  for (const [field, given] of [
    ["description", description],
    ["voice", voice],
    ["secret", secret],
  ] as const) {
    book.keepReplaced(`${name} ${field}`, known?.[field], given);
    entry[field] = given === undefined ? known?.[field] : field === "secret" && isNone(given) ? undefined : given;
  }
  Object.assign(entry, {
    aliases: aliases ?? entry.aliases,
    kind: kind === "character" ? undefined : (kind ?? known?.kind),
    secret_until: secret_until ? parseReveal(book, secret_until) : known?.secret_until,
    from_reading: undefined,
  });
  return isNew;
}

/** The capitalised words of a name, less titles. */
export function nameParts(name: string): string[] {
  return name.split(/\s+/).filter((part) => /^\p{Lu}[\p{L}\p{M}'’-]+$/u.test(part) && !TITLE.test(part));
}

/** Every way in which prose calls it: the name, the aliases, and any part of a character's name that no other shares. */
export function listNames(book: Book, entry: BibleEntry): string[] {
  const others = listEntries(book).filter((other) => other.name !== entry.name && getKind(other) === "character");
  const parts = getKind(entry) === "character" ? nameParts(entry.name) : [];
  const own = parts.filter(
    (part) => !others.some((other) => other.name.includes(part) && nameParts(other.name).includes(part)),
  );
  return [...new Set([entry.name, ...entry.aliases, ...own])].filter(Boolean);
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

export const findMentioned = (book: Book, text: string): SeriesEntry[] =>
  listEntries(book).filter((character) => mentionFinder(listNames(book, character))(text) >= 0);
