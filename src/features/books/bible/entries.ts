import { foldName } from "../../../lib/text/fold.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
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
  /** With `from`, what this book says of it. */
  own?: BibleEntry | undefined;
}

export const getKind = ({ kind }: BibleEntry): EntryKind => kind ?? "character";
/** "Mr Darcy" is "Mr. Darcy". */
const foldTitled = (name: string): string => foldName(name.replaceAll(". ", " "));
export const isNamed =
  (name: string) =>
  (entry: BibleEntry): boolean =>
    foldTitled(entry.name) === foldTitled(name);

/** Undefined if no chapter is named, or it is not there yet. */
export const findReveal = (book: Book, { secret_until: until }: BibleEntry): Chapter | undefined =>
  typeof until === "string" ? (book.byId(until) ?? book.find(until)) : until ? book.find(String(until)) : undefined;

/** Whether its secret is out in a chapter or, without one, by the end of the book. */
export function isRevealed(book: Book, entry: BibleEntry, chapter?: Chapter): boolean {
  const reveal = findReveal(book, entry);
  return reveal !== undefined && (!chapter || reveal.numbering.index <= chapter.numbering.index);
}

/** What a sequel says of an entry of an earlier book. */
const findContinuation = ({ entries }: Book, earlier: BibleEntry): BibleEntry | undefined =>
  entries.find(({ continues }) => continues && continues.id === earlier.id) ??
  entries.find((own) => isNamed(earlier.name)(own) && !(own.continues && earlier.id));

/** A book's own, after those of the books before it. What it says of one of those takes the place of what they said. */
export function listEntries(book: Book): SeriesEntry[] {
  const previous = book.earlier.at(-1);
  if (!previous) return book.entries;
  const inherited = listEntries(previous).map((entry): SeriesEntry => {
    const told = isRevealed(previous, entry) && {
      description: [entry.description, entry.secret].filter(Boolean).join(" "),
      secret: undefined,
    };
    const own = findContinuation(book, entry);
    const given = Object.entries(own ?? {}).filter(([, value]) => value !== undefined);
    const isRenamedHere = own?.continues !== undefined && own.name !== own.continues.name;
    return {
      ...entry,
      ...told,
      secret_until: undefined,
      disclosures: undefined,
      ...Object.fromEntries(given),
      ...(own?.secret === "" && { secret: undefined }),
      id: entry.id,
      name: isRenamedHere ? own.name : entry.name,
      aliases: [...new Set([...entry.aliases, ...(own?.aliases ?? [])])],
      from: entry.from ?? previous,
      own,
    };
  });
  return [...inherited, ...book.entries.filter((entry) => !inherited.some(({ own }) => own === entry))];
}

/** By its name, an alias, or a part of its name that is nobody else's. A sequel may still use a name that it had. */
export function findEntry(book: Book, name: string): SeriesEntry | undefined {
  const entries = listEntries(book);
  const isIt = (known: string): boolean => foldTitled(known) === foldTitled(name);
  const byPart = (read: (entry: SeriesEntry) => string): SeriesEntry | undefined => {
    const [only, rival] = entries.filter(
      (entry) => getKind(entry) === "character" && nameParts(read(entry)).some(isIt),
    );
    return rival ? undefined : only;
  };
  return (
    entries.find(isNamed(name)) ??
    entries.find(({ aliases }) => aliases.some(isIt)) ??
    byPart((entry) => entry.name) ??
    entries.find(({ own }) => own && isIt(own.name)) ??
    byPart((entry) => (entry.own ?? entry).name)
  );
}

export function createEntry(book: Book, name: string): BibleEntry {
  const entry = { id: shortId(randomId()), name, aliases: [] };
  book.entries.push(entry);
  return entry;
}

/** The part of an entry that this book may change. */
export function claimEntry(book: Book, entry: SeriesEntry): BibleEntry {
  if (!entry.from) return entry;
  const { id, name } = entry;
  const own = entry.own ?? createEntry(book, name);
  if (id) own.continues ??= { id, name: own.name };
  return own;
}

/** Gives an entry another name. Facts and points of view that would no longer find it follow. The prose stays. */
export function renameEntry(book: Book, entry: SeriesEntry, name: string): void {
  const facts = [...book.facts, ...book.chapters.flatMap(({ record }) => record.reviews.flatMap(({ facts }) => facts))];
  const used = new Set([
    ...facts.flatMap(({ about, known_by = [] }) => [...about, ...known_by]),
    ...book.learnings.flatMap(({ by }) => by),
    ...book.chapters.flatMap(({ plan }) => plan.pov ?? []),
  ]);
  const own = [...used].filter((typed) => findEntry(book, typed)?.name === entry.name);
  claimEntry(book, entry).name = name;
  const lost = own.filter((typed) => findEntry(book, typed)?.name !== name);
  const follow = (typed: string): string => (lost.includes(typed) ? name : typed);
  for (const fact of facts) {
    fact.about = fact.about.map(follow);
    fact.known_by &&= fact.known_by.map(follow);
  }
  for (const learning of book.learnings) learning.by = learning.by.map(follow);
  for (const { plan } of book.chapters) plan.pov &&= follow(plan.pov);
}

/** Changes its words, and those of the readings that they came from. */
export function rewordEntry(entry: BibleEntry, changeName: (name: string) => string, change = changeName): void {
  for (const disclosure of entry.disclosures ?? [])
    disclosure.text = (["name", "alias"].includes(disclosure.field) ? changeName : change)(disclosure.text);
  entry.name = changeName(entry.name);
  entry.aliases = entry.aliases.map(changeName);
  for (const field of ["description", "secret", "voice"] as const) entry[field] &&= change(entry[field]);
}

/** Equal for any two names of one person. */
export const identifyName = (book: Book, name: string): string => foldName(findEntry(book, name)?.name ?? name);

function parseReveal(book: Book, typed: string): string | number | undefined {
  if (isNone(typed)) return undefined;
  // Characters are planned before the chapters are.
  return /^\d+$/.test(typed) && !book.find(typed) ? Number(typed) : book.chapter(typed).plan.id;
}

/** Changes only what is given. Answers whether the entry is new. */
export function saveEntry(
  book: Book,
  { name, kind, description, aliases, voice, secret, secret_until }: EntryInput,
): boolean {
  const known = listEntries(book).find(isNamed(name));
  const entry = known ? claimEntry(book, known) : createEntry(book, name);
  for (const [field, given] of [
    ["description", description],
    ["voice", voice],
    ["secret", secret],
  ] as const) {
    // What a sequel only repeats must go on following the earlier book.
    if (given === undefined || given === known?.[field]) continue;
    book.keepReplaced(`${name} ${field}`, entry[field], given);
    entry[field] = field === "secret" && isNone(given) ? known?.from && "" : given;
  }
  const isInherited = (alias: string): boolean =>
    known?.aliases.includes(alias) === true && !entry.aliases.includes(alias);
  Object.assign(entry, {
    aliases: aliases?.filter((alias) => !isInherited(alias)) ?? entry.aliases,
    kind: kind === "character" ? undefined : (kind ?? entry.kind),
    secret_until: secret_until ? parseReveal(book, secret_until) : entry.secret_until,
    from_reading: undefined,
  });
  return !known;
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
